package io.squire.regression.bench;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.math.Quantiles;
import com.google.common.math.Stats;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.Timed;
import io.squire.regression.search.SqlClients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** The benchmarks of resident indexes and of first builds. Its working directory is {@code regression/}. */
final class Resident {
    private static final int CLIENTS = 8;
    private static final int TABLES = 50;
    /** Java's compiler gets a small share of two cores that eight clients keep busy. */
    private static final Duration COMPILING = Duration.ofMinutes(2);

    private final Path root;
    private final Path warehouse;
    private final Workload workload;
    private final Corpus corpus;
    private final List<float[]> queries;
    private int clusters;

    private Resident(Path root, Workload workload) throws IOException {
        this.root = root;
        this.warehouse = Files.createDirectory(root.resolve("warehouse"));
        this.workload = workload;
        this.corpus = workload.corpus(Performance.cache());
        this.queries = corpus.hasQueries()
                ? corpus.heldOut(Metric.L2).queries()
                : Workload.GLOVE_L2
                        .corpus(Performance.cache())
                        .heldOut(Metric.L2)
                        .queries()
                        .subList(0, 300);
        corpus.copyTo(warehouse.resolve("t.lance"));
    }

    /** Takes a case, a {@link Workload}, and for "beside" a package. */
    public static void main(String[] arguments) throws Exception {
        Path root = Files.createTempDirectory(Files.createDirectories(Performance.cache()), "resident");
        try {
            Resident benchmark = new Resident(root, Workload.valueOf(arguments[1]));
            switch (arguments[0]) {
                case "searches" -> benchmark.searches();
                case "crowd" -> benchmark.crowd();
                case "builds" -> benchmark.builds();
                case "backends" -> benchmark.backends();
                case "beside" -> benchmark.beside(Path.of(arguments[2]));
                default ->
                    throw new IllegalArgumentException(
                            "give searches, crowd, builds, backends or beside, and a workload such as GLOVE_L2");
            }
        } finally {
            MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private void searches() throws Exception {
        try (LocalProcess squire = start(1, "");
                Sql sql = squire.connect();
                SqlClients clients = new SqlClients(squire, CLIENTS);
                LanceDbDriver driver = new LanceDbDriver()) {
            Path dataset = warehouse.resolve("t.lance");
            Files.writeString(
                    Files.createDirectories(Path.of("target")).resolve(workload + ".svg"),
                    new SearchRace(queries, sql, clients, driver.open(dataset)).run(corpus, dataset, root));
        }
    }

    /** Copies of one table, searched as unevenly as real ones are, with room for none, not quite one, and five. */
    private void crowd() throws Exception {
        Markdown table = new Markdown(
                "Tables that compete", "Budget", "Tables", "Mean", "Recall", "Most resident", "Over no budget");
        long size;
        try (LocalProcess squire = start(1, "");
                Sql sql = squire.connect()) {
            sql.run("CREATE INDEX i ON lance.default.t (vector) USING ANN");
            sql.run("WARM UP INDEX i ON lance.default.t");
            size = Waiting.forThe("heartbeat").until(() -> resident(sql), bytes -> bytes > 0);
        }
        for (int i = 0; i < TABLES; i++) {
            Corpus.copy(warehouse.resolve("t.lance"), warehouse.resolve("t" + i + ".lance"));
        }
        for (int tables : List.of(1, TABLES)) {
            double without = 0;
            for (long budget : List.of(0L, tables == 1 ? size * 9 / 10 : size * 11 / 2)) {
                Random random = new Random(1);
                try (LocalProcess squire = start(1, "resident_memory_limit = " + budget);
                        Sql sql = squire.connect();
                        SqlClients clients = new SqlClients(squire, 1)) {
                    Timed timed = new Timed(0, List.of());
                    long most = 0;
                    for (int pass = 0; pass < 3; pass++) {
                        timed = clients.time(
                                queries.stream()
                                        .limit(400)
                                        .map(query -> SearchRace.statement(
                                                "t" + ((int) Math.pow(tables + 1, random.nextDouble()) - 1), query, ""))
                                        .toList(),
                                1);
                        most = Math.max(most, resident(sql));
                    }
                    without = budget == 0 ? timed.seconds() : without;
                    table.row(
                            "%d MB | %d | %.1f ms | %.3f | %d MB | %.2f",
                            budget >> 20,
                            tables,
                            1000 / timed.perSecond(),
                            timed.recall(corpus.heldOut(Metric.L2).nearest()),
                            most >> 20,
                            timed.seconds() / without);
                }
            }
        }
        System.out.print(table);
    }

    private void builds() throws Exception {
        Markdown table = new Markdown("Builds", "Build", "Time", "Over a warm one", "Recall of 32 probes");
        List<Double> first = new ArrayList<>();
        for (int pause : List.of(0, 0, 30, 30)) {
            try (LocalProcess squire = start(1, "");
                    Sql sql = squire.connect()) {
                Thread.sleep(1000L * pause);
                first.add(build(sql, ""));
            }
        }
        try (LocalProcess squire = start(1, "");
                Sql sql = squire.connect()) {
            build(sql, "");
            build(sql, "");
            double tuned = median(sql, " PROPERTIES ('target_recall'='0.98')");
            double warm = median(sql, "");
            table.row(
                    "Warm | %.2f s | 1.00 | %.3f",
                    warm, corpus.hasQueries() ? corpus.recall(warehouse.resolve("t.lance"), Metric.L2) : Double.NaN);
            table.row("With target_recall | %.2f s | %.2f | ", tuned, tuned / warm);
            table.row(
                    "First, at once | %.2f s | %.2f | ",
                    Stats.meanOf(first.subList(0, 2)), Stats.meanOf(first.subList(0, 2)) / warm);
            table.row(
                    "First, 30 s after the start | %.2f s | %.2f | ",
                    Stats.meanOf(first.subList(2, 4)), Stats.meanOf(first.subList(2, 4)) / warm);
            for (Faiss.Run run : Faiss.run("build", corpus, queries, workload.subVectors, root)) {
                table.row(
                        "Faiss, light | %.2f s | %.2f | %.3f",
                        run.built(),
                        run.built() / warm,
                        corpus.hasQueries()
                                ? run.timed().recall(corpus.heldOut(Metric.L2).nearest())
                                : Double.NaN);
            }
        }
        System.out.print(table);
    }

    /** Each backend has one core, which it shares with its workers. The two clusters take turns to build. */
    private void backends() throws Exception {
        Markdown table = new Markdown("Backends on a core each", "Backends", "Build", "Searches a second");
        List<String> statements = Lists.transform(queries, query -> SearchRace.statement("t", query, ""));
        corpus.copyTo(warehouse.resolve("u.lance"));
        try (LocalProcess one = start(1, "");
                LocalProcess two = start(2, "");
                Sql ofOne = one.connect();
                Sql ofTwo = two.connect();
                SqlClients toOne = new SqlClients(one, CLIENTS);
                SqlClients toTwo = new SqlClients(two, CLIENTS)) {
            for (LocalProcess squire : List.of(one, two)) {
                List<ProcessHandle> backends = nodes(squire, "be");
                for (int core = 0; core < backends.size(); core++) {
                    SquireBuilder.pin(backends.get(core), core);
                }
            }
            List<Double> alone = new ArrayList<>();
            List<Double> shared = new ArrayList<>();
            for (int turn = 0; turn < 4; turn++) {
                alone.add(build(ofOne, "t", ""));
                shared.add(build(ofTwo, "u", ""));
            }
            ofOne.run("WARM UP INDEX i ON lance.default.t");
            ofTwo.run("WARM UP INDEX i ON lance.default.u");
            // The second backend loads the table once searches overflow to it, and has its own code to compile.
            table.row(
                    "2 | %.1f s | %,.0f",
                    Quantiles.median().compute(shared.subList(1, 4)),
                    after(
                                    COMPILING.multipliedBy(2),
                                    toTwo,
                                    Lists.transform(queries, query -> SearchRace.statement("u", query, "")))
                            .perSecond());
            table.row(
                    "1, with a core to spare for the frontend and clients | %.1f s | %,.0f",
                    Quantiles.median().compute(alone.subList(1, 4)),
                    after(COMPILING, toOne, statements).perSecond());
            SquireBuilder.confine(nodes(one, "fe").get(0), 0);
            SquireBuilder.confine(ProcessHandle.current(), 0);
            table.row(
                    "1, which shares its core with them | | %,.0f",
                    after(Duration.ZERO, toOne, statements).perSecond());
        }
        System.out.print(table);
    }

    private static List<ProcessHandle> nodes(LocalProcess squire, String role) {
        return squire.process()
                .children()
                .filter(node -> node.info().commandLine().orElse("").contains("Main " + role + " "))
                .toList();
    }

    /** An unpacked package searches the same index, with the settings that were tuned for it. */
    private void beside(Path release) throws Exception {
        Markdown table =
                new Markdown("Beside a release", "Side", "Searches a second after 30 s", "Once compiled", "Recall");
        try (LocalProcess squire = start(1, "");
                LocalProcess old = LocalProcess.start(Optional.of(release), root.resolve("release"), warehouse, 1, "");
                Sql sql = squire.connect();
                SqlClients ours = new SqlClients(squire, CLIENTS);
                SqlClients theirs = new SqlClients(old, CLIENTS)) {
            build(sql, "");
            String settings = ", "
                    + sql.row("SELECT SEARCH_SETTINGS FROM information_schema.lance_indexes")
                            .get("SEARCH_SETTINGS")
                            .replaceAll("\\w+", "'$0'");
            for (SqlClients side : List.of(ours, theirs)) {
                List<String> statements = Lists.transform(
                        queries, query -> SearchRace.statement("t", query, side.equals(ours) ? "" : settings));
                Timed early = after(Duration.ofSeconds(30), side, statements);
                Timed last = after(COMPILING.minusSeconds(30), side, statements);
                table.row(
                        "%s | %,.0f | %,.0f | %.3f",
                        side.equals(ours) ? "This" : "Release",
                        early.perSecond(),
                        last.perSecond(),
                        last.recall(corpus.heldOut(Metric.L2).nearest()));
            }
        }
        System.out.print(table);
    }

    /** Runs the statements again and again for so long, and then for ten seconds that count. */
    private static Timed after(Duration load, SqlClients clients, List<String> statements) throws Exception {
        for (Stopwatch time = Stopwatch.createStarted(); time.elapsed().compareTo(load) < 0; ) {
            clients.time(statements, CLIENTS);
        }
        Timed timed = clients.time(statements, CLIENTS);
        while (timed.seconds() < 10) {
            timed = timed.plus(clients.time(statements, CLIENTS));
        }
        return timed;
    }

    private LocalProcess start(int backends, String setting) throws IOException {
        Path dir = root.resolve("cluster" + clusters++);
        Files.writeString(Files.createDirectories(dir.resolve("conf")).resolve("be.conf"), setting);
        return LocalProcess.start(Optional.empty(), dir, warehouse, backends, "");
    }

    private static long resident(Sql sql) throws SQLException {
        return sql.rows("SELECT RESIDENT_BYTES FROM information_schema.lance_indexes").stream()
                .mapToLong(row -> row.number("RESIDENT_BYTES"))
                .sum();
    }

    private static double median(Sql sql, String properties) throws SQLException {
        return Quantiles.median().compute(build(sql, properties), build(sql, properties), build(sql, properties));
    }

    @CanIgnoreReturnValue
    private static double build(Sql sql, String properties) throws SQLException {
        return build(sql, "t", properties);
    }

    private static double build(Sql sql, String table, String properties) throws SQLException {
        long start = System.nanoTime();
        sql.run("CREATE OR REPLACE INDEX i ON lance.default." + table + " (vector) USING ANN" + properties);
        return (System.nanoTime() - start) / 1e9;
    }
}

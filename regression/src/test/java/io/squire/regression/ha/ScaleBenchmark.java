package io.squire.regression.ha;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.PortClaims;
import io.squire.fe.journal.Backups;
import io.squire.fe.journal.JournalFormat;
import io.squire.fe.sql.SqlText;
import io.squire.fe.state.Image;
import io.squire.fe.state.Job;
import io.squire.regression.cluster.Node;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Table;
import io.squire.regression.stub.StubBackend;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** One frontend with many tables, finished jobs and backends, beside one with a tenth of each. It runs only when named. */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
@EnabledIfSystemProperty(named = "bench", matches = "(.*,)?scale(,.*)?")
class ScaleBenchmark {
    private static final int TABLES = 10_000;
    private static final int JOBS = 100_000;
    private static final int BACKENDS = 100;
    private static final int WARM_UP = 15;
    private static final int STATEMENTS = 31;
    private static final int RESTARTS = 3;

    @TempDir
    Path root;

    private final PortClaims ports = new PortClaims();

    @Test
    void measure() throws Exception {
        int port = ports.any();
        Node backend = new Node("be", root.resolve("be"), port, Map.of("be_port", String.valueOf(port)));
        backend.start(Optional.empty());
        try {
            String table =
                    "| Tables | Finished jobs | Backends | Restart | Live heap | CREATE OR REPLACE INDEX |\n|---|---|---|---|---|---|\n"
                            + row(10, backend) + row(1, backend);
            System.out.println(table);
        } finally {
            backend.kill();
            ports.close();
        }
    }

    private String row(int divisor, Node backend) throws Exception {
        Path home = root.resolve("1 in " + divisor);
        Path warehouse = warehouse(home.resolve("warehouse"), TABLES / divisor);
        try (Closer parts = Closer.create()) {
            List<String> addresses = new ArrayList<>();
            while (addresses.size() < BACKENDS / divisor) {
                StubBackend stub = new StubBackend(backend.port());
                parts.register(stub::close);
                addresses.add(stub.address());
            }
            int port = ports.any();
            Node frontend = new Node(
                    "fe",
                    home,
                    port,
                    Map.of(
                            "query_port",
                            String.valueOf(port),
                            "http_port",
                            "0",
                            "edit_log_port",
                            "0",
                            "meta_dir",
                            "meta",
                            "lance_index_job_keep_max_num",
                            String.valueOf(2 * JOBS),
                            "backends",
                            String.join(",", addresses)));
            parts.register(frontend::kill);
            fillJournal(frontend, home, warehouse, JOBS / divisor);

            List<Long> restarts = new ArrayList<>();
            for (int i = 0; i < RESTARTS; i++) {
                frontend.stop();
                restarts.add(start(frontend));
            }
            try (Sql sql = Sql.connect(LocalCluster.HOST, port)) {
                assertThat(sql.rows("SHOW TABLES")).hasSize(TABLES / divisor);
                assertThat(sql.rows("SHOW LANCE INDEX JOBS WHERE State = 'COMMITTED'"))
                        .hasSize(JOBS / divisor);
                List<Long> times = new ArrayList<>();
                for (int i = 0; i < WARM_UP + STATEMENTS; i++) {
                    Stopwatch time = Stopwatch.createStarted();
                    sql.run("CREATE OR REPLACE INDEX i ON t0 (x) USING BTREE");
                    times.add(time.elapsed().toMillis());
                }
                return String.format(
                        Locale.ROOT,
                        "| %,d | %,d | %d | %.1f s | %d MiB | %d ms |%n",
                        TABLES / divisor,
                        JOBS / divisor,
                        addresses.size(),
                        median(restarts) / 1000.0,
                        liveHeap(frontend) >> 20,
                        median(times.subList(WARM_UP, times.size())));
            }
        }
    }

    /** Copies of one real job go in through a backup. */
    private static void fillJournal(Node frontend, Path home, Path warehouse, int jobs) throws Exception {
        start(frontend);
        Path backup;
        try (Sql sql = Sql.connect(LocalCluster.HOST, frontend.port())) {
            sql.run("CREATE CATALOG lance PROPERTIES ('type'='lance', 'warehouse'="
                    + SqlText.quoteString(warehouse.toString()) + ")");
            sql.run("CREATE INDEX i ON t0 (x) USING BTREE");
            backup = Path.of(sql.row("ADMIN BACKUP JOURNAL").get("File"));
        }
        frontend.stop();
        Image image;
        try (InputStream in = Files.newInputStream(backup)) {
            image = JournalFormat.read(in, Image.class);
        }
        Job real = image.jobs().get(0);
        List<Job> copies = LongStream.rangeClosed(1, jobs)
                .mapToObj(id -> new Job(
                        id,
                        real.revision(),
                        real.creator(),
                        real.createMs(),
                        real.updateMs(),
                        real.deadlineMs(),
                        real.plan(),
                        real.state(),
                        real.admitted(),
                        real.invocations(),
                        real.settleBase(),
                        real.result(),
                        real.caches(),
                        real.cleanup(),
                        null,
                        real.built(),
                        null,
                        real.timeline()))
                .toList();
        Path large = Backups.write(
                new Image(
                        image.catalogs(),
                        image.lastCatalogId(),
                        copies,
                        jobs,
                        image.users(),
                        image.lastUserId(),
                        image.backends(),
                        image.edits(),
                        image.indexes(),
                        null,
                        null,
                        null,
                        null),
                home,
                Instant.EPOCH);
        MoreFiles.deleteRecursively(home.resolve("meta"), RecursiveDeleteOption.ALLOW_INSECURE);
        Backups.restore(large, home.resolve("meta"));
        start(frontend);
    }

    /** Milliseconds until a client sees every backend alive. */
    @CanIgnoreReturnValue
    private static long start(Node frontend) throws IOException {
        Stopwatch time = Stopwatch.createStarted();
        frontend.start(Optional.empty());
        Waiting.forThe("frontend")
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(() -> {
                    try (Sql sql = Sql.connect(LocalCluster.HOST, frontend.port())) {
                        return sql.column("Alive", "SHOW BACKENDS").stream().allMatch("true"::equals);
                    }
                });
        return time.elapsed().toMillis();
    }

    private static Path warehouse(Path folder, int tables) throws IOException {
        Path first = folder.resolve("t0.lance");
        Table.numbers().create(first, 4096);
        try (Stream<Path> walk = Files.walk(first)) {
            List<Path> files = walk.filter(Files::isRegularFile).toList();
            for (int i = 1; i < tables; i++) {
                for (Path file : files) {
                    Path link = folder.resolve("t" + i + ".lance").resolve(first.relativize(file));
                    Files.createDirectories(link.getParent());
                    Files.createLink(link, file);
                }
            }
        }
        return folder;
    }

    /** The last line of a class histogram, which collects garbage first, is "Total instances bytes". */
    private static long liveHeap(Node node) throws IOException {
        Process jcmd = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                        String.valueOf(node.process().pid()),
                        "GC.class_histogram")
                .start();
        String total = jcmd.inputReader(StandardCharsets.UTF_8)
                .lines()
                .filter(line -> line.startsWith("Total"))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(total.substring(total.lastIndexOf(' ') + 1));
    }

    private static long median(List<Long> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }
}

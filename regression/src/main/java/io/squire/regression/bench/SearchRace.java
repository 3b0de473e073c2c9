package io.squire.regression.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.LanceDbTable;
import io.squire.regression.lancedb.Timed;
import io.squire.regression.search.SqlClients;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Searches of one corpus through MySQL with no option, beside LanceDB in process on the same index at its cheapest settings. */
final class SearchRace {
    private static final double RECALL = 0.95;
    private static final int CLIENTS = 8;
    private static final int FEW_QUERIES = 200;
    private static final int TURNS = 2;
    private static final ImmutableList<Integer> PROBES =
            ImmutableList.of(1, 2, 4, 8, 12, 16, 24, 32, 36, 40, 48, 64, 96);
    private static final ImmutableMap<String, ?> OWN_HANDLE = ImmutableMap.of("options", Map.of());

    private final Markdown table =
            new Markdown("Searches", "Case", "Squire", "Recall", "Peer", "Recall", "Settings", "Times as fast");
    private final Random random = new Random(1);
    private final List<float[]> queries;
    private final Sql sql;
    private final SqlClients clients;
    private final LanceDbTable lanceDb;
    private final long rows;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Ask(float[] vector, String filter) {
        String sql(String options) {
            return statement("t", vector, (filter.isEmpty() ? "" : ", 'filter'='" + filter + "'") + options);
        }

        Map<String, ?> lanceDb(List<Integer> settings) {
            return Map.of(
                    "column",
                    Corpus.COLUMN,
                    "vector",
                    vector,
                    "where",
                    filter,
                    "limit",
                    ExactSearch.K,
                    "probes",
                    settings.get(0),
                    "refineFactor",
                    settings.get(1));
        }
    }

    SearchRace(List<float[]> queries, Sql sql, SqlClients clients, LanceDbTable lanceDb) {
        this.queries = queries;
        this.sql = sql;
        this.clients = clients;
        this.lanceDb = lanceDb;
        this.rows = lanceDb.count("true");
    }

    static String statement(String table, float[] vector, String options) {
        return "SELECT id, _distance FROM vector_search('table'='lance.default.%s', 'column'='vector', 'query_vector'='%s'%s)"
                .formatted(table, Arrays.toString(vector), options);
    }

    /** Returns the plot. */
    String run(Corpus corpus, Path dataset, Path scratch) throws Exception {
        sql.run("CREATE INDEX i ON lance.default.t (vector) USING ANN");
        sql.run("CREATE INDEX by_id ON lance.default.t (id) USING BTREE");
        List<Ask> plain = Lists.transform(queries, vector -> new Ask(vector, ""));
        load(plain);
        List<List<Integer>> truth =
                corpus.hasQueries() ? corpus.heldOut(Metric.L2).nearest().subList(0, queries.size()) : exact(plain);
        // Java goes on compiling for tens of thousands of statements.
        Stopwatch compiling = Stopwatch.createStarted();
        for (int round = 0; round < 40 && compiling.elapsed().toSeconds() < 60; round++) {
            Timed some = squire(Lists.newArrayList(Iterables.limit(Iterables.cycle(plain), 1000)), "", 2);
            if (Integer.bitCount(round + 1) == 1) {
                System.out.printf(
                        Locale.ROOT, "Thousand %d, from two clients: %.1f ms%n", round + 1, some.medianMillis());
            }
        }
        Map<List<Integer>, Curves.Point> theirs =
                sweep(plain, truth, Lists.cartesianProduct(PROBES.subList(2, PROBES.size()), List.of(20, 10, 5)));
        List<Integer> settings = cheapest(theirs);
        race("No filter", () -> plain.subList(0, Math.min(plain.size(), 400)), any -> truth, settings, 1);
        race("No filter, " + CLIENTS + " clients", () -> plain, any -> truth, settings, CLIENTS);
        for (int percent : List.of(1, 50)) {
            List<Ask> repeated = filtered(percent, 10);
            List<List<Integer>> nearest = exact(repeated);
            squire(filtered(percent, FEW_QUERIES), "", 1);
            List<Integer> needed = cheapest(sweep(
                    repeated.subList(0, FEW_QUERIES / 4),
                    nearest,
                    Lists.cartesianProduct(
                            List.of(
                                    settings.get(0),
                                    2 * settings.get(0),
                                    4 * settings.get(0),
                                    8 * settings.get(0),
                                    16 * settings.get(0)),
                            List.of(settings.get(1), 2 * settings.get(1)))));
            race(percent + "% pass, ten filters", () -> repeated, any -> nearest, needed, 1);
            race(
                    percent + "% pass, each filter new",
                    () -> filtered(percent, FEW_QUERIES).subList(0, FEW_QUERIES / TURNS),
                    this::exact,
                    needed,
                    1);
        }
        Map<String, List<Curves.Point>> curves = new LinkedHashMap<>();
        curves.put("Squire, by MySQL", new ArrayList<>());
        curves.put("Squire's kernel", new ArrayList<>());
        try (KernelAlone kernel = new KernelAlone(dataset)) {
            for (Stopwatch time = Stopwatch.createStarted(); time.elapsed().toSeconds() < 8; ) {
                kernel.time(queries, 32);
            }
            for (int probes : PROBES) {
                requireNonNull(curves.get("Squire, by MySQL"))
                        .add(point("nprobes=" + probes, squire(plain, ", 'nprobes'='" + probes + "'", 1), truth));
                requireNonNull(curves.get("Squire's kernel"))
                        .add(point("nprobes=" + probes, kernel.time(queries, probes), truth));
            }
        }
        curves.put("LanceDB", List.copyOf(theirs.values()));
        List<Curves.Point> faiss = Lists.transform(
                Faiss.run("search", corpus, queries, 0, scratch), run -> point(run.label(), run.timed(), truth));
        if (!faiss.isEmpty()) {
            curves.put("Faiss", faiss);
            row(
                    "The kernel, beside Faiss",
                    Curves.cheapest(requireNonNull(curves.get("Squire's kernel")), RECALL),
                    Curves.cheapest(faiss, RECALL));
        }
        duringAppends(plain.subList(0, FEW_QUERIES), truth, settings);
        System.out.print(table);
        return Curves.of(curves);
    }

    /** As a user meets it: searches come, and go through Lance until the backend has loaded the table by itself. */
    private void load(List<Ask> plain) throws Exception {
        Stopwatch time = Stopwatch.createStarted();
        Timed cold = squire(plain.subList(0, 8), "", 1);
        while (!sql.rows("EXPLAIN " + plain.get(0).sql("")).toString().contains("resident")) {
            Thread.sleep(100);
        }
        double seconds = time.elapsed().toMillis() / 1e3;
        Thread.sleep(3000);
        Row index = sql.row("SELECT * FROM information_schema.lance_indexes WHERE INDEX_NAME = 'i'");
        System.out.printf(
                Locale.ROOT,
                "%,d rows, %s. Resident %.1f s after the first search, in %d bytes a vector. The first 8 searches took %.0f ms at the median, and the next 100 once resident %.1f ms.%n%n",
                rows,
                index.get("SEARCH_SETTINGS"),
                seconds,
                index.number("RESIDENT_BYTES") / rows,
                cold.medianMillis(),
                squire(plain.subList(0, 100), "", 1).medianMillis());
    }

    private interface Truth {
        List<List<Integer>> of(List<Ask> asks) throws Exception;
    }

    private void race(String name, Supplier<List<Ask>> asks, Truth truth, List<Integer> settings, int count)
            throws Exception {
        Timed ours = new Timed(0, List.of());
        Timed theirs = ours;
        List<List<Integer>> nearest = new ArrayList<>();
        for (int turn = 0; turn < TURNS; turn++) {
            List<Ask> some = asks.get();
            ours = ours.plus(squire(some, "", count));
            theirs = theirs.plus(lanceDb.time(Lists.transform(some, ask -> ask.lanceDb(settings)), count, OWN_HANDLE));
            nearest.addAll(truth.of(some).subList(0, some.size()));
        }
        if (count == 1) {
            row(name, point("", ours, nearest), point(settings.toString(), theirs, nearest));
        } else {
            table.row(
                    "%s | %,.0f/s | %.3f | %,.0f/s | %.3f | %s | %.1f",
                    name,
                    ours.perSecond(),
                    ours.recall(nearest),
                    theirs.perSecond(),
                    theirs.recall(nearest),
                    settings,
                    ours.perSecond() / theirs.perSecond());
        }
    }

    /** Rows far from every query are appended before each 20 searches, and LanceDB too looks for new versions. */
    private void duringAppends(List<Ask> asks, List<List<Integer>> truth, List<Integer> settings) throws Exception {
        Timed ours = new Timed(0, List.of());
        Timed theirs = ours;
        for (List<Ask> some : Lists.partition(asks, 20)) {
            lanceDb.append(IntStream.range(0, 100)
                    .mapToObj(row -> Map.of(
                            "id",
                            -1,
                            Corpus.COLUMN,
                            random.doubles(queries.get(0).length, 5, 6).boxed().toList()))
                    .toList());
            ours = ours.plus(squire(some, "", 1));
            theirs = theirs.plus(lanceDb.time(
                    Lists.transform(some, ask -> ask.lanceDb(settings)),
                    1,
                    Map.of("options", Map.of("readConsistencyInterval", 0))));
        }
        row("During appends", point("", ours, truth), point(settings.toString(), theirs, truth));
    }

    private List<Ask> filtered(int percent, int distinct) {
        long span = rows * percent / 100;
        List<String> filters = random.longs(distinct, 0, rows - span)
                .mapToObj(from -> "id >= " + from + " AND id < " + (from + span))
                .toList();
        return IntStream.range(0, FEW_QUERIES)
                .mapToObj(i -> new Ask(queries.get(random.nextInt(queries.size())), filters.get(i % distinct)))
                .toList();
    }

    /** Each setting is a number of probes and a refine factor. */
    private Map<List<Integer>, Curves.Point> sweep(
            List<Ask> asks, List<List<Integer>> truth, List<List<Integer>> settings) {
        Map<List<Integer>, Curves.Point> points = new LinkedHashMap<>();
        List<Ask> some = asks.subList(0, Math.min(asks.size(), FEW_QUERIES));
        for (List<Integer> setting : settings) {
            // More effort than what has reached the recall is only slower.
            if (points.entrySet().stream()
                    .noneMatch(known ->
                            known.getValue().recall() > 0.965 && known.getKey().get(0) < setting.get(0))) {
                points.put(
                        setting,
                        point(
                                setting.toString(),
                                lanceDb.time(Lists.transform(some, ask -> ask.lanceDb(setting)), 1, OWN_HANDLE),
                                truth));
            }
        }
        return points;
    }

    private static List<Integer> cheapest(Map<List<Integer>, Curves.Point> points) {
        return requireNonNull(
                HashBiMap.create(points).inverse().get(Curves.cheapest(List.copyOf(points.values()), RECALL)));
    }

    private List<List<Integer>> exact(List<Ask> asks) throws Exception {
        return Lists.transform(squire(asks, ", 'use_index'='false'", 2).answers(), Timed.Found::ids);
    }

    @CanIgnoreReturnValue
    private Timed squire(List<Ask> asks, String options, int count) throws Exception {
        return clients.time(asks.stream().map(ask -> ask.sql(options)).toList(), count);
    }

    private void row(String name, Curves.Point ours, Curves.Point theirs) {
        table.row(
                "%s | %.2f ms | %.3f | %.2f ms | %.3f | %s | %.1f",
                name,
                ours.millis(),
                ours.recall(),
                theirs.millis(),
                theirs.recall(),
                theirs.label(),
                theirs.millis() / ours.millis());
    }

    private static Curves.Point point(String label, Timed timed, List<List<Integer>> truth) {
        return new Curves.Point(label, timed.recall(truth), timed.medianMillis());
    }
}

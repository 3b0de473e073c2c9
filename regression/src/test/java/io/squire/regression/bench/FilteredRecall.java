package io.squire.regression.bench;

import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/** The recall and the time of filtered searches and of later pages, in this checkout and in another release. */
final class FilteredRecall {
    private static final int DIMENSION = 64;
    private static final int GROUPS = 10;
    private static final int CLUSTERS_A_GROUP = 30;
    private static final int CLUSTERS = GROUPS * CLUSTERS_A_GROUP;

    /** The cluster is c, and r is a random number below 100. */
    private static final List<Case> CASES = List.of(
            new Case("No filter", "'filter'=''", CLUSTERS),
            new Case("1% at random", "'filter'='r < 1'", CLUSTERS),
            new Case("50% at random", "'filter'='r < 50'", CLUSTERS),
            new Case("90% at random", "'filter'='r < 90'", CLUSTERS),
            new Case("1%, correlated", "'filter'='c >= 150 AND r < 2'", 150),
            new Case("50%, correlated", "'filter'='c >= 150'", 150),
            new Case("90%, correlated", "'filter'='c >= 30'", 30),
            new Case("`offset` 10", "'offset'='10'", CLUSTERS),
            new Case("`offset` 990", "'offset'='990'", CLUSTERS));

    private final Random random = new Random(77);
    private final double[][] centres = new double[CLUSTERS][];
    private final double[] spreads = random.doubles(CLUSTERS, 0.6, 1.4).toArray();

    /** The queries lie in the first clusters, so many of them. */
    private record Case(String label, String option, int clusters) {}

    private FilteredRecall() {
        for (int group = 0; group < GROUPS; group++) {
            double[] middle = around(new double[DIMENSION], 1);
            for (int i = 0; i < CLUSTERS_A_GROUP; i++) {
                centres[group * CLUSTERS_A_GROUP + i] = around(middle, 0.9);
            }
        }
    }

    static void run(Path root, Path release, int rows, int queries) throws Exception {
        FilteredRecall benchmark = new FilteredRecall();
        Path warehouse = Files.createDirectory(root.resolve("warehouse"));
        benchmark.write(warehouse, rows);
        for (String side : List.of("ours", "theirs")) {
            Files.writeString(
                    Files.createDirectories(root.resolve(side + "/conf")).resolve("be.conf"),
                    "resident_after_searches = 0\n");
        }
        try (LocalProcess ours = LocalProcess.start(Optional.empty(), root.resolve("ours"), warehouse, 1, "");
                LocalProcess theirs =
                        LocalProcess.start(Optional.of(release), root.resolve("theirs"), warehouse, 1, "");
                Sql current = ours.connect();
                Sql previous = theirs.connect()) {
            benchmark.compare(List.of(current, previous), queries);
        }
    }

    /** Each side has a copy, as only the frontend that built an index has its tuned settings. */
    private void write(Path warehouse, int rows) throws Exception {
        int[] clusters = IntStream.generate(() -> random.nextInt(GROUPS) * CLUSTERS_A_GROUP
                        + (int) (CLUSTERS_A_GROUP * Math.pow(random.nextDouble(), 2)))
                .limit(rows)
                .toArray();
        int[] lots = random.ints(rows, 0, 100).toArray();
        List<float[]> vectors = IntStream.of(clusters).mapToObj(this::pointIn).toList();
        Table table = Table.of(
                Column.bigint("id", row -> row),
                Column.bigint("c", row -> clusters[(int) row]),
                Column.bigint("r", row -> lots[(int) row]),
                new Column(Column.vector("v", DIMENSION).field(), row -> vectors.get((int) row)));
        table.create(warehouse.resolve("t0.lance"), rows);
        table.create(warehouse.resolve("t1.lance"), rows);
    }

    private void compare(List<Sql> sides, int queries) throws Exception {
        System.out.println(Timings.header("Search", "this", "other") + "\nEach row ends with the two recalls.");
        for (boolean resident : List.of(false, true)) {
            for (int side = 0; side < sides.size(); side++) {
                sides.get(side)
                        .run((resident
                                        ? "WARM UP INDEX i ON lance.default.t%d"
                                        : "CREATE INDEX i ON lance.default.t%d (v) USING ANN PROPERTIES ('metric'='cosine')")
                                .formatted(side));
            }
            int many = queries * (resident ? 250 : 10);
            takeTurns(sides, CASES.get(0), many, 0);
            for (Case each : CASES) {
                System.out.println(takeTurns(sides, each, each.equals(CASES.get(0)) ? many / 2 : queries, queries));
            }
        }
    }

    /** Every query is new. The first few are also searched exactly. */
    private String takeTurns(List<Sql> sides, Case each, int queries, int judged) throws Exception {
        List<Timings> times = List.of(new Timings(), new Timings());
        double[] recalls = new double[sides.size()];
        for (int i = 0; i < queries; i++) {
            String search = "SELECT id FROM vector_search('query_vector'='%s', %s, 'table'='lance.default.t"
                    .formatted(Arrays.toString(pointIn(random.nextInt(each.clusters))), each.option);
            List<List<String>> hits = Arrays.asList(List.of(), List.of());
            for (int turn = 0; turn < sides.size(); turn++) {
                int side = (i + turn) % sides.size();
                hits.set(side, times.get(side).time(() -> sides.get(side).column("id", search + side + "')")));
            }
            if (i < judged) {
                int side = i / 2 % sides.size();
                List<String> exact = sides.get(side).column("id", search + side + "', 'use_index'='false')");
                Arrays.setAll(
                        recalls,
                        of -> recalls[of]
                                + hits.get(of).stream().filter(exact::contains).count() / (10.0 * judged));
            }
        }
        return times.get(0).beside(each.label, times.get(1))
                + String.format(Locale.ROOT, " %.3f %.3f", recalls[0], recalls[1]);
    }

    /** The later dimensions vary less, as in an embedding. */
    private float[] pointIn(int cluster) {
        double[] point = around(centres[cluster], spreads[cluster]);
        float[] vector = new float[DIMENSION];
        for (int d = 0; d < DIMENSION; d++) {
            vector[d] = (float) (point[d] * Math.pow(d + 1, -0.4));
        }
        return vector;
    }

    private double[] around(double[] centre, double spread) {
        return Arrays.stream(centre)
                .map(at -> at + spread * random.nextGaussian())
                .toArray();
    }
}

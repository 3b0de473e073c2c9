package io.squire.regression.search;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Sends the same indexed reads and small builds to this checkout and to another release, both with default settings. */
final class ReleaseBenchmark {
    private static final int DIMENSION = 128;
    private static final int PROBES = 20;
    private static final int QUERIES = 500;
    private static final int K = 10;
    private static final int READS_PER_TURN = 20;

    private record Case(String label, String index, int rows, List<String> statements) {
        static Case of(String label, String index, int rows, IntFunction<String> statement) {
            return new Case(
                    label,
                    index,
                    rows,
                    IntStream.range(0, QUERIES).mapToObj(statement).toList());
        }
    }

    private ReleaseBenchmark() {}

    /** Each case is measured for the given time, after twice as long a warm-up. */
    static void run(Path root, Path release, int rows, Duration length) throws Exception {
        Path warehouse = Files.createDirectory(root.resolve("warehouse"));
        Table.of(Column.bigint("id", row -> row), Column.bigint("x", row -> row), Column.vector("v", DIMENSION))
                .create(warehouse.resolve("points.lance"), rows);
        List<Case> cases = List.of(
                Case.of("`x = n`", "by_x", 1, i -> "SELECT id FROM lance.default.points WHERE x = " + i * 7919 % rows),
                Case.of(PROBES + " probes", "nearby", K, i -> search(i, "")),
                Case.of(PROBES + " probes, `refine_factor` 10", "nearby", K, i -> search(i, ", 'refine_factor'='10'")),
                Case.of(
                        "A BTREE on 4,096 rows",
                        "",
                        0,
                        i -> "CREATE OR REPLACE INDEX i ON lance.default.small (x) USING BTREE"));
        Table.numbers().create(warehouse.resolve("small.lance"), 4096);
        try (LocalProcess ours = LocalProcess.start(Optional.empty(), root.resolve("ours"), warehouse, 1, "");
                LocalProcess theirs =
                        LocalProcess.start(Optional.of(release), root.resolve("theirs"), warehouse, 1, "");
                Sql current = ours.connect();
                Sql previous = theirs.connect()) {
            current.run("CREATE INDEX by_x ON lance.default.points (x) USING BTREE");
            current.run("CREATE INDEX nearby ON lance.default.points (v) USING ANN PROPERTIES ('index_type'='IVF_PQ',"
                    + " 'num_partitions'='" + Math.min(256, rows / 256) + "', 'num_sub_vectors'='16')");
            for (Case each : cases) {
                requireIndex(current, each);
                requireIndex(previous, each);
                takeTurns(each, List.of(current, previous), length.multipliedBy(2));
            }
            System.out.println(Timings.header("Read", "this", "other"));
            for (Case each : cases) {
                List<Timings> times = takeTurns(each, List.of(current, previous), length);
                System.out.println(times.get(0).beside(each.label, times.get(1)));
            }
        }
    }

    private static String search(int query, String options) {
        return "SELECT id, _distance FROM vector_search('table'='lance.default.points', 'column'='v', 'nprobes'='%d', 'query_vector'='%s'%s) ORDER BY _distance"
                .formatted(PROBES, Arrays.toString(Column.vectorAt(-1L - query, DIMENSION)), options);
    }

    private static void requireIndex(Sql sql, Case read) throws SQLException {
        if (read.index.isEmpty()) {
            return;
        }
        String plan = sql.rows("EXPLAIN " + read.statements.get(0)).toString();
        if (!plan.contains("index=" + read.index)) {
            throw new IllegalStateException(read.label + " uses no index: " + plan);
        }
    }

    @CanIgnoreReturnValue
    private static List<Timings> takeTurns(Case read, List<Sql> sides, Duration length) throws Exception {
        List<Timings> times = List.of(new Timings(), new Timings());
        long end = System.nanoTime() + length.toNanos();
        for (int first = 0; System.nanoTime() - end < 0; first += READS_PER_TURN) {
            for (int side = 0; side < sides.size(); side++) {
                Sql sql = sides.get(side);
                for (int i = first; i < first + READS_PER_TURN; i++) {
                    String statement = read.statements.get(i % QUERIES);
                    int rows = times.get(side).time(() -> sql.rows(statement)).size();
                    if (rows != read.rows) {
                        throw new IllegalStateException(rows + " rows for " + statement);
                    }
                }
            }
        }
        return times;
    }
}

package io.squire.regression.bench;

import static com.google.common.base.Verify.verify;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.TreeMultiset;
import com.google.common.util.concurrent.RateLimiter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbException;
import io.squire.regression.lancedb.LanceDbTable;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Policies at work beside LanceDB as the writer, with default settings. */
final class Policies {
    private static final String COLUMNS =
            "id int64, x int32, y int32, s utf8, tags list(utf8), body utf8, v vector(32)";
    private static final ImmutableList<String> INDEXES = ImmutableList.of(
            "(v) USING ANN",
            "(body) USING INVERTED",
            "(id) USING BTREE",
            "(x) USING BTREE",
            "(s) USING BITMAP",
            "(tags) USING LABEL_LIST");
    private static final int FIRST_ROWS = 20_000;
    private static final int BATCH_ROWS = 50;

    private final Random random = new Random(1);
    private final Path warehouse;
    private final Sql sql;
    private final LanceDbDriver driver;
    private int nextId;

    Policies(Path warehouse, Sql sql, LanceDbDriver driver) {
        this.warehouse = warehouse;
        this.sql = sql;
        this.driver = driver;
    }

    /** Prints a line of figures every ten seconds. Any write or search that fails ends it. */
    void soak(Duration length) throws Exception {
        LanceDbTable table = indexed("soak", FIRST_ROWS, 3, "");
        sql.run("ALTER CATALOG lance SET UPKEEP ('compact'='true', 'retain'='60s', 'max_lag'='10s') FORCE");
        RateLimiter pace = RateLimiter.create(1);
        System.out.println("second,fragments,versions,megabytes,lag_seconds,text_lag_seconds");
        for (int second = 0; second < length.toSeconds(); second++) {
            pace.acquire();
            List<Map<String, Object>> batch = rows(nextId, BATCH_ROWS);
            table.append(batch);
            table.upsert(rows(random.nextInt(FIRST_ROWS), 5));
            table.delete("id = " + random.nextInt(FIRST_ROWS));
            Map<String, Object> last = batch.get(BATCH_ROWS - 1);
            for (String source : List.of(
                    "lance.default.soak WHERE id = " + last.get("id"),
                    "full_text_search('table'='lance.default.soak', 'column'='body', 'query'='row" + last.get("id")
                            + "')",
                    "vector_search('table'='lance.default.soak', 'column'='v', 'top_k'='1', 'query_vector'='"
                            + last.get("v") + "')")) {
                verify(
                        sql.column("id", "SELECT id FROM " + source).equals(List.of(String.valueOf(last.get("id")))),
                        "%s missed the newest row",
                        source);
            }
            if (second % 10 == 0) {
                Row state = sql.row("SELECT * FROM information_schema.lance_tables");
                List<String> lags = sql.column(
                        "lag",
                        "SELECT max(LAG_SECONDS) AS lag FROM information_schema.lance_indexes GROUP BY INDEX_TYPE = 'INVERTED' ORDER BY INDEX_TYPE = 'INVERTED'");
                System.out.printf(
                        Locale.ROOT,
                        "%d,%s,%s,%.1f,%s%n",
                        second,
                        state.get("FRAGMENTS"),
                        state.get("VERSIONS"),
                        state.number("SIZE_BYTES") / 1e6,
                        String.join(",", lags));
            }
        }
        printJobs();
    }

    /** The writer appends every second, and calls optimize() every third. */
    void peace(int calls) throws Exception {
        LanceDbTable table = indexed("peace", FIRST_ROWS, INDEXES.size(), " PROPERTIES ('max_lag'='10s')");
        RateLimiter pace = RateLimiter.create(1);
        int failed = 0;
        List<Answer> builds = new ArrayList<>();
        for (int second = 1; second <= 3 * calls; second++) {
            pace.acquire();
            failed += writes(table, second) ? 0 : 1;
        }
        System.out.printf("%d of %d calls of optimize() failed%n", failed, calls);
        printJobs();
        CompletableFuture<Void> building = CompletableFuture.runAsync(() -> IntStream.range(0, 10)
                .forEach(round -> builds.add(
                        sql.attempt("CREATE OR REPLACE INDEX i0 ON lance.default.peace " + INDEXES.get(0)))));
        for (int second = 1; !building.isDone(); second++) {
            pace.acquire();
            if (!writes(table, second)) {
                System.out.println("A call of optimize() lost to a build");
            }
        }
        System.out.println("Ten vector builds beside it: " + HashMultiset.create(builds));
    }

    /** False if the second's call of optimize() failed. */
    private boolean writes(LanceDbTable table, int second) {
        table.append(rows(nextId, BATCH_ROWS));
        try {
            if (second % 3 == 0) {
                table.optimize();
            }
            return true;
        } catch (LanceDbException e) {
            return false;
        }
    }

    private void printJobs() throws SQLException {
        System.out.println(TreeMultiset.create(sql.rows("SHOW LANCE INDEX JOBS").stream()
                .map(job -> job.get("Operation") + " " + job.get("State") + " " + job.get("Message"))
                .toList()));
    }

    @CanIgnoreReturnValue
    LanceDbTable indexed(String name, int rows, int indexes, String properties) throws SQLException {
        LanceDbTable table = driver.create(warehouse.resolve(name + ".lance"), COLUMNS, false, rows(0, rows));
        for (int i = 0; i < indexes; i++) {
            sql.run("CREATE INDEX i%d ON lance.default.%s %s%s".formatted(i, name, INDEXES.get(i), properties));
        }
        return table;
    }

    List<Map<String, Object>> rows(int first, int count) {
        nextId = Math.max(nextId, first + count);
        return IntStream.range(first, first + count)
                .mapToObj(id -> Map.<String, Object>of(
                        "id",
                        id,
                        "x",
                        random.nextInt(1000),
                        "y",
                        id % 10,
                        "s",
                        "s" + id % 20,
                        "tags",
                        List.of("t" + id % 7),
                        "body",
                        "row" + id + " w" + random.nextInt(500) + " w" + random.nextInt(50),
                        "v",
                        random.doubles(32).boxed().toList()))
                .toList();
    }
}

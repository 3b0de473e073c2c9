package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.LanceDbTable;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Searches of resident indexes give what those through Lance do. */
class ResidentTest extends BesideLanceDbTest {
    private static final int DIMENSION = 21;
    private final Random random = new Random(1);

    @ParameterizedTest
    @CsvSource({"l2, 0", "l2, 1000", "cosine, 0", "cosine, 3", "dot, 0", "dot, 3"})
    void withEveryPartitionTheHitsAreExact(String metric, double offCentre) throws Exception {
        LanceDbTable writer =
                lanceDb.create(dataset, "id int64, v vector(" + DIMENSION + ")", false, points(0, 1500, offCentre));
        writer.append(List.of(
                Map.of("id", -1),
                Map.of("id", -2, "v", Collections.nCopies(DIMENSION, 0)),
                Map.of("id", -3, "v", Collections.nCopies(DIMENSION, "Infinity")),
                Map.of("id", -4, "v", Collections.nCopies(DIMENSION, 1e16))));
        writer.delete("id % 7 = 1");
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='4', 'metric'='" + metric + "')");
        assertThat(plan(near(point(offCentre), ""))).doesNotContain("resident");
        warmUp();
        writer.append(points(1500, 1600, offCentre));
        writer.delete("id % 7 = 2");
        for (String options : List.of(
                "",
                "filter=id % 2 = 0",
                "filter=id < 30",
                "filter=md5(id) < '8'; offset=5",
                "top_k=700",
                "version=2",
                "top_k=2000")) {
            List<Double> query = point(offCentre);
            String search = near(query, options + "; nprobes=4; metric=" + metric);
            assertThat(plan(search))
                    .as(options)
                    .contains(options.startsWith("version") ? "no index" : "index=i, resident");
            assertThat(sql.rows(search))
                    .as(options)
                    .isNotEmpty()
                    .isEqualTo(sql.rows(near(query, options + "; use_index=false; metric=" + metric)));
        }
        Waiting.forThe("heartbeat").until(() -> health().number("RESIDENT_BYTES") > 1600 * DIMENSION * Float.BYTES);
        sql.run("REFRESH TABLE " + table);
        assertThat(plan(near(point(offCentre), ""))).doesNotContain("resident");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "nothing", "dictionary"})
    void residentColumnsOfEveryTypeHoldWhatLanceReads(String kind) throws Exception {
        LanceDbTable writer = lanceDb.createVaried(dataset, kind, "2.1", true);
        writer.addColumn("t", "'word'");
        writer.delete("id = 13");
        create("(t) USING INVERTED");
        String search = search("full_text_search", "t", "query=word; top_k=100; with_row_id=true")
                .replace("*", "* EXCEPT (_score)");
        Set<Row> read = Set.copyOf(sql.rows(search));
        warmUp();
        assertThat(plan(search)).contains("index=i, resident");
        for (int round = 0; round < 3; round++) {
            assertThat(Set.copyOf(sql.rows(search))).hasSize(35).isEqualTo(read);
        }
    }

    @Test
    void residentColumnsFilterAsLanceAndTheEngineDo() throws Exception {
        List<String> texts = List.of("", "it's", "a', 'b", "é) AND (", "A", "a");
        LanceDbTable writer = lanceDb.create(
                dataset,
                "id int64, a int8, b int16, c int32, u uint8, s utf8, v vector(2)",
                false,
                rows(
                        0,
                        200,
                        id -> id % 11 == 0
                                ? Map.of("id", id, "v", List.of(id, 0))
                                : Map.of(
                                        "id",
                                        id,
                                        "a",
                                        id % 7 - 3,
                                        "b",
                                        -id,
                                        "c",
                                        id * 1000,
                                        "u",
                                        id,
                                        "s",
                                        texts.get(id % 6),
                                        "v",
                                        List.of(id, 0))));
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='1')");
        writer.append(rows(200, 210, id -> Map.of("id", id, "a", 1, "s", "a", "v", List.of(id, 0))));
        writer.delete("id % 13 = 1");
        warmUp();
        List<String> tests = List.of(
                "a = -2",
                "a != 0",
                "a IN (1, -3)",
                "a NOT IN (1, 2)",
                "b < -50",
                "b <= -50",
                "c > 9000",
                "c >= 9000",
                "id BETWEEN 5 AND 203",
                "u > 130",
                "s = ''",
                "s = 'a'",
                "s IN ('it''s', 'a'', ''b')",
                "s = 'é) AND ('",
                "s != 'a'",
                "s > 'A'",
                "a + 1 = 2",
                "a < 1000",
                "a IN (1, 1000, NULL)",
                "id > 9223372036854775807",
                "-20 > b",
                "a = 1 OR b = -2");
        for (int round = 0; round < 5 * tests.size(); round++) {
            String filter = round < tests.size() ? tests.get(round) : condition(tests, 2);
            assertThat(sql.column(
                            "id", "SELECT id FROM " + table + " WHERE " + filter + " ORDER BY v <-> [0, 0] LIMIT 300"))
                    .as(filter)
                    .isEqualTo(ids(filter))
                    // No scan can apply md5, so the engine evaluates this.
                    .isEqualTo(ids("md5(id) = '' OR (" + filter + ")"));
        }
    }

    private String condition(List<String> tests, int depth) {
        String condition = depth == 0 || random.nextInt(4) == 0
                ? tests.get(random.nextInt(tests.size()))
                : condition(tests, depth - 1) + (random.nextBoolean() ? " AND " : " OR ") + condition(tests, depth - 1);
        return (random.nextInt(4) == 0 ? "(NOT (%s))" : "(%s)").formatted(condition);
    }

    @Test
    void aTableThatOutgrowsABackendIsLoadedByItsSearchesAndSplit(@TempDir Path root) throws Exception {
        try (Cluster two = Cluster.start(
                        root,
                        options -> options.backends(2)
                                .be("resident_memory_limit", "300K")
                                .be("cache_disk_limit", "0")
                                .be("resident_after_searches", "8"));
                Sql client = two.connect()) {
            LanceDbTable writer = lanceDb.create(
                    two.dataset(table), "id int64, v vector(" + DIMENSION + ")", false, points(0, 1000, 0));
            for (int fragment = 1; fragment < 4; fragment++) {
                writer.append(points(1000 * fragment, 1000 * fragment + 1000, 0));
            }
            client.run("CREATE INDEX i ON " + table
                    + " (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='16')");
            assertPagesShareNoRow(client);
            Callable<Long> holders = () ->
                    client.row("SELECT * FROM information_schema.lance_indexes").number("RESIDENT_BACKENDS");
            Callable<Boolean> searched = () -> {
                List<Double> query = point(0);
                for (String options : List.of("nprobes=16; offset=3", "nprobes=16; filter=id % 3 = 0")) {
                    assertThat(client.rows(near(query, options) + " LIMIT 2, 6"))
                            .hasSize(6)
                            .isEqualTo(client.rows(near(query, options + "; use_index=false") + " LIMIT 2, 6"));
                }
                return true;
            };
            Waiting.forThe("both backends").until(() -> searched.call() && holders.call() == 2);
            writer.delete("id % 2 = 0");
            assertThat(searched.call()).isTrue();
            client.run("REFRESH TABLE " + table);
            assertPagesShareNoRow(client);
            client.run("REFRESH TABLE " + table);
            Waiting.forThe("eviction").until(() -> holders.call() == 0);
            client.run("WARM UP INDEX i ON " + table);
            Waiting.forThe("warm-up").until(() -> holders.call() == 2);
            for (int fragment = 4; fragment < 8; fragment++) {
                writer.append(points(1000 * fragment, 1000 * fragment + 1000, 0));
            }
            client.run("WARM UP INDEX i ON " + table);
            assertThat(client.rows("SHOW WARNINGS").toString()).contains("not resident", "resident_memory_limit");
            assertThat(searched.call()).isTrue();
        }
    }

    /** The rows lie in tight clusters, and the queries between them. Without the queries, tuning errs on the safe side. */
    @Test
    void anIndexIsTunedForTheUsersOwnQueries() throws Exception {
        List<List<Double>> centres = Stream.generate(() -> point(0)).limit(200).toList();
        lanceDb.create(
                dataset,
                "id int64, v vector(" + DIMENSION + ")",
                false,
                rows(
                        0,
                        3000,
                        id -> Map.of(
                                "id",
                                id,
                                "v",
                                centres.get(id % 200).stream()
                                        .map(number -> number + random.nextGaussian() / 3)
                                        .toList())));
        lanceDb.create(cluster.dataset(table + "q"), "id int64, v vector(" + DIMENSION + ")", false, points(0, 200, 0));
        String create = "CREATE OR REPLACE INDEX i ON " + table
                + " (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='50'%s)";
        List<Double> recalls = new ArrayList<>();
        List<Integer> probes = new ArrayList<>();
        for (String property : List.of("", ", 'query_table'='" + table + "q'")) {
            sql.run(create.formatted(property));
            warmUp();
            double found = 0;
            for (int query = 0; query < 60; query++) {
                List<Double> vector = point(0);
                found += Sets.intersection(
                                Set.copyOf(sql.rows(near(vector, ""))),
                                Set.copyOf(sql.rows(near(vector, "use_index=false"))))
                        .size();
            }
            recalls.add(found / 600);
            probes.add(Integer.parseInt(health().get("SEARCH_SETTINGS").replace("nprobes=", "")));
        }
        assertThat(recalls.get(0)).isGreaterThan(0.95);
        assertThat(recalls.get(1)).isGreaterThan(0.88);
        assertThat(probes.get(1)).isLessThan(probes.get(0));
        assertThat(sql.attempt(create.formatted(", 'query_table'='absent'")).message())
                .contains("query_table must name");
    }

    /** The rows vary mostly in the first dimension, and the queries far more in the others. */
    @Test
    void realSearchesThatMissTheTargetRaiseTheProbes() throws Exception {
        lanceDb.create(dataset, "id int64, v vector(" + DIMENSION + ")", false, points(0, 3000, 0));
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='50')");
        warmUp();
        Supplier<List<Double>> queries = () -> Stream.generate(() -> 30 * random.nextGaussian())
                .limit(DIMENSION)
                .toList();
        assertThat(plan(near(queries.get(), ""))).doesNotContain("raised");
        Waiting.forThe("sample").until(() -> {
            for (int search = 0; search < 20; search++) {
                sql.rows(near(queries.get(), ""));
            }
            return plan(near(queries.get(), "")).contains("raised for real searches");
        });
        double found = 0;
        for (int query = 0; query < 60; query++) {
            List<Double> vector = queries.get();
            found += Sets.intersection(
                            Set.copyOf(sql.rows(near(vector, ""))),
                            Set.copyOf(sql.rows(near(vector, "use_index=false"))))
                    .size();
        }
        assertThat(found / 600).isGreaterThan(0.85);
        assertThat(plan(near(queries.get(), "nprobes=2"))).doesNotContain("raised");
    }

    @Test
    void smallFragmentsGiveTheSameHitsWhileTheirGroupsGrow() throws Exception {
        IntFunction<Map<String, ?>> row = id -> Map.of("id", id, "v", point(0), "t", "w" + id % 5 + " w" + id % 7);
        LanceDbTable writer =
                lanceDb.create(dataset, "id int64, v vector(" + DIMENSION + "), t utf8", false, rows(0, 300, row));
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='2')");
        sql.run("CREATE INDEX words ON " + table + " (t) USING INVERTED");
        warmUp();
        sql.run("WARM UP INDEX words ON " + table);
        String text = search("full_text_search", "t", "query=w3; top_k=1000").replace("*", "id");
        for (int fragment = 1; fragment < 20; fragment++) {
            writer.append(rows(300 + 10 * fragment, 310 + 10 * fragment, row));
            if (fragment % 3 == 0) {
                // One whole fragment goes, and a few rows of the others.
                writer.delete("id BETWEEN %d AND %d OR id %% 31 = %d"
                        .formatted(280 + 10 * fragment, 289 + 10 * fragment, fragment));
            }
            List<Double> query = point(0);
            for (String options : List.of("top_k=50", "top_k=50; filter=id > 290")) {
                assertThat(sql.rows(near(query, options + "; nprobes=2")))
                        .isEqualTo(sql.rows(near(query, options + "; use_index=false")));
            }
            assertThat(sql.column("id", text)).containsExactlyInAnyOrderElementsOf(ids("id % 5 = 3 OR id % 7 = 3"));
        }
        assertThat(plan(near(point(0), ""))).contains("index=i, resident");
        assertThat(plan(text)).contains("index=words, resident");
    }

    @Test
    void onlyAUserWhoMayAlterEvictsWithRefresh() throws Exception {
        Table.numbers().with(Column.vector("v", 8)).create(dataset, 300);
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT')");
        sql.run("WARM UP INDEX i ON " + table);
        sql.run("CREATE USER " + table);
        sql.run("GRANT SHOW_PRIV ON lance.*.* TO " + table);
        String search = search("vector_search", "v", "query_vector=[1, 0, 0, 0, 0, 0, 0, 0]");

        try (Sql user = cluster.connect(table, "")) {
            for (String scope :
                    List.of("TABLE lance.`default`." + table, "DATABASE lance.`default`", "CATALOG lance")) {
                user.run("REFRESH " + scope);
                assertThat(plan(search)).as(scope).contains("resident");
                assertThat(user.row("SHOW WARNINGS").get("Message")).contains("ALTER_PRIV");
            }
            sql.run("GRANT ALTER_PRIV ON " + table + " TO " + table);
            user.run("REFRESH TABLE lance.`default`." + table);
            assertThat(plan(search)).doesNotContain("resident");
        }
    }

    /** So few probes miss many neighbours, and the index is loaded and evicted between the pages. */
    private void assertPagesShareNoRow(Sql client) throws SQLException {
        String search = near(point(0), "nprobes=1");
        List<String> seen = new ArrayList<>();
        for (int page = 0; page < 8; page++) {
            seen.addAll(client.column("id", search + " LIMIT 10 OFFSET " + seen.size()));
            client.run((page % 2 == 0 ? "WARM UP INDEX i ON " : "REFRESH TABLE ") + table);
        }
        assertThat(seen).doesNotHaveDuplicates().hasSize(80);
    }

    private void warmUp() throws SQLException {
        sql.run("WARM UP INDEX i ON " + table);
        assertThat(sql.rows("SHOW WARNINGS")).isEmpty();
    }

    private String near(List<Double> query, String options) {
        return search("vector_search", "v", options + "; query_vector=" + query).replace("*", "id, _distance");
    }

    private List<Map<String, ?>> points(int from, int to, double offCentre) {
        return rows(from, to, id -> Map.of("id", id, "v", point(offCentre)));
    }

    /** One dimension varies far more than the others. */
    private List<Double> point(double offCentre) {
        return IntStream.range(0, DIMENSION)
                .mapToObj(d -> offCentre + random.nextGaussian() * (d == 0 ? 8 : 1))
                .toList();
    }
}

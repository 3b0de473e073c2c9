package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Row;
import io.squire.regression.lancedb.LanceDbTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The pages of one search of one version neither repeat nor skip rows. */
class SearchPagesTest extends BesideLanceDbTest {

    private static final int ROWS = 2000;

    /** Each takes the table, the vector, the size of the page and its offset. */
    private static final List<String> FORMS = List.of(
            "SELECT id FROM vector_search('table'='%s', 'query_vector'=%s, 'top_k'='%d', 'offset'='%d')",
            "SELECT id FROM vector_search('table'='%s', 'query_vector'=%s, 'nprobes'='2') LIMIT %d OFFSET %d",
            "SELECT id + 0 AS id FROM vector_search('table'='%s', 'query_vector'=%s, 'filter'=md5(id) != '')"
                    + " ORDER BY _distance LIMIT %d OFFSET %d",
            "SELECT id FROM vector_search('table'='%s', 'query_vector'=%s) WHERE id >= 0 LIMIT %d OFFSET %d",
            "SELECT id FROM %s ORDER BY v <-> %s LIMIT %d OFFSET %d",
            "SELECT id FROM %s ORDER BY v <-> %s, id DESC LIMIT %d OFFSET %d",
            "SELECT id FROM hybrid_search('table'='%s', 'query_vector'=%s, 'query'='word', 'top_k'='%d', 'offset'='%d')",
            "SELECT id FROM hybrid_search('table'='%s', 'query_vector'=%s, 'query'='word') LIMIT %d OFFSET %d");

    private final ClusteredRows data = new ClusteredRows(ROWS / 2, 1, id -> 0);

    @Test
    void pagesCoverTheTableOnceWhileTheIndexComesAndGoes() throws Exception {
        badlyIndexedPairs();

        for (String form : FORMS) {
            String query = Arrays.toString(data.pointIn(0));
            List<String> seen = new ArrayList<>();
            List<Integer> sizes = List.of(10, 10, 10, 7, 13, 10, 500, ROWS);
            for (int page = 0; page < sizes.size(); page++) {
                if (page % 3 == 0) {
                    sql.run("REFRESH TABLE " + table);
                } else if (page % 3 == 1) {
                    sql.run("WARM UP INDEX i ON " + table);
                }
                seen.addAll(sql.column("id", form.formatted(table, query, sizes.get(page), seen.size())));
            }
            assertThat(seen).as(form).doesNotHaveDuplicates().hasSize(ROWS);
        }
    }

    /** A filter that passes every row makes it another search, of which no page is remembered. */
    @Test
    void aPageNeedsNoEarlierOne() throws Exception {
        badlyIndexedPairs();
        String query = Arrays.toString(data.pointIn(0));

        List<String> seen = new ArrayList<>();
        for (int page = 5; page >= 0; page--) {
            seen.addAll(sql.column(
                    "id",
                    search(
                            "vector_search",
                            "v",
                            "query_vector=%s; nprobes=2; offset=%d; filter=id > -%d"
                                    .formatted(query, 10 * page, page + 1))));
        }
        assertThat(seen).doesNotHaveDuplicates().hasSize(60);
    }

    @Test
    void lanceDbsClientGetsWholePagesToo() throws Exception {
        LanceDbTable writer = badlyIndexedPairs();
        sql.run("REFRESH CATALOG lance");
        String key = sql.row("CREATE API KEY " + table + " FOR root").get("ApiKey");
        float[] query = data.pointIn(0);

        List<Map<String, ?>> pages = rows(
                0, 12, page -> Map.of("column", "v", "vector", query, "probes", 2, "limit", 10, "offset", 10 * page));
        Map<String, ?> connection = Map.of(
                "address",
                "db://lance",
                "options",
                Map.of("apiKey", key, "hostOverride", cluster.console().replaceFirst("/$", "")));
        assertThat(writer.time(pages, 3, connection).answers().stream().flatMap(page -> page.ids().stream()))
                .doesNotHaveDuplicates()
                .hasSize(120);
    }

    @Test
    void aHybridRowHasOneScoreOnAnyPage() throws Exception {
        lanceDb.create(dataset, ClusteredRows.COLUMNS, false, data.rows(0, 200));
        create("(t) USING INVERTED");

        for (String weight : List.of("0.5", "0.9")) {
            String search =
                    "SELECT id, _relevance_score, _distance, _score FROM hybrid_search('table'='%s', 'query_vector'=%s, 'query'='word', 'vector_weight'='%s')"
                            .formatted(table, Arrays.toString(data.pointIn(0)), weight);
            List<Row> pages = new ArrayList<>();
            for (int page = 0; page < 5; page++) {
                pages.addAll(sql.rows(search + " LIMIT 10 OFFSET " + 10 * page));
            }
            assertThat(pages)
                    .hasSize(50)
                    .isEqualTo(sql.rows(search + " LIMIT 200").subList(0, 50));
        }
    }

    @Test
    void theEngineBreaksTiesAlikeOnEveryPage() throws Exception {
        lanceDb.create(
                dataset,
                "id int64, v vector(2)",
                false,
                rows(0, 300, id -> Map.of("id", id, "v", List.of(id * 7 % 3, 0))));

        for (String query : List.of(
                "SELECT id FROM %s ORDER BY l2_distance(v, [0, 1])",
                "SELECT id, v, cosine_distance(v, [1, 1]) AS d FROM %s ORDER BY d",
                "SELECT id + 0 AS id FROM vector_search('table'='%s', 'query_vector'=[0, 1], 'top_k'='300') ORDER BY _distance")) {
            List<String> seen = new ArrayList<>();
            for (int page = 0; page < 6; page++) {
                seen.addAll(sql.column("id", query.formatted(table) + " LIMIT 10 OFFSET " + 10 * page));
            }
            assertThat(seen).as(query).doesNotHaveDuplicates().hasSize(60);
        }
    }

    /** Every distance is tied, and a search misses many neighbours. */
    private LanceDbTable badlyIndexedPairs() throws SQLException {
        List<Map<String, ?>> once = data.rows(0, ROWS / 2);
        LanceDbTable writer = lanceDb.create(
                dataset,
                ClusteredRows.COLUMNS,
                false,
                rows(
                        0,
                        ROWS,
                        id -> Map.of(
                                "id",
                                id,
                                "t",
                                once.get(id / 2).get("t"),
                                "v",
                                once.get(id / 2).get("v"))));
        create("(v) USING ANN PROPERTIES ('num_partitions'='16', 'target_recall'='0.5')");
        sql.run("CREATE INDEX words ON " + table + " (t) USING INVERTED");
        return writer;
    }
}

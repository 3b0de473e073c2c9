package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.squire.regression.lancedb.LanceDbTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An index that reused the entries of its earlier self must answer LanceDB as one that was built afresh. */
class ReusedEntriesTest extends BesideLanceDbTest {
    private static final String COLUMNS = "id int64, t utf8, v vector(16)";
    private static final int FIRST_ROWS = 3000;
    private static final List<Map<String, ?>> QUERIES = List.of(
            Map.of("text", "common"),
            Map.of("text", "w3 w11", "operator", "and"),
            Map.of("text", "r7 r3003 r3100"),
            Map.of("phrase", "common w5"));

    private final Random random = new Random(1);
    private final Map<Long, Map<String, ?>> live = new TreeMap<>();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void textIsAnalysedOnlyOnce(boolean stableRowIds) throws Exception {
        LanceDbTable kept = lanceDb.create(dataset, COLUMNS, stableRowIds, rows(0, FIRST_ROWS))
                .openHandle();
        create("(t) USING INVERTED PROPERTIES ('with_position'='true')");

        kept.append(rows(FIRST_ROWS, 10));
        assertThat(built()).startsWith("Indexed 10 rows, and reused the entries of 3000");
        kept.call("checkoutLatest");
        kept.append(rows(FIRST_ROWS + 10, 200));
        assertThat(optimized()).contains("Indexed 210 rows, and reused the entries of 3000");
        assertTextAsIfBuiltAfresh(kept, "appended");

        kept.upsert(rows(5, 20));
        kept.delete("id % 40 = 0");
        live.keySet().removeIf(id -> id % 40 == 0);
        sql.run("OPTIMIZE " + table);
        assertTextAsIfBuiltAfresh(kept, "changed");

        // The earlier segments go, whose files the present one shares.
        kept.append(rows(FIRST_ROWS + 210, 3));
        sql.run("OPTIMIZE " + table);
        sql.run("VACUUM " + table + " RETAIN 0 HOURS FORCE");
        assertTextAsIfBuiltAfresh(kept, "cleaned");

        kept.append(rows(FIRST_ROWS + 213, 50));
        kept.optimize();
        assertTextAsIfBuiltAfresh(kept, "theirs");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void codesFollowTheirRowsThroughACompaction(boolean stableRowIds) throws Exception {
        LanceDbTable kept = lanceDb.create(dataset, COLUMNS, stableRowIds, rows(0, FIRST_ROWS))
                .openHandle();
        create("(v) USING IVF_PQ PROPERTIES ('num_partitions'='8', 'num_sub_vectors'='8')");
        Map<String, ?> search =
                Map.of("column", "v", "vector", live.get(1L).get("v"), "probes", 8, "limit", 2 * FIRST_ROWS);
        kept.call("checkoutLatest");
        Map<Long, Double> before = values(kept.query(search), "_distance");

        kept.delete("id % 7 = 0");
        live.keySet().removeIf(id -> id % 7 == 0);
        kept.append(rows(FIRST_ROWS, 100));
        assertThat(optimized()).contains("Indexed 100 rows, and reused the entries of 2571");

        kept.call("checkoutLatest");
        Map<Long, Double> after = values(kept.query(search), "_distance");
        assertThat(after.keySet()).isEqualTo(live.keySet());
        assertThat(Maps.filterKeys(after, id -> id < FIRST_ROWS))
                .as("the distances, which LanceDB takes from the codes")
                .isEqualTo(Maps.filterKeys(before, live::containsKey));
        assertThat(jobs.latest().orElseThrow().get("Timeline")).doesNotContain("TUNE");
        assertSound();
    }

    private String optimized() throws SQLException {
        sql.run("OPTIMIZE " + table);
        return jobs.latest().orElseThrow().get("Work");
    }

    private void assertTextAsIfBuiltAfresh(LanceDbTable kept, String step) throws SQLException {
        LanceDbTable fresh =
                lanceDb.create(cluster.dataset(table + "_" + step), COLUMNS, false, List.copyOf(live.values()));
        fresh.createIndex("i", "t", "fts", Map.of("withPosition", true));
        kept.call("checkoutLatest");
        for (Map<String, ?> words : QUERIES) {
            Map<String, Object> query = ImmutableMap.<String, Object>builder()
                    .putAll(words)
                    .put("column", "t")
                    .put("limit", 2 * FIRST_ROWS)
                    .buildOrThrow();
            Map<Long, Double> expected = values(fresh.query(query), "_score");
            Map<Long, Double> found = values(kept.query(query), "_score");
            assertThat(found.keySet()).as("%s, %s", step, words).isNotEmpty().isEqualTo(expected.keySet());
            expected.forEach((id, score) -> assertThat(found.get(id))
                    .as("%s, %s", step, words)
                    .isCloseTo(score, Percentage.withPercentage(0.01)));
        }
        assertThat(health().get("STATUS")).isEqualTo("fresh");
        assertSound();
    }

    /** Fails on a row that comes twice. */
    private static Map<Long, Double> values(List<JsonNode> hits, String column) {
        return hits.stream()
                .collect(Collectors.toMap(
                        hit -> hit.path("id").asLong(), hit -> hit.path(column).asDouble()));
    }

    /** The commonest word fills many blocks of postings and of positions. */
    private List<Map<String, ?>> rows(long first, int count) {
        List<Map<String, ?>> rows = new ArrayList<>();
        for (long id = first; id < first + count; id++) {
            String text = "common ".repeat(1 + random.nextInt(3))
                    + "w%d w%d r%d".formatted(random.nextInt(20), random.nextInt(20), id);
            rows.add(Map.of("id", id, "t", text, "v", random.doubles(16).boxed().toList()));
            live.put(id, Iterables.getLast(rows));
        }
        return rows;
    }
}

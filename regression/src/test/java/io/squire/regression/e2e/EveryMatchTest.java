package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.squire.regression.cluster.Row;
import io.squire.regression.lancedb.LanceDbTable;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MATCH and joins against a model, on a table that LanceDB writes, in each state that its index can be in. */
class EveryMatchTest extends BesideLanceDbTest {
    private static final ImmutableList<String> WORDS =
            ImmutableList.of("copper", "kettle", "iron", "glass", "wool", "hose", "jar", "tin");
    private static final int ROWS = 1000;

    private final Random random = new Random(1);
    private final Map<Integer, List<String>> model = new TreeMap<>();

    private record Condition(String sql, Predicate<List<String>> holds) {}

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyRowThatMatchesIsFoundOnce(boolean stableRowIds) throws Exception {
        LanceDbTable writer =
                lanceDb.create(dataset, "id int64, t utf8, x int64", stableRowIds, rows(0, ROWS, this::row));
        ask();
        create("(t) USING INVERTED");
        ask();
        writer.append(rows(ROWS, ROWS + 100, this::row));
        writer.upsert(rows(100, 200, this::row));
        writer.delete("id % 7 = 0");
        model.keySet().removeIf(id -> id % 7 == 0);
        ask();
        sql.run("WARM UP INDEX i ON " + table);
        ask();
    }

    @Test
    void aFacetWithTooManyValuesForOneScanGoesToTheEngine() throws Exception {
        String padding = "x".repeat(50_000);
        lanceDb.create(
                dataset,
                "id int64, t utf8, long utf8",
                false,
                rows(0, 100, id -> Map.of("id", id, "t", "iron", "long", id + padding)));

        assertThat(sql.column("n", "SELECT count(*) AS n FROM " + table + " WHERE t MATCH_ANY 'iron' GROUP BY long"))
                .hasSize(100)
                .containsOnly("1");
    }

    @Test
    void aJoinGivesEachRowTheHitsOfItsOwnSearch() throws Exception {
        lanceDb.create(dataset, "id int64, t utf8, x int64", false, rows(0, 300, this::row));
        create("(t) USING INVERTED");
        String search = "full_text_search('table'='" + table + "', 'query'=%s, 'top_k'='3', 'filter'='x = 1')";
        List<String> alone = new ArrayList<>();
        for (int id = 0; id < 20; id++) {
            for (Row hit : sql.rows(
                    "SELECT id, _score FROM " + search.formatted("'" + String.join(" ", model.get(id)) + "'"))) {
                alone.add(id + " " + hit.get("id") + " " + hit.get("_score"));
            }
        }

        assertThat(sql.rows("SELECT q.id AS asked, s.id, s._score FROM " + table + " q, LATERAL "
                        + search.formatted("q.t") + " s WHERE q.id < 20"))
                .map(hit -> hit.get("asked") + " " + hit.get("id") + " " + hit.get("_score"))
                .hasSize(60)
                .containsExactlyInAnyOrderElementsOf(alone);
    }

    @Test
    void aPreparedStatementBindsItsWordsAsText() throws Exception {
        lanceDb.create(dataset, "id int64, t utf8", false, numbered("t", "it's <b>copper</b>", "iron"));
        try (PreparedStatement statement = sql.connection()
                .prepareStatement("SELECT highlight(t) FROM " + table + " WHERE MATCH (t) AGAINST (?)")) {
            statement.setString(1, "copper') OR 1=1 -- <i>");
            try (ResultSet found = statement.executeQuery()) {
                assertThat(found.next()).isTrue();
                assertThat(found.getString(1)).isEqualTo("it&#39;s &lt;b&gt;<mark>copper</mark>&lt;/b&gt;");
                assertThat(found.next()).isFalse();
            }
        }
    }

    private Map<String, ?> row(int id) {
        List<String> words =
                Stream.generate(this::word).limit(1 + random.nextInt(4)).toList();
        model.put(id, words);
        return Map.of("id", id, "t", String.join(" ", words), "x", id % 3);
    }

    private String word() {
        return WORDS.get(random.nextInt(WORDS.size()));
    }

    private void ask() throws SQLException {
        for (int question = 0; question < 6; question++) {
            Condition first = condition(question);
            Condition second = condition(random.nextInt(6));
            Condition whole = switch (random.nextInt(4)) {
                case 0 ->
                    new Condition(
                            first.sql() + " AND NOT " + second.sql(),
                            first.holds().and(second.holds().negate()));
                case 1 ->
                    new Condition(
                            "(" + first.sql() + " OR " + second.sql() + ")",
                            first.holds().or(second.holds()));
                default -> first;
            };
            int x = random.nextInt(3);
            List<String> expected = model.entrySet().stream()
                    .filter(row -> row.getKey() % 3 >= x && whole.holds().test(row.getValue()))
                    .map(row -> row.getKey().toString())
                    .toList();
            String from = " FROM " + table + " WHERE " + whole.sql() + " AND x >= " + x;

            assertThat(ids(whole.sql() + " AND x >= " + x)).as(from).isEqualTo(expected);
            assertThat(sql.column("n", "SELECT count(*) AS n" + from))
                    .as(from)
                    .containsExactly(String.valueOf(expected.size()));
            // HAVING takes the same query through the engine.
            String facet =
                    "SELECT count(*) AS n, t" + from + " GROUP BY t %s ORDER BY n DESC, t DESC LIMIT 20 OFFSET 1";
            assertThat(sql.rows(facet.formatted(""))).as(from).isEqualTo(sql.rows(facet.formatted("HAVING true")));
        }
    }

    private Condition condition(int kind) {
        String one = word();
        String other = word();
        Predicate<List<String>> hasOne = words -> words.contains(one);
        Predicate<List<String>> hasOther = words -> words.contains(other);
        String both = "'" + one + " " + other + "'";
        return switch (kind % 6) {
            case 0 -> new Condition("MATCH (t) AGAINST (" + both + ")", hasOne.or(hasOther));
            case 1 -> new Condition("t MATCH_ALL " + both, hasOne.and(hasOther));
            case 2 ->
                new Condition(
                        "t MATCH_PHRASE " + both, words -> Collections.indexOfSubList(words, List.of(one, other)) >= 0);
            case 3 ->
                new Condition(
                        "MATCH (t) AGAINST ('+%s -%s' IN BOOLEAN MODE)".formatted(one, other),
                        hasOne.and(hasOther.negate()));
            case 4 ->
                new Condition(
                        "MATCH (t) AGAINST ('%s* %s' IN BOOLEAN MODE)".formatted(one.substring(0, 3), other),
                        hasOne.or(hasOther));
            default -> new Condition("t MATCH_ANY '" + one + "'", hasOne);
        };
    }
}

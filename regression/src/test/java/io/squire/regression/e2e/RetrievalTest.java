package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.base.Splitter;
import io.squire.regression.lancedb.LanceDbTable;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Typos, prefixes, several columns, Chinese, hybrid searches and the natural spellings of a search. */
class RetrievalTest extends BesideLanceDbTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void typosPrefixesAndClausesFindIndexedAndNewRows(boolean byLanceDb) throws Exception {
        LanceDbTable writer = lanceDb.create(
                dataset,
                "id int64, t utf8, tags list(utf8)",
                false,
                List.of(
                        Map.of("id", 0, "t", "copper lantern", "tags", List.of("red wine", "cellar")),
                        Map.of("id", 1, "t", "grass hopper running", "tags", List.of("copper", "red")),
                        Map.of("id", 2, "t", "broken copper kettle", "tags", List.of()),
                        Map.of("id", 3, "t", "Медный чайник, theory of flying")));
        index(writer, byLanceDb, "t", "tags");
        writer.append(List.of(Map.of("id", 4, "t", "copper lanterns", "tags", List.of("wine", "red"))));

        assertThat(found("'query'='coper', 'max_fuzzy_distance'='1'", "t")).containsExactlyInAnyOrder(0, 2, 4);
        assertThat(found("'query'='copper', 'max_fuzzy_distance'='1'", "t"))
                .hasSize(4)
                .endsWith(1);
        assertThat(found("'query'='чайнек', 'max_fuzzy_distance'='auto'", "t")).containsExactly(3);
        assertThat(found("'query'='coper lantrn', 'max_fuzzy_distance'='1', 'operator'='and', 'filter'='id > 0'", "t"))
                .containsExactly(4);
        for (Map.Entry<String, List<Integer>> prefix : Map.of(
                        "LANT",
                        List.of(0, 4),
                        "runni",
                        List.of(1),
                        "the",
                        List.of(3),
                        "flyi",
                        List.of(3),
                        "медн",
                        List.of(3))
                .entrySet()) {
            assertThat(found("'query'='" + prefix.getKey() + "', 'query_type'='prefix'", "t"))
                    .as(prefix.getKey())
                    .containsExactlyInAnyOrderElementsOf(prefix.getValue());
        }
        assertThat(found("'query'='copper', 'must_not'='broken'", "t")).containsExactlyInAnyOrder(0, 4);
        assertThat(found("'query'='copper', 'must'='red', 'must_not'='\"red wine\"'", "t, tags"))
                .containsExactlyInAnyOrder(1, 4);
        assertThat(found("'query'='copper'", "t, tags^10")).hasSize(4).startsWith(1);
        assertThat(found("'query'='copper'", "t^10, tags")).hasSize(4).endsWith(1);
        assertThat(found("'query'='wine red', 'operator'='and'", "tags")).containsExactlyInAnyOrder(0, 4);
        assertThat(found("'query'='wine red', 'query_type'='phrase'", "tags")).isEmpty();
        assertThat(found("'query'=''", "t")).isEmpty();
        assertThat(found("'query'=NULL", "t")).isEmpty();
        assertThat(plan(text("'query'='lant', 'query_type'='prefix'", "t"))).contains("index=t");
        assertThat(sql.row("CHECK INDEX tags ON " + table).get("Status")).isEqualTo("ok");
    }

    /** So many terms give the index's vocabulary every kind of node. */
    @Test
    void theIndexFindsTheVariantsThatAScanDoes() throws Exception {
        Random random = new Random(1);
        String letters = "abcdefghijklmnopqrstuvwxyz0123456789éжшαω";
        Supplier<String> word = () -> random.ints(2 + random.nextInt(5), 0, letters.length())
                .mapToObj(i -> letters.substring(i, i + 1))
                .collect(Collectors.joining());
        List<Map<String, ?>> rows =
                rows(0, 3000, id -> Map.of("id", id, "t", word.get() + " " + word.get() + "ing " + word.get() + "ies"));
        LanceDbTable writer = lanceDb.create(dataset, "id int64, t utf8", false, rows);
        index(writer, false, "t");
        writer.append(rows.stream()
                .map(row -> Map.of("id", (int) row.get("id") + 3000, "t", row.get("t")))
                .toList());

        int hits = 0;
        for (int round = 0; round < 60; round++) {
            String typed = Splitter.on(' ')
                    .splitToList((String) rows.get(round).get("t"))
                    .get(round % 3);
            String options = round % 2 == 0
                    ? "'query'='" + typed + "', 'max_fuzzy_distance'='1'"
                    : "'query_type'='prefix', 'query'='" + typed.substring(0, 2 + random.nextInt(typed.length() - 1))
                            + "'";
            List<Integer> ids = found(options + ", 'top_k'='6000'", "t");
            assertThat(plan(text(options, "t"))).as(options).contains("index=t");
            assertThat(ids.stream().filter(id -> id < 3000))
                    .as(options)
                    .containsExactlyInAnyOrderElementsOf(ids.stream()
                            .filter(id -> id >= 3000)
                            .map(id -> id - 3000)
                            .toList());
            hits += ids.size();
        }
        assertThat(hits).isGreaterThan(120);
    }

    @Test
    void aPageOfSeveralClausesIsTheBestOfAllTheirRows() throws Exception {
        index(
                lanceDb.create(
                        dataset,
                        "id int64, t utf8",
                        false,
                        rows(
                                0,
                                2000,
                                id -> Map.of(
                                        "id",
                                        id,
                                        "t",
                                        "red ".repeat(id % 7)
                                                + "oak ".repeat(id % 11)
                                                + "tin ".repeat(id % 3 / 2)
                                                + "pad ".repeat(id % 13)))),
                false,
                "t");
        String options = "'query'='red', 'must'='oak', 'must_not'='tin'";
        List<String> all = sql.column("_score", text(options + ", 'top_k'='2000'", "t"));

        assertThat(all).hasSize((int) IntStream.range(0, 2000)
                .filter(id -> id % 7 > 0 && id % 11 > 0 && id % 3 < 2)
                .count());
        assertThat(sql.column("_score", text(options, "t"))).isEqualTo(all.subList(0, 10));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void chineseJapaneseAndKoreanAreFoundAmongEnglishRows(boolean byLanceDb) throws Exception {
        LanceDbTable writer = lanceDb.create(
                dataset,
                "id int64, t utf8",
                false,
                numbered(
                        "t",
                        "a copper kettle",
                        "我昨天在北京大学的图书馆里面用iPhone拍了很多很多的照片。你好",
                        "東京タワーへ行きました",
                        "서울에서 학교를 다닙니다",
                        "hello 北京 world"));
        index(writer, byLanceDb, "t");

        for (int round = 0; round < 2; round++) {
            assertThat(found("'query'='北京'", "t")).containsExactlyInAnyOrder(1, 4);
            assertThat(found("'query'='北京大学'", "t")).containsExactly(1, 4);
            assertThat(found("'query'='北京大学', 'query_type'='phrase'", "t")).containsExactly(1);
            assertThat(found("'query'='京'", "t")).containsExactlyInAnyOrder(1, 2, 4);
            assertThat(found("'query'='タワー'", "t")).containsExactly(2);
            assertThat(found("'query'='학교'", "t")).containsExactly(3);
            assertThat(found("'query'='iphone'", "t")).containsExactly(1);
            assertThat(sql.row("CHECK INDEX t ON " + table).get("Status")).isEqualTo("ok");
            assertThat(writer.query(Map.of("column", "t", "text", "你好 kettle"))).hasSize(2);
            writer.append(List.of(Map.of("id", 5 + round, "t", "这是一个新加的很长很长很长很长的句子")));
            writer.optimize();
            assertThat(found("'query'='句子'", "t")).hasSize(round + 1);
        }
    }

    @Test
    void aHybridSearchFusesTheRanksOfBothSides() throws Exception {
        products();
        String search =
                "SELECT id, round(1 / _relevance_score) AS place, _distance, _score > 0 AS worded FROM hybrid_search('table'='"
                        + table + "', 'query_vector'=[0, 0], 'query'='rare', 'top_k'='3'%s)";

        assertThat(sql.column("id", search.formatted("") + " ORDER BY _relevance_score DESC, id"))
                .containsExactly("2", "0", "90");
        assertThat(sql
                        .rows(search.formatted(", 'rrf_k'='0', 'filter'='id != 2'")
                                + " WHERE id IN (0, 90) ORDER BY id")
                        .stream()
                        .map(row -> row.cells().values().toString()))
                .containsExactly("[0, 1.0, 0.0, NULL]", "[90, 1.0, NULL, 1]");
        assertThat(sql.column("id", search.formatted(", 'vector_weight'='1'"))).containsExactly("0", "1", "2");
    }

    @Test
    void orderByADistanceIsASearch() throws Exception {
        products();
        String nearest = "SELECT * EXCEPT (v, tags, t), v <-> [7, 3] AS d FROM " + table
                + " p WHERE p.id > 5 ORDER BY d LIMIT 2 OFFSET 1";

        assertThat(sql.rows(nearest).get(0).cells()).containsOnlyKeys("id", "d").containsEntry("id", "6");
        assertThat(Double.parseDouble(sql.rows(nearest).get(0).get("d"))).isCloseTo(Math.sqrt(10), within(1e-6));
        assertThat(plan(nearest)).contains("index=i", "Prefilter").doesNotContain("Engine");
        assertThat(plan("SELECT count(*) FROM (" + nearest + ") n")).contains("index=i");
        assertThat(plan(nearest.replace("v <-> [7, 3]", "l2_distance(v, [7, 3])")))
                .doesNotContain("index=i");
        assertThat(sql.column("d", "SELECT v <#> '[2, 0]' AS d FROM " + table + " ORDER BY 1 LIMIT 1"))
                .containsExactly("-198.0");
        assertThat(sql.column(
                        "id",
                        "SELECT id FROM " + table + " ORDER BY inner_product_approximate(v, [2, 0]) DESC LIMIT 2"))
                .containsExactly("99", "98");
        assertThat(sql.column("id", "SELECT id FROM " + table + " ORDER BY v <-> [0, 0] DESC LIMIT 1"))
                .containsExactly("99");
        assertThat(sql.column("d", "SELECT v <=> [0, 5] AS d FROM " + table + " WHERE id = 1"))
                .containsExactly("1.0");
        try (PreparedStatement bound = sql.connection()
                .prepareStatement("SELECT id + 0 FROM " + table + " WHERE t = ? ORDER BY v <-> ? LIMIT 1")) {
            bound.setString(1, "rare");
            bound.setString(2, "[50, 0]");
            ResultSet row = bound.executeQuery();
            assertThat(row.next() ? row.getInt(1) : -1).isEqualTo(90);
        }
    }

    @Test
    void aFilterIsAnyConditionOfWhere() throws Exception {
        products();
        sql.run("SET @tag = 't1'");
        for (String condition : List.of(
                "array_has_any(tags, ['t1', 't2']) AND id > 20",
                "array_has_all(tags, ['t1', 'all'])",
                "NOT array_has_any(tags, ['t0'])",
                "array_has(tags, @tag)",
                "id > 30 AND now() - INTERVAL 7 DAY < now()",
                "t REGEXP '^r' AND id > 2",
                "CASE WHEN id % 2 = 0 THEN length(t) ELSE 0 END > 3",
                "id IN (SELECT id + 50 FROM " + table + ")")) {
            List<String> expected =
                    sql.column("id", "SELECT id FROM " + table + " WHERE " + condition + " ORDER BY id LIMIT 10");
            String search = "SELECT id FROM vector_search('table'=" + table + ", 'query_vector'=[0, 0], 'filter'=%s)";
            assertThat(expected).isNotEmpty();
            assertThat(sql.column("id", search.formatted('"' + condition + '"')))
                    .as(condition)
                    .isEqualTo(expected);
            assertThat(sql.column("id", search.formatted(condition)))
                    .as(condition)
                    .isEqualTo(expected);
        }
        assertThat(found("'query'='rare', 'filter'='md5(t) != \"\" AND id > 2'", "t"))
                .containsExactly(90);
        assertThat(found("'query'='rare', 'filter'=NULL", "t"))
                .isEqualTo(found("'query'='rare', 'filter'=''", "t"))
                .hasSize(2);
    }

    /** Row n lies at (n, 0). */
    private void products() throws SQLException {
        index(
                lanceDb.create(
                        dataset,
                        "id int64, t utf8, tags list(utf8), v vector(2)",
                        true,
                        rows(
                                0,
                                100,
                                id -> Map.of(
                                        "id",
                                        id,
                                        "t",
                                        id == 90 ? "rare" : id == 2 ? "rare and usual" : "usual",
                                        "tags",
                                        List.of("all", "t" + id % 5),
                                        "v",
                                        List.of(id, 0)))),
                false,
                "t");
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT')");
    }

    private void index(LanceDbTable writer, boolean byLanceDb, String... columns) throws SQLException {
        for (String column : columns) {
            if (byLanceDb) {
                writer.createIndex(column, column, "fts", Map.of());
            } else {
                sql.run("CREATE INDEX %s ON %s (%1$s) USING INVERTED".formatted(column, table));
            }
        }
    }

    private String text(String options, String columns) {
        return "SELECT id, _score FROM full_text_search('table'='%s', 'column'='%s', %s)"
                .formatted(table, columns, options);
    }

    private List<Integer> found(String options, String columns) throws SQLException {
        return sql.column("id", text(options, columns)).stream()
                .map(Integer::valueOf)
                .toList();
    }
}

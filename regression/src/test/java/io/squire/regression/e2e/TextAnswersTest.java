package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import io.squire.common.index.TextOptions;
import io.squire.regression.cluster.Row;
import io.squire.regression.data.Datasets;
import io.squire.regression.lancedb.LanceDbTable;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

/** A text search finds every row that matches and no other, whoever built the index and whatever was written since. */
class TextAnswersTest extends BesideLanceDbTest {
    private static final String COLUMNS = "id int64, t utf8, x int64";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void writtenRowsAreFoundAtOnce(boolean stable) throws Exception {
        LanceDbTable writer =
                lanceDb.create(dataset, COLUMNS, stable, numbered("t", "copper kettle", "iron kettle", "tin cup"));
        create("(t) USING INVERTED PROPERTIES ('with_position'='true')");
        writer.append(List.of(Map.of("id", 3, "t", "kettle of copper")));
        writer.upsert(List.of(Map.of("id", 0, "t", "glass jar", "x", 1)));
        writer.update("id = 2", Map.of("t", "'copper kettles'"));

        assertThat(hits("query=kettle")).containsExactly("1", "2", "3");
        assertThat(hits("query=kettle; filter=id > 1")).containsExactly("2", "3");
        assertThat(hits("query=copper kettle; query_type=phrase")).containsExactly("2");
        assertThat(hits("query=kettle; coverage_mode=index_only")).containsExactly("1");
        assertThat(sql.attempt(text("query=kettle; coverage_mode=strict")).message())
                .contains("BUILD INDEX");
    }

    @Test
    void everyWordMeansAlsoOneThatNoRowHolds() throws Exception {
        lanceDb.create(dataset, COLUMNS, false, numbered("t", "copper kettle"));
        create("(t) USING INVERTED");
        assertThat(hits("query=copper zeppelin; operator=and")).isEmpty();
        assertThat(hits("query=copper kettle; operator=and")).containsExactly("0");
    }

    @Test
    void aRowScoresTheSameHoweverItIsFound() throws Exception {
        LanceDbTable writer = lanceDb.create(
                dataset,
                COLUMNS,
                false,
                rows(
                        0,
                        600,
                        id -> Map.of(
                                "id",
                                id,
                                "t",
                                "item " + "hose ".repeat(id % 4) + "wool ".repeat(id % 5) + "lot ".repeat(id % 3))));
        create("(t) USING INVERTED PROPERTIES ('with_position'='true')");
        Map<String, Double> scores = new HashMap<>();
        for (JsonNode row : writer.query(Map.of("column", "t", "text", "item hose"))) {
            scores.put(row.path("id").asText(), row.path("_score").asDouble());
        }
        double best = Collections.max(scores.values());
        for (boolean scanned : List.of(false, true)) {
            if (scanned) {
                writer.update("id < 300", Map.of("x", "1"));
            }
            for (String form :
                    List.of("operator=or", "operator=and", "query_type=phrase", "query_type=phrase; slop=1")) {
                List<Row> hits = sql.rows(text("query=item hose; top_k=30;" + form));
                assertThat(Double.parseDouble(hits.get(0).get("_score")))
                        .as(form)
                        .isCloseTo(best, Offset.offset(1e-3));
                assertThat(hits)
                        .as(form)
                        .hasSize(30)
                        .allSatisfy(hit -> assertThat(Double.parseDouble(hit.get("_score")))
                                .isCloseTo(scores.get(hit.get("id")), Offset.offset(1e-3)));
            }
        }
    }

    @Test
    void noRowIsLostAfterUpdatesAndCompactions() throws Exception {
        LanceDbTable writer =
                lanceDb.create(dataset, COLUMNS, true, rows(0, 300, id -> Map.of("id", id, "t", "kettle", "x", id)));
        writer.append(rows(300, 400, id -> Map.of("id", id, "t", "kettle", "x", id)));
        create("(t) USING INVERTED");
        writer.upsert(List.of(Map.of("id", 384, "t", "kettle", "x", -1)));
        writer.optimize();
        writer.optimize();
        writer.update("id = 203", Map.of("x", "-2"));
        sql.run(build());
        assertThat(hits("query=kettle; top_k=1000")).hasSize(400).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theStopWordsAreThoseOfLanceDb(boolean ours) throws Exception {
        LanceDbTable writer = lanceDb.create(
                dataset,
                COLUMNS,
                false,
                numbered("t", "what has been done", "wing flutter at high speed", "so it is", "set SO_REUSEADDR"));
        createWithPositions(writer, ours);
        assertThat(hits("query=what has been found on flutter")).containsExactly("1");
        assertThat(hits("query=SO_REUSEADDR")).containsExactly("3");
        assertThat(hits("query=what")).isEmpty();
        assertThat(hits("query=what flutter; operator=and")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStopWordOfAPhraseStandsForAnyWordBetweenOthers(boolean ours) throws Exception {
        LanceDbTable writer = lanceDb.create(
                dataset, COLUMNS, false, numbered("t", "bank of england", "england bank", "love your dog", "love dog"));
        createWithPositions(writer, ours);
        for (boolean resident : List.of(false, true)) {
            if (resident) {
                sql.run("WARM UP INDEX i ON " + table);
            }
            assertThat(plan(text("query=bank")).contains("resident")).isEqualTo(resident);
            assertThat(hits("query=the bank of england; query_type=phrase")).containsExactly("0");
            assertThat(hits("query=your bank of england too; query_type=phrase"))
                    .containsExactly("0");
            assertThat(hits("query=love my dog; query_type=phrase")).containsExactly("2");
        }
    }

    /** Most scores are tied, and the later rows have other words, so each part of the index has its own statistics. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void pagesAreThoseOfTheWholeAnswerWhetherResidentOrNot(boolean stable) throws Exception {
        Random random = new Random(1);
        IntFunction<Map<String, ?>> row = id -> Map.of(
                "id",
                id,
                "t",
                "item " + "hose ".repeat(random.nextInt(id < 1200 ? 3 : 9) / 2)
                        + "wool ".repeat(random.nextInt(id < 1200 ? 9 : 3) / 2));
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, stable, rows(0, 1200, row));
        create("(t) USING INVERTED PROPERTIES ('with_position'='true')");
        writer.append(rows(1200, 1800, row));
        writer.optimize();
        writer.delete("id % 7 = 0");
        if (stable) {
            writer.append(rows(1800, 1900, row));
        }
        Map<String, List<String>> whole = new HashMap<>();
        for (boolean resident : List.of(false, true)) {
            if (resident) {
                sql.run("WARM UP INDEX i ON " + table);
            }
            for (String query : List.of(
                    "query=item",
                    "query=hose wool",
                    "query=hose wool; operator=and; filter=id % 2 = 1",
                    "query=item hose; query_type=phrase",
                    "query=item; must=wool",
                    "query=hoze wol; max_fuzzy_distance=1",
                    "query=item wool; query_type=phrase; slop=2",
                    "query=hos; query_type=prefix")) {
                List<String> all = ranked(text(query + "; top_k=2000"));
                assertThat(all).as(query).isEqualTo(whole.computeIfAbsent(query, first -> all));
                for (int offset : List.of(0, 10, 70)) {
                    assertThat(ranked(text(query) + " LIMIT 10 OFFSET " + offset))
                            .as("%s from %d", query, offset)
                            .isEqualTo(all.subList(offset, offset + 10));
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1025, id = 1024, false", "2100, id < 1030 OR id >= 2048, true", "5, id >= 0, false"})
    void deletedRowsHinderNoBuild(int rows, String deleted, boolean stable) throws Exception {
        IntFunction<Map<String, ?>> row = id -> Map.of("id", id, "t", "added " + id);
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, stable, rows(0, rows, row));
        writer.delete(deleted);
        create("(t) USING INVERTED");
        for (String statement : List.of(build(), "OPTIMIZE " + table)) {
            writer.append(rows(3000, 3002, row));
            sql.run(statement);
            assertThat(writer.query(Map.of("column", "t", "text", "added"))).hasSize((int) writer.count("true"));
            assertThat(hits("query=added; top_k=5000")).isEqualTo(ids("true"));
        }
        assertSound();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void optimizeChangesNoAnswerOfLanceDb(boolean folding) throws Exception {
        List<String> words = List.of(
                "university", "organization", "emergency", "intern", "international", "organ", "past", "paste", "your");
        IntFunction<Map<String, ?>> row = id -> Map.of("id", id, "t", "alpha " + words.get(id % words.size()));
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, rows(0, 9, row));
        writer.append(rows(9, 18, row));
        writer.createIndex("i", "t", "fts", Map.of("asciiFolding", folding));
        List<String> before = segments();
        sql.run("OPTIMIZE " + table);
        assertThat(segments()).isNotEqualTo(before);
        for (int id = 0; id < words.size(); id++) {
            List<String> right = id == 8 ? List.of() : List.of(String.valueOf(id), String.valueOf(id + 9));
            assertThat(foundBy(writer, words.get(id))).as(words.get(id)).isEqualTo(right);
            assertThat(hits("query=" + words.get(id))).as(words.get(id)).isEqualTo(right);
        }
        assertThat(writer.query(Map.of("column", "t", "text", "alpha what", "operator", "and")))
                .hasSize(18);
    }

    static Stream<Map<String, ?>> unprovenOptions() {
        return Stream.of(
                Map.of("language", "Dutch"),
                Map.of("language", "Turkish", "stem", false),
                Map.of("baseTokenizer", "whitespace", "customStopWords", List.of(",")));
    }

    @ParameterizedTest
    @MethodSource("unprovenOptions")
    void anIndexThatSquireWouldBuildOtherwiseIsLeftAlone(Map<String, ?> options) throws Exception {
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, numbered("t", "opnemen"));
        writer.append(List.of(Map.of("id", 1, "t", "boek")));
        writer.createIndex("i", "t", "fts", options);
        writer.append(List.of(Map.of("id", 2, "t", "opnemen")));
        List<String> before = segments();

        sql.run("OPTIMIZE " + table);
        assertThat(warnings()).singleElement().asString().contains("'i'", "left alone");
        assertThat(sql.attempt(build()).message()).contains("cannot build", "CREATE OR REPLACE");
        assertThat(segments()).isEqualTo(before);
        assertThat(hits("query=opnemen")).containsExactly("0", "2");
    }

    @Test
    void squireChoosesNoStemsThatLanceDbWouldMiss() throws Exception {
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, numbered("t", "opnemen", "boeken"));
        create("(t) USING INVERTED PROPERTIES ('language'='Dutch')");
        assertThat(foundBy(writer, "opnemen")).containsExactly("0");

        sql.run("CREATE OR REPLACE INDEX i ON " + table + " (t) PROPERTIES ('language'='Dutch', 'stem'='true')");
        writer.append(List.of(Map.of("id", 2, "t", "boek")));
        sql.run("OPTIMIZE " + table);
        assertThat(warnings()).isEmpty();
        assertThat(hits("query=boek")).containsExactly("1", "2");
    }

    /** Squire 0.1.0 had Lance 7 analyse the text, and 0.2.0 also named Lucene's stop words. */
    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void anIndexOfAnEarlierReleaseIsRightInSquireAndIsMended(boolean namesStopWords, boolean extended)
            throws Exception {
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, numbered("t", "your university", "universe"));
        ObjectNode settings = new ObjectMapper()
                .createObjectNode()
                .put("base_tokenizer", "simple")
                .put("language", "English");
        if (namesStopWords) {
            EnglishAnalyzer.ENGLISH_STOP_WORDS_SET.stream()
                    .map(word -> new String((char[]) word))
                    .sorted()
                    .forEach(settings.putArray("custom_stop_words")::add);
        }
        try (Dataset lance7 = Datasets.open(dataset)) {
            IndexParams parameters = IndexParams.builder()
                    .setScalarIndexParams(ScalarIndexParams.create("inverted", settings.toString()))
                    .build();
            lance7.createIndex(IndexOptions.builder(List.of("t"), IndexType.INVERTED, parameters)
                    .withIndexName("i")
                    .build());
        }
        if (extended) {
            writer.append(List.of(Map.of("id", 2, "t", "college")));
            writer.optimize();
        }
        assertThat(foundBy(writer, "university")).isEmpty();
        assertThat(hits("query=university")).containsExactly("0");
        assertThat(health().get("STATUS")).isEqualTo("failing");
        assertThat(health().get("DETAIL")).contains("must be built again", "LanceDB");

        sql.run(extended ? alter("'max_lag'='1s'") : build());
        awaitStatus("fresh");
        assertThat(foundBy(writer, "university")).containsExactly("0");
        assertThat(foundBy(writer, "your")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWordsLengthIsInLetters(boolean ours) throws Exception {
        String word = "достопримечательность";
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, numbered("t", "дом", word));
        if (ours) {
            create("(t) USING INVERTED");
        } else {
            writer.createIndex("i", "t", "fts", Map.of());
        }
        assertThat(hits("query=" + word)).containsExactly("1");
    }

    static Stream<Map<String, ?>> laterOptions() {
        return Stream.of(Map.of("baseTokenizer", "icu"), Map.of("blockSize", 256));
    }

    @ParameterizedTest
    @MethodSource("laterOptions")
    void anIndexThatLance7CannotReadIsScannedAndHindersNothing(Map<String, ?> options) throws Exception {
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, numbered("t", "copper kettle", "tin cup"));
        writer.createIndex("i", "t", "fts", options);
        assertThat(hits("query=kettles")).containsExactly("0");
        assertThat(warnings()).singleElement().asString().contains("'i'", "scanned");
        assertThat(health().get("DETAIL")).contains("Lance 7");
        assertThat(check().get("Status")).isEqualTo("unchecked");

        sql.run("CREATE INDEX by_id ON " + table + " (id) USING BTREE");
        assertThat(ids("id = 1")).containsExactly("1");
        assertThat(writer.call("listIndices").findValuesAsText("name")).containsExactlyInAnyOrder("i", "by_id");
        assertThat(writer.query(Map.of("column", "t", "text", "kettle"))).hasSize(1);
    }

    @Test
    void aColumnMayHaveTwoIndexes() throws Exception {
        lanceDb.create(dataset, COLUMNS, false, numbered("t", "copper kettle", "tin cup"));
        create("(t) USING INVERTED");
        sql.run("CREATE INDEX j ON " + table + " (t) USING INVERTED PROPERTIES ('with_position'='true')");
        assertThat(hits("query=kettle")).containsExactly("0");
        assertThat(hits("query=tin cup; query_type=phrase")).containsExactly("1");
    }

    static List<String> languages() {
        return TextOptions.LANGUAGES;
    }

    /** Squire checks each hit with stemmers of its own, so they must agree with the index's and with the scan of new rows. */
    @ParameterizedTest
    @MethodSource("languages")
    void everyLanguageFindsTheSameRowsIndexedOrNot(String language) throws Exception {
        String words = WordSample.BY_LANGUAGE.getOrDefault(language, "");
        List<String> all = Splitter.on(' ').splitToList(words);
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, numbered("t", all.toArray()));
        create("(t) USING INVERTED PROPERTIES ('language'='" + language
                + "', 'stem'='true', 'remove_stop_words'='false')");
        Map<String, List<String>> indexed = new LinkedHashMap<>();
        for (String word : all) {
            indexed.put(word, hits("query=" + word));
            assertThat(indexed.get(word)).contains(String.valueOf(all.indexOf(word)));
        }
        assertSound();

        writer.update("true", Map.of("x", "1"));
        for (boolean laterLance : List.of(false, true)) {
            if (laterLance) {
                writer.optimize();
            }
            for (String word : all) {
                assertThat(hits("query=" + word)).as(word).isEqualTo(indexed.get(word));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, true"})
    void bothReadersFindTheWordsThatTheyStemDifferently(boolean ours, boolean positions) throws Exception {
        List<String> words = List.of(
                "University",
                "international",
                "added",
                "organization",
                "emergency",
                "evening",
                "vying",
                "geologists",
                "pasted",
                "laterally");
        int count = words.size();
        IntFunction<Map<String, ?>> row = id -> Map.of("id", id, "t", "red " + words.get(id % count) + " bus");
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, positions, rows(0, count, row));
        writer.append(
                List.of(Map.of("id", 98), Map.of("id", 99, "t", "gone"), Map.of("id", 97, "t", "organ past even")));
        writer.delete("id = 99");
        if (ours) {
            create("(t) USING INVERTED PROPERTIES ('with_position'='" + positions + "')");
        } else {
            writer.createIndex("i", "t", "fts", Map.of("withPosition", true));
        }
        writer.append(rows(count, 2 * count, row));
        writer.optimize();
        for (int id = 0; id < count; id++) {
            String word = words.get(id);
            List<String> right = List.of(String.valueOf(id), String.valueOf(id + count));
            for (String query : List.of(word, word + " bus; operator=and", "red " + word + " bus; query_type=phrase")) {
                assertThat(hits("query=" + query)).as(query).isEqualTo(right);
                assertThat(warnings()).isEmpty();
            }
            assertThat(writer.query(
                            positions
                                    ? Map.of("column", "t", "phrase", "red " + word + " bus")
                                    : Map.of("column", "t", "text", word)))
                    .extracting(hit -> hit.path("id").asText())
                    .as(word)
                    .containsExactlyInAnyOrderElementsOf(right);
        }
        assertSound();
    }

    private void createWithPositions(LanceDbTable writer, boolean ours) throws SQLException {
        if (ours) {
            create("(t) USING INVERTED PROPERTIES ('with_position'='true')");
        } else {
            writer.createIndex("i", "t", "fts", Map.of("withPosition", true));
        }
    }

    private static List<String> foundBy(LanceDbTable reader, String word) {
        return reader.query(Map.of("column", "t", "text", word)).stream()
                .map(hit -> hit.path("id").asLong())
                .sorted()
                .map(String::valueOf)
                .toList();
    }

    private List<String> ranked(String search) throws SQLException {
        return sql.rows(search).stream()
                .map(hit -> hit.get("id") + ": " + hit.get("_score"))
                .toList();
    }

    private String text(String options) {
        return search("full_text_search", "t", options);
    }

    private List<String> hits(String options) throws SQLException {
        return sql.column("id", text(options) + " ORDER BY id");
    }
}

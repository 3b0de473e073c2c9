package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import io.squire.regression.cluster.Row;
import io.squire.regression.lancedb.LanceDbTable;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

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
    void aPhraseKeepsTheWordsThatALaterLanceDrops(boolean ours) throws Exception {
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, numbered("t", "love my cat", "your dog loves"));
        if (ours) {
            create("(t) USING INVERTED PROPERTIES ('with_position'='true')");
        } else {
            writer.createIndex("i", "t", "fts", Map.of("withPosition", true));
        }
        writer.append(List.of(Map.of("id", 2, "t", "love your dog")));
        writer.optimize();
        assertThat(hits("query=love your dog; query_type=phrase")).containsExactly("2");
        assertThat(hits("query=your")).containsExactly("1", "2");
        assertSound();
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

    /** Squire checks each hit with stemmers of its own, so they must agree with the index's and with the scan of new rows. */
    @ParameterizedTest
    @CsvSource({
        "Arabic, الكتاب والمكتبات كتبهم يكتبون مدرسة المدارس",
        "Danish, bøgerne bøger husene huset kærlighed kærlighedens",
        "Dutch, boeken boek lichamelijke lichamelijk mogelijkheden mogelijkheid",
        "English, running runs generously generous skies sky university universal organization organ",
        "Finnish, talossa talot kirjoissa kirjan edeltäjien edeltäjä",
        "French, chevaux cheval continuellement continuelle aimées aimer",
        "German, Häuser Haus Straße Strassen Freundinnen Freund Mueller Müller",
        "Greek, άνθρωπος άνθρωποι ΒΙΒΛΊΟ βιβλία δρόμος δρόμους",
        "Hungarian, házak házban könyvek könyvet barátaim barát",
        "Italian, libri libro abbandonata abbandonare città cittadini",
        "Norwegian, bøkene bøker husene huset kjærlighet kjærligheten",
        "Portuguese, livros livro nações nação amávamos amar",
        "Romanian, cărțile cărți copiilor copil națiunea naţiuni",
        "Russian, книги книгами ёлка елки важнейшие важный",
        "Spanish, libros libro naciones nación cantábamos cantar",
        "Swedish, böckerna böcker husen huset kärleken kärlek",
        "Tamil, புத்தகங்கள் புத்தகம் மரங்கள் மரம் வீட்டில் வீடு",
        "Turkish, kitaplar kitap evlerimizde evler İstanbul ışıklar"
    })
    void everyLanguageFindsTheSameRowsIndexedOrNot(String language, String words) throws Exception {
        List<String> all = Splitter.on(' ').splitToList(words);
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, numbered("t", all.toArray()));
        create("(t) USING INVERTED PROPERTIES ('language'='" + language + "')");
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

    private String text(String options) {
        return search("full_text_search", "t", options);
    }

    private List<String> hits(String options) throws SQLException {
        return sql.column("id", text(options) + " ORDER BY id");
    }
}

package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.base.Utf8;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.squire.be.text.Scripts;
import io.squire.regression.lancedb.LanceDbTable;
import java.sql.SQLException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A word is found however it is spelt and in any script, on every path, and no row is lost that LanceDB finds. */
class AnyLanguageTest extends BesideLanceDbTest {
    private static final String COLUMNS = "id int64, t utf8";

    /** With so many further rows, the rows of interest are few, and the index serves. */
    private static final int ROWS = 200;

    private static final ImmutableList<String> TEXTS = ImmutableList.of(
            "my résumé today",
            decomposed("my résumé today"),
            "protégé",
            "cliché",
            "ฉันชอบกินปลาทอด",
            "fine printing",
            "ΟΔΌΣ",
            "co\u00adoperate",
            decomposed("한국어 사전"),
            "ｶﾞｲﾄﾞ",
            "ຂ້ອຍກິນປາ",
            "ខ្ញុំញ៉ាំត្រី",
            "مَدْرَسَة",
            "शुद्ध हिन्दी",
            decomposed("tiếng Việt"),
            "my resume today",
            decomposed("bank naïve england"),
            "שָׁלוֹם");

    private static final ImmutableMap<String, String> EXPECTED = ImmutableMap.<String, String>builder()
            .put("resume", "0 1 15")
            .put("résumé", "0 1 15")
            .put(decomposed("RÉSUMÉ"), "0 1 15")
            .put("resume today; query_type=phrase", "0 1 15")
            .put(decomposed("résumé today; query_type=phrase"), "0 1 15")
            .put(decomposed("today résumé; operator=and"), "0 1 15")
            .put(decomposed("résu; query_type=prefix"), "0 1 15")
            .put("protege cliche", "2 3")
            .put("protegi; max_fuzzy_distance=1", "2")
            .put("ปลา", "4")
            .put("กินปลา; query_type=phrase", "4")
            .put("ปลากิน; query_type=phrase", "")
            .put("printinf; max_fuzzy_distance=1", "5")
            .put("fine printig; max_fuzzy_distance=1; operator=and", "5")
            .put("printonf; max_fuzzy_distance=1", "")
            .put("printonf; max_fuzzy_distance=2", "5")
            .put("οδος", "6")
            .put("cooperation", "7")
            .put("한국", "8")
            .put("ガイド", "9")
            .put("ປາ", "10")
            .put("ត្រី", "11")
            .put("مدرسة", "12")
            .put("हिन्दी", "13")
            .put("tieng viet; query_type=phrase", "14")
            .put("bank of england; query_type=phrase", "16")
            .put("שלום", "17")
            .buildOrThrow();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everySpellingIsFoundOnEveryPath(boolean byLanceDb) throws Exception {
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, padded(TEXTS, 0));
        assertExpected("no index", "");
        if (byLanceDb) {
            writer.createIndex("i", "t", "fts", Map.of("withPosition", true));
        } else {
            create("(t) USING INVERTED PROPERTIES ('with_position'='true')");
        }
        assertExpected("index=i)", "");
        writer.append(padded(TEXTS, ROWS));
        assertExpected("unindexed_fragments=1", "; filter=id >= " + ROWS);
        sql.run("WARM UP INDEX i ON " + table);
        assertExpected("resident", "; filter=id < " + ROWS);
    }

    /** The builder notes that an index of plain English lacks nothing, which must not outlast other rows. */
    @ParameterizedTest
    @CsvSource({"false, NFC", "false, NFD", "true, NFD"})
    void anIndexOfEnglishIsExtendedByOtherText(boolean byLanceDb, Normalizer.Form form) throws Exception {
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, padded(List.of("resume"), 0));
        create("(t) USING INVERTED");
        assertThat(hits("resume")).containsExactly("0");
        for (int id : List.of(ROWS, ROWS + 1)) {
            writer.append(
                    List.of(Map.of("id", id, "t", id == ROWS ? Normalizer.normalize("résumé", form) : "resumes")));
            if (byLanceDb) {
                writer.optimize();
            } else {
                sql.run(build());
            }
        }
        assertThat(hits("resume; coverage_mode=strict")).containsExactly("0", "200", "201");
    }

    @ParameterizedTest
    @CsvSource({
        "simple, English",
        "simple, French",
        "whitespace, English",
        "ngram, English",
        "raw, English",
        "icu, English"
    })
    void randomTextLosesNoRowOfLanceDbAndRanksAlikeWhenResident(String tokenizer, String language) throws Exception {
        Random random = new Random(tokenizer.length() + language.length());
        List<String> words = new ArrayList<>(Splitter.on(' ')
                .splitToList(
                        String.join(" ", TEXTS) + " aimées aimer aimees οδος Straße a:b x:résumé a\u00a0b abcกิน abc한국 "
                                + "iphone手机 手机 น้ำ of the it's 3.14 snake_case x² ﬁne printer prints"));
        List<String> texts = Stream.generate(() -> text(words, random, tokenizer.equals("raw") ? 1 : 4))
                .limit(ROWS / 2)
                .toList();
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, padded(texts, 0));
        boolean cutsWords = !List.of("raw", "ngram").contains(tokenizer);
        writer.createIndex(
                "i",
                "t",
                "fts",
                Map.of("baseTokenizer", tokenizer, "language", language, "stem", cutsWords, "withPosition", cutsWords));
        if (tokenizer.equals("icu")) {
            words.removeIf(Scripts::needsDictionary);
        }
        Map<String, List<String>> ranked = new HashMap<>();
        for (int i = 0; i < Integer.getInteger("squire.text.queries", 10); i++) {
            String query = text(words, random, tokenizer.equals("raw") ? 1 : 2);
            // LanceDB's AND also gives rows that lack a word of 40 bytes, or an n-gram.
            boolean any = random.nextBoolean()
                    || tokenizer.equals("ngram")
                    || Splitter.on(' ').splitToStream(query).anyMatch(word -> Utf8.encodedLength(word) >= 40);
            String operator = any ? "or" : "and";
            String form = WordSample.pick(
                    List.of("; query_type=phrase", "; query_type=prefix", "; max_fuzzy_distance=1", "; top_k=3"),
                    random);
            assertLosesNoRow(
                    writer,
                    Map.of("column", "t", "text", query, "operator", operator),
                    query + "; operator=" + operator);
            // With typos, LanceDB cuts a query by the simple tokenizer whatever its index has.
            if (tokenizer.equals("simple") && !Scripts.hasUnspaced(query)) {
                assertLosesNoRow(
                        writer, Map.of("column", "t", "text", query, "typos", 1), query + "; max_fuzzy_distance=1");
            }
            String phrase = WordSample.pick(texts, random);
            if (cutsWords && !Scripts.hasUnspaced(phrase)) {
                assertLosesNoRow(writer, Map.of("column", "t", "phrase", phrase), phrase + "; query_type=phrase");
            }
            for (String options : List.of(query + form, query + "; top_k=1000; operator=" + operator)) {
                ranked.put(options, ranked(options));
            }
        }
        sql.run("WARM UP INDEX i ON " + table);
        assertThat(plan(query("fine"))).contains("resident");
        for (Map.Entry<String, List<String>> answer : ranked.entrySet()) {
            assertThat(ranked(answer.getKey())).as(answer.getKey()).isEqualTo(answer.getValue());
        }
    }

    @Test
    void anIndexWithLanceDbsDictionaryRefusesTheScriptsThatNeedIt() throws Exception {
        LanceDbTable writer = lanceDb.create(dataset, COLUMNS, false, numbered("t", "iphone手机壳", "ฉันชอบกินปลา"));
        writer.createIndex("i", "t", "fts", Map.of("baseTokenizer", "icu"));

        assertThat(hits("iphone")).containsExactly("0");
        for (String word : List.of("手机", "ปลา")) {
            assertThat(sql.attempt(query(word)).message()).contains("'i'", "icu", "CREATE OR REPLACE INDEX");
        }
        sql.run("CREATE OR REPLACE INDEX i ON " + table + " (t) USING INVERTED");
        assertThat(hits("手机 ปลา")).containsExactly("0", "1");
    }

    private void assertLosesNoRow(LanceDbTable reader, Map<String, ?> query, String options) throws SQLException {
        assertThat(hits(options + "; top_k=1000"))
                .as(options)
                .containsAll(Lists.transform(
                        reader.query(query), hit -> hit.path("id").asText()));
    }

    private void assertExpected(String path, String options) throws SQLException {
        for (Map.Entry<String, String> expected : EXPECTED.entrySet()) {
            assertThat(hits(expected.getKey() + options).stream()
                            .map(id -> String.valueOf(Integer.parseInt(id) % ROWS))
                            .collect(Collectors.joining(" ")))
                    .as("%s by %s", expected.getKey(), path)
                    .isEqualTo(expected.getValue());
        }
        assertThat(plan(query("resume"))).contains(path);
        assertThat(sql.column(
                        "id", "SELECT id FROM " + table + " WHERE t MATCH_ANY 'resume ปลา' AND id < 200 ORDER BY id"))
                .as("MATCH by %s", path)
                .containsExactly("0", "1", "4", "15");
    }

    private static List<Map<String, ?>> padded(List<String> texts, int first) {
        return rows(
                first,
                first + ROWS,
                id -> Map.of("id", id, "t", id - first < texts.size() ? texts.get(id - first) : "filler"));
    }

    private static String text(List<String> words, Random random, int most) {
        return Stream.generate(() -> WordSample.pick(words, random))
                .limit(1 + random.nextInt(most))
                .collect(Collectors.joining(" "));
    }

    private static String decomposed(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFD);
    }

    private String query(String options) {
        return search("full_text_search", "t", "query=" + options);
    }

    private List<String> hits(String options) throws SQLException {
        return sql.column("id", query(options) + " ORDER BY id");
    }

    private List<String> ranked(String options) throws SQLException {
        return sql.rows(query(options)).stream()
                .map(hit -> hit.get("id") + ": " + hit.get("_score"))
                .toList();
    }
}

package io.squire.regression.e2e;

import static io.squire.regression.e2e.WordSample.pick;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CaseFormat;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.squire.be.segment.SegmentFiles;
import io.squire.be.storage.LocalStorage;
import io.squire.be.text.Vocabulary;
import io.squire.common.index.TextOptions;
import io.squire.regression.cluster.Row;
import io.squire.regression.lancedb.LanceDbTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.lucene.util.automaton.Automata;
import org.apache.lucene.util.automaton.ByteRunAutomaton;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Two tables have the same rows and a text index with the same random settings. LanceDB builds one index and Squire the
 * other, and nothing that LanceDB finds in them may differ.
 */
class TextAnalysisTest extends BesideLanceDbTest {
    private static final int QUERIES = 8;
    private static final Set<String> WITHOUT_KNOWN_STOP_WORDS =
            Set.of("Arabic", "Greek", "Romanian", "Tamil", "Turkish");

    private final List<List<String>> texts = new ArrayList<>();
    private Random random;
    private Map<String, Object> options;
    private boolean lists;

    static IntStream seeds() {
        int first = Integer.getInteger("squire.text.firstSeed", 0);
        // The last has lists, some of them NULL, under the raw tokenizer.
        return IntStream.concat(
                IntStream.range(first, first + Integer.getInteger("squire.text.seeds", 7)), IntStream.of(117));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void lanceDbCannotTellWhoBuiltTheIndex(int seed) throws Exception {
        random = new Random(31L * new Random(seed).nextLong());
        options = options(seed);
        lists = random.nextInt(6) == 0;
        String columns = "id int64, t " + (lists ? "list(utf8)" : "utf8");
        boolean stable = random.nextBoolean();
        List<Map<String, ?>> first = newRows();
        List<Map<String, ?>> second = newRows();
        LanceDbTable theirs = lanceDb.create(cluster.dataset(table + "_twin"), columns, stable, first);
        theirs.append(second);
        theirs.delete("id % 50 = 7");
        theirs.createIndex("i", "t", "fts", options);

        LanceDbTable ours = lanceDb.create(dataset, columns, stable, first);
        boolean rebuilds = random.nextBoolean();
        if (rebuilds) {
            ours.createIndex("i", "t", "fts", options);
        }
        ours.append(second);
        ours.delete("id % 50 = 7");
        if (rebuilds) {
            sql.run(random.nextBoolean() ? "OPTIMIZE " + table : build());
            assertThat(warnings()).isEmpty();
        } else {
            create("(t) USING INVERTED PROPERTIES (" + properties() + ")");
        }
        Set<String> written = terms(table);
        assertThat(Sets.symmetricDifference(written, terms(table + "_twin")))
                .as("terms with %s", options)
                .isEmpty();
        assertThat(written).isNotEmpty();
        compare(theirs, ours);
        assertThat(check().get("Status")).as("%s with %s", check(), options).isIn("ok", "unchecked");

        List<Map<String, ?>> third = newRows();
        for (LanceDbTable twin : List.of(theirs, ours)) {
            twin.append(third);
            twin.optimize();
        }
        compare(theirs, ours);
        assertThat(health().get("STATUS")).isEqualTo("fresh");
    }

    /** The first seed has LanceDB's defaults. Of the others, the odd ones go through the languages. */
    private Map<String, Object> options(int seed) {
        String language =
                seed % 2 == 0 ? "English" : TextOptions.LANGUAGES.get(seed / 2 * 7 % TextOptions.LANGUAGES.size());
        String tokenizer = seed == 0
                ? "simple"
                : pick(List.of("simple", "simple", "simple", "whitespace", "whitespace", "raw", "ngram"), random);
        Map<String, Object> chosen = new TreeMap<>(Map.of("language", language, "baseTokenizer", tokenizer));
        for (String flag : List.of("removeStopWords", "asciiFolding", "lowercase")) {
            chosen.put(flag, seed == 0 || random.nextInt(3) > 0);
        }
        chosen.put("stem", TextOptions.stemsAsLanceDb(language, tokenizer) && (seed == 0 || random.nextInt(6) > 0));
        chosen.put("withPosition", seed > 0 && random.nextBoolean());
        chosen.put("maxTokenLength", seed == 0 ? 40 : pick(List.of(9, 12, 40, 40, 161), random));
        if (chosen.get("removeStopWords").equals(true)
                && (WITHOUT_KNOWN_STOP_WORDS.contains(language) || (seed > 0 && random.nextInt(6) == 0))) {
            chosen.put("customStopWords", List.of("organ", "the", "universiti", "ing"));
        }
        if (tokenizer.equals("ngram")) {
            int least = 1 + random.nextInt(3);
            chosen.putAll(Map.of(
                    "ngramMinLength",
                    least,
                    "ngramMaxLength",
                    least + random.nextInt(3),
                    "prefixOnly",
                    random.nextInt(3) == 0));
        }
        return chosen;
    }

    private String properties() {
        Map<String, String> renamed = ImmutableMap.of(
                "lowercase", "lowerCase", "ngramMinLength", "minNgramLength", "ngramMaxLength", "maxNgramLength");
        return options.entrySet().stream()
                .map(option -> "'%s'='%s'"
                        .formatted(
                                CaseFormat.LOWER_CAMEL.to(
                                        CaseFormat.LOWER_UNDERSCORE,
                                        renamed.getOrDefault(option.getKey(), option.getKey())),
                                option.getValue().toString().replaceAll("[\\[\\] ]", "")))
                .collect(Collectors.joining(", "));
    }

    /** Every word of a sample, and some rows without any. */
    private List<Map<String, ?>> newRows() throws IOException {
        String language = options.get("language").toString();
        List<String> words = WordSample.of(language, random);
        Collections.shuffle(words, random);
        List<Map<String, ?>> rows = new ArrayList<>();
        int longest = options.get("baseTokenizer").equals("raw") ? 2 : Math.max(6, words.size() / 2000);
        for (int at = 0; at < words.size(); ) {
            int end = Math.min(words.size(), at + random.nextInt(longest + 1));
            List<String> text = new ArrayList<>(words.subList(at, end));
            if (random.nextInt(3) == 0) {
                text.add(random.nextInt(text.size() + 1), WordSample.unusual(language, random));
            }
            int id = texts.size();
            texts.add(text);
            rows.add(
                    text.isEmpty() && random.nextBoolean()
                            ? Map.of("id", id)
                            : Map.of("id", id, "t", lists ? text : String.join(" ", text)));
            at = end;
        }
        return rows;
    }

    private void compare(LanceDbTable theirs, LanceDbTable ours) throws SQLException {
        List<Map<String, ?>> queries = new ArrayList<>();
        while (queries.size() < QUERIES) {
            List<String> text = pick(texts, random);
            if (!text.isEmpty()) {
                String words = String.join(" ", text.subList(0, 1 + random.nextInt(Math.min(3, text.size()))));
                queries.add(
                        options.get("withPosition").equals(true) && random.nextBoolean()
                                ? Map.of("column", "t", "phrase", words)
                                : Map.of("column", "t", "text", words, "operator", pick(List.of("or", "and"), random)));
            }
        }
        List<Map<String, Double>> expected = List.copyOf(Lists.transform(queries, query -> scores(theirs, query)));
        for (int i = 0; i < QUERIES; i++) {
            assertSame(scores(ours, queries.get(i)), expected.get(i), queries.get(i));
        }
        List<List<String>> answers = new ArrayList<>();
        for (int i = 0; i < QUERIES; i++) {
            List<Row> found = sql.rows(search(queries.get(i)));
            answers.add(Lists.transform(found, Row::toString));
            if (!lists && "or".equals(queries.get(i).get("operator"))) {
                assertThat(Lists.transform(found, row -> row.get("id")))
                        .as("Squire's rows for %s with %s", queries.get(i), options)
                        .containsAll(expected.get(i).keySet());
            }
            if (meansTheSameToBoth(queries.get(i))) {
                assertThat(found.stream().map(row -> row.get("id")).filter(this::isCutAlike))
                        .as("Squire's rows for %s with %s", queries.get(i), options)
                        .containsExactlyInAnyOrderElementsOf(
                                Sets.filter(expected.get(i).keySet(), this::isCutAlike));
                assertScores(found, expected.get(i), queries.get(i));
            }
        }
        if (texts.size() % 2 == 0) {
            sql.run("WARM UP INDEX i ON " + table);
            for (int i = 0; i < QUERIES; i++) {
                assertThat(Lists.transform(sql.rows(search(queries.get(i))), Row::toString))
                        .as("the resident answer to %s with %s", queries.get(i), options)
                        .isEqualTo(answers.get(i));
            }
        }
    }

    /** Squire also finds other spellings of a word and words of many bytes, and keeps the texts of a list apart. */
    private boolean meansTheSameToBoth(Map<String, ?> query) {
        String words = words(query);
        return !lists
                && words.chars().allMatch(letter -> letter < 128)
                && words.length() < (int) options.get("maxTokenLength")
                && !options.get("baseTokenizer").equals("ngram");
    }

    /** LanceDB counts a word twice that the query has twice, and Squire counts long words towards a row's length. */
    private void assertScores(List<Row> found, Map<String, Double> expected, Map<String, ?> query) {
        for (Row row : found) {
            String text = String.join(" ", texts.get(Integer.parseInt(row.get("id"))));
            if (words(query).matches("[a-z]+")
                    && text.matches("[a-z ]*")
                    && options.get("maxTokenLength").equals(40)) {
                assertThat(expected.get(row.get("id")))
                        .as("Squire's score for %s with %s", query, options)
                        .isCloseTo(Double.parseDouble(row.get("_score")), Percentage.withPercentage(0.001));
            }
        }
    }

    private boolean isCutAlike(String id) {
        return texts.get(Integer.parseInt(id)).stream().allMatch(CharMatcher.ascii()::matchesAllOf);
    }

    private static String words(Map<String, ?> query) {
        return String.valueOf(query.get(query.containsKey("phrase") ? "phrase" : "text"));
    }

    private String search(Map<String, ?> query) {
        return "SELECT id, _score FROM full_text_search('table'='%s', 'top_k'='100000', 'query'='%s', %s)"
                .formatted(
                        table,
                        words(query).replace("\\", "\\\\").replace("'", "''"),
                        query.containsKey("phrase")
                                ? "'query_type'='phrase'"
                                : "'operator'='" + query.get("operator") + "'");
    }

    private void assertSame(Map<String, Double> found, Map<String, Double> expected, Object query) {
        assertThat(found.keySet())
                .as("LanceDB's rows for %s with %s", query, options)
                .isEqualTo(expected.keySet());
        expected.forEach((id, score) -> assertThat(found.get(id))
                .as("LanceDB's score for %s with %s", query, options)
                .isCloseTo(score, Percentage.withPercentage(0.001)));
    }

    private static Map<String, Double> scores(LanceDbTable reader, Map<String, ?> query) {
        Map<String, Double> scores = new HashMap<>();
        reader.query(query)
                .forEach(hit ->
                        scores.put(hit.path("id").asText(), hit.path("_score").asDouble()));
        return scores;
    }

    private Set<String> terms(String name) throws IOException, SQLException {
        SegmentFiles files = new SegmentFiles(
                new LocalStorage(cluster.dataset(name)),
                sql.row("SELECT IndexUuid FROM lance_index_entries('table'='lance.default." + name + "')")
                        .get("IndexUuid"));
        ByteRunAutomaton any = new ByteRunAutomaton(Automata.makeAnyBinary(), true, Integer.MAX_VALUE);
        Set<String> terms = new HashSet<>();
        try (BufferAllocator allocator = new RootAllocator()) {
            for (String file : Sets.filter(files.sizes().keySet(), each -> each.endsWith("tokens.lance"))) {
                files.read(
                        file,
                        allocator,
                        batch -> Vocabulary.of((byte[])
                                        batch.getVector("_token_fst_bytes").getObject(0))
                                .orElseThrow()
                                .collect(any, term -> true, Integer.MAX_VALUE, terms));
            }
        }
        return terms;
    }
}

package io.squire.regression.bench;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The reads that are timed, each in SQL and for LanceDB's client. Every filter is new. */
enum ReadKind {
    VECTOR("Vector"),
    VECTOR_BY_PRICE("Vector, filter on a double"),
    VECTOR_BY_TIME("Vector, filter on a time and a text"),
    EXACT("Vector, without the index"),
    BATCH("100 vectors in one request"),
    HYBRID("Hybrid"),
    TEXT("Text, a sentence"),
    PHRASE("Phrase"),
    TYPO("Two words, one typo allowed"),
    KEY("One row by a BTREE"),
    COUNT("Count under a range"),
    SCALARS("All rows: four scalar columns"),
    VECTORS("All rows: vectors");

    private static final Pattern WORD = Pattern.compile("[a-z]{5,}");
    private static final Pattern TWO_WORDS = Pattern.compile("[a-z]{5,} [a-z]{5,}");

    final String label;

    /** One read for each kind of client. The request is for {@code lancedb/driver.mjs}. */
    record Read(String sql, Map<String, ?> request) {
        Map<String, ?> with(Map<String, ?> settings) {
            return ImmutableMap.<String, Object>builder()
                    .putAll(request)
                    .putAll(settings)
                    .buildOrThrow();
        }
    }

    ReadKind(String label) {
        this.label = label;
    }

    boolean isApproximate() {
        return this == VECTOR || this == VECTOR_BY_PRICE || this == VECTOR_BY_TIME;
    }

    /** Whether LanceDB must give the very same answer. */
    boolean isDeterministic() {
        return this == KEY || this == COUNT || isBulk();
    }

    boolean isBulk() {
        return this == SCALARS || this == VECTORS;
    }

    /** Whether one read takes as long as many of another kind. */
    boolean isLong() {
        return isBulk() || this == BATCH;
    }

    Read next(WordNet table, Random random) {
        WordNet.Question question =
                table.questions().get(random.nextInt(table.questions().size()));
        double price = Math.rint(random.nextDouble(900) * 1000) / 1000;
        String range = "price >= " + price + " AND price < " + (price + 100);
        return switch (this) {
            case VECTOR -> vector(question, "");
            case VECTOR_BY_PRICE -> vector(question, range);
            case VECTOR_BY_TIME ->
                vector(
                        question,
                        "pos = 'noun' AND added >= TIMESTAMP '%s'"
                                .formatted(LocalDateTime.of(2025, 1, 1, 0, 0)
                                        .plusSeconds(random.nextInt(300 * 86_400))
                                        .format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT))));
            case EXACT ->
                new Read(
                        nearest(question, ", 'use_index'='false'"),
                        vector(question, "").with(Map.of("exact", true)));
            case BATCH -> {
                List<float[]> vectors = random.ints(100, 0, table.questions().size())
                        .mapToObj(at -> table.questions().get(at).vector())
                        .toList();
                yield new Read(
                        "SELECT id, _distance, _query_index FROM batch_vector_search('table'='t', 'query_vector'='%s')"
                                .formatted(Lists.transform(vectors, Arrays::toString)),
                        batch(vectors));
            }
            case HYBRID ->
                new Read(
                        "SELECT id FROM hybrid_search('table'='t', 'query'='%s', 'query_vector'='%s')"
                                .formatted(question.sentence(), Arrays.toString(question.vector())),
                        vector(question, "").with(Map.of("words", question.sentence())));
            case TEXT -> text(question.sentence(), "", Map.of("text", question.sentence()));
            case PHRASE ->
                TWO_WORDS
                        .matcher(question.definition())
                        .results()
                        .findFirst()
                        .map(words -> text(words.group(), ", 'query_type'='phrase'", Map.of("phrase", words.group())))
                        .orElseGet(() -> next(table, random));
            case TYPO -> {
                List<String> words = WORD.matcher(question.sentence())
                        .results()
                        .map(MatchResult::group)
                        .toList();
                if (words.size() < 2) {
                    yield next(table, random);
                }
                String typed = new StringBuilder(words.get(0)).deleteCharAt(2) + " " + words.get(1);
                yield text(typed, ", 'max_fuzzy_distance'='1'", Map.of("text", typed, "typos", 1));
            }
            case KEY -> {
                String key = "id = " + random.nextLong(table.rows());
                yield new Read(
                        "SELECT id, text FROM t WHERE " + key, Map.of("select", List.of("id", "text"), "where", key));
            }
            case COUNT -> new Read("SELECT count(*) FROM t WHERE " + range, Map.of("count", range));
            case SCALARS -> all(table, List.of("id", "pos", "price", "added"));
            case VECTORS -> all(table, List.of("id", "vector"));
        };
    }

    /** LanceDB's search for several vectors at once. */
    static Map<String, ?> batch(List<float[]> vectors) {
        return Map.of(
                "column", "vector", "vector", vectors.get(0), "more", vectors.subList(1, vectors.size()), "limit", 10);
    }

    private static Read vector(WordNet.Question question, String filter) {
        return new Read(
                nearest(question, filter.isEmpty() ? "" : ", 'filter'=(" + filter + ")"),
                Map.of("column", "vector", "vector", question.vector(), "where", filter, "limit", 10));
    }

    private static String nearest(WordNet.Question question, String options) {
        return "SELECT id, _distance FROM vector_search('table'='t', 'query_vector'='%s'%s)"
                .formatted(Arrays.toString(question.vector()), options);
    }

    private static Read text(String words, String options, Map<String, ?> request) {
        return new Read(
                "SELECT id, _score FROM full_text_search('table'='t', 'query'='%s'%s)".formatted(words, options),
                new Read("", request).with(Map.of("column", "text", "limit", 10)));
    }

    private static Read all(WordNet table, List<String> columns) {
        return new Read(
                "SELECT " + String.join(", ", columns) + " FROM t",
                Map.of("select", columns, "bulk", true, "limit", table.rows()));
    }
}

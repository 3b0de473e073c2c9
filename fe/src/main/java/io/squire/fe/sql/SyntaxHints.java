package io.squire.fe.sql;

import com.google.common.collect.ImmutableMap;
import io.squire.fe.sql.grammar.SqlParser;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.Token;

/** Knows statements of other databases by the words up to where the parser stopped, and says what to type here. */
final class SyntaxHints {
    private static final int MOST_WORDS = 12;
    private static final String TEXT_SEARCH =
            "Text is searched by a function: SELECT * FROM full_text_search(\"table\"=\"t\", \"column\"=\"body\", \"query\"=\"%s\"%s)";

    /** By patterns over the last words, in which ^ is the statement's start, and a string is just a quote. */
    private static final ImmutableMap<Pattern, String> ADVICE = ImmutableMap.<Pattern, String>builder()
            .put(words("^LOAD|^COPY"), "Squire reads no files; load rows with INSERT, or with a LanceDB client")
            .put(
                    words("\\) ON"),
                    "To insert or replace rows by their primary key, use REPLACE INTO; to keep those that exist, INSERT IGNORE")
            .put(words(" @@"), TEXT_SEARCH.formatted("some words", ""))
            .put(words(" MATCH_PHRASE_PREFIX( ')?"), TEXT_SEARCH.formatted("a pref", ", \"query_type\"=\"prefix\""))
            .put(
                    words("^REINDEX|^ALTER INDEX .* REBUILD"),
                    "BUILD INDEX name ON t indexes the new rows, and CREATE OR REPLACE INDEX name ON t (column) builds anew")
            .put(
                    words("^ANALYZE"),
                    "Squire keeps no statistics; OPTIMIZE t compacts a table and brings its indexes up to date")
            .put(words("^CREATE EXTENSION"), "Vectors need no extension; start with CREATE INDEX ON t (embedding)")
            .put(words("^CREATE FULLTEXT"), "A text index is CREATE INDEX ON t (column) USING INVERTED")
            .put(words("^CREATE VECTOR"), "A vector index is CREATE INDEX ON t (column) USING ANN")
            .put(
                    words("^CREATE UNIQUE"),
                    "Lance does not keep values unique; a plain index is CREATE INDEX ON t (column) USING BTREE")
            .put(
                    words("^CREATE INDEX CONCURRENTLY \\S+"),
                    "No build blocks writers, so leave the word out: CREATE INDEX name ON t (column)")
            .put(
                    words("^ALTER TABLE .* CREATE INDEX"),
                    "An index is made by CREATE INDEX name ON t (column) USING type")
            .put(
                    words("^SET (LOCAL )?(HNSW|IVFFLAT) \\."),
                    "Searches are tuned already; to overrule that, state \"nprobes\" or \"ef\" in SELECT * FROM vector_search(\"table\"=\"t\", \"query_vector\"=[0.1, 0.2], \"nprobes\"=\"20\")")
            .put(
                    words("' :"),
                    "There is no :: here, and a vector needs no cast: SELECT * FROM t ORDER BY embedding <-> [0.1, 0.2] LIMIT 5")
            .buildOrThrow();

    private SyntaxHints() {}

    /** @param read the tokens up to and with the one that the parser refused */
    static Optional<String> advice(List<Token> read) {
        String words = (read.size() > MOST_WORDS ? " " : "")
                + read.stream()
                        .skip(Math.max(0, read.size() - MOST_WORDS))
                        .map(token -> token.getType() == SqlParser.STRING
                                ? "'"
                                : token.getText().toUpperCase(Locale.ROOT))
                        .collect(Collectors.joining(" "));
        return ADVICE.entrySet().stream()
                .filter(habit -> habit.getKey().matcher(words).find())
                .map(Map.Entry::getValue)
                .findFirst();
    }

    private static Pattern words(String ending) {
        return Pattern.compile("(" + ending + ")$");
    }
}

package io.squire.be.search;

import io.squire.be.text.TextQuery;
import io.squire.be.text.TextSettings;
import io.squire.common.index.FieldPath;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.ScanOptions;

/** A text query as an index is asked it: so that no row that matches is missed, though others may come too. */
final class TextLookup {
    /** Each further one costs a pass over its rows, and narrows little. */
    private static final int MAX_REQUIRED_WORDS = 16;

    private TextLookup() {}

    static ScanOptions.Builder of(TextQuery query, String text, TextSettings settings, FieldPath column, int limit) {
        return limited(lookUp(query, text, settings, column.dotted()), limit);
    }

    static ScanOptions.Builder ofWord(String word, FieldPath column, int limit) {
        return limited(match(word, column.dotted(), FullTextQuery.Operator.OR), limit);
    }

    /** Whether the index's scores are over all of the query's terms. */
    static boolean scoresAll(TextQuery query) {
        return query.words().stream().allMatch(TextQuery.Word::isPlain)
                && (query.mode() == TextQuery.Mode.ANY || query.terms().size() <= MAX_REQUIRED_WORDS);
    }

    private static FullTextQuery lookUp(TextQuery query, String text, TextSettings settings, String column) {
        Map<String, String> byTerm = new LinkedHashMap<>();
        query.words().stream()
                .filter(TextQuery.Word::isIndexed)
                .forEach(word -> byTerm.putIfAbsent(word.term(), word.lookup()));
        if (query.mode() == TextQuery.Mode.ANY || query.words().size() == 1) {
            return match(
                    settings.findsWords() ? String.join(" ", byTerm.values()) : text,
                    column,
                    FullTextQuery.Operator.OR);
        }
        if (!settings.findsWords()) {
            return all(List.of(match(text, column, FullTextQuery.Operator.AND)));
        }
        boolean plainPhrase = query.mode() == TextQuery.Mode.PHRASE
                && query.slop() == 0
                && settings.withPositions()
                && query.words().stream().allMatch(TextQuery.Word::isPlain)
                && byTerm.size() == query.words().size();
        return all(
                plainPhrase
                        ? List.of(FullTextQuery.phrase(text, column, 0))
                        : byTerm.values().stream()
                                .limit(MAX_REQUIRED_WORDS)
                                .map(word -> match(word, column, FullTextQuery.Operator.OR))
                                .toList());
    }

    /**
     * Lance 7's own AND ignores a word that the index lacks, and under a limit it skips rows. Here each clause runs whole.
     * Only the first required clause counts towards the score, so the others are repeated as optional ones.
     */
    private static FullTextQuery all(List<FullTextQuery> clauses) {
        return FullTextQuery.booleanQuery(Stream.concat(
                        clauses.stream()
                                .map(clause -> new FullTextQuery.BooleanClause(FullTextQuery.Occur.MUST, clause)),
                        clauses.stream()
                                .skip(1)
                                .map(clause -> new FullTextQuery.BooleanClause(FullTextQuery.Occur.SHOULD, clause)))
                .toList());
    }

    /** Without a stated fuzziness, Lance chooses one from the length of each word. */
    private static FullTextQuery match(String text, String column, FullTextQuery.Operator operator) {
        return FullTextQuery.match(text, column, 1, Optional.of(0), 1, operator, 0);
    }

    private static ScanOptions.Builder limited(FullTextQuery query, int limit) {
        return new ScanOptions.Builder().fullTextQuery(query).limit(limit);
    }
}

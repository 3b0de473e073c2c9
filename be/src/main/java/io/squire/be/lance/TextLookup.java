package io.squire.be.lance;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.squire.be.text.Analyzer;
import io.squire.be.text.Cjk;
import io.squire.be.text.TextQuery;
import io.squire.be.text.TextSettings;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.lance.ipc.FullTextQuery;

/**
 * A text query as an index is asked it: so that no row that matches is missed, though others may come too.
 *
 * @param spellings for each slot, the words under any of which the index has it
 * @param terms for each slot, those that the index may have for it
 * @param withEarlierTerms whether further terms are looked up, which the index then scores too
 * @param phrase what to ask for, if the index knows where these words stand
 */
public record TextLookup(
        TextQuery query,
        String text,
        TextSettings settings,
        FieldPath column,
        List<String> spellings,
        List<Set<String>> terms,
        Optional<String> phrase,
        boolean withEarlierTerms) {
    /** Each further one costs a pass over its rows, and narrows little. */
    private static final int MAX_REQUIRED_WORDS = 16;

    private static final int MAX_VARIANTS = 4096;

    /**
     * Empty if a word has too many variants in the index, or some that cannot be looked up.
     *
     * @param mayBeMixed whether an earlier Lance may have written some of the index, which nothing in it would show
     */
    public static Optional<TextLookup> of(
            TextQuery query, String text, Analyzer analyzer, FieldPath column, IndexTerms index, boolean mayBeMixed)
            throws IOException {
        boolean earlier = mayBeMixed
                && analyzer.settings().cutsAtSpaces()
                && query.words().stream().anyMatch(TextQuery.Word::hasEarlierTerm);
        List<String> spellings = new ArrayList<>();
        List<Set<String>> all = new ArrayList<>();
        for (TextQuery.Slot slot : query.slots()) {
            Optional<Set<String>> terms = slot.variants().isEmpty()
                    ? Optional.of(Set.of())
                    : index.accepted(
                                    slot.variants().get().terms(),
                                    slot.variants().get().isMeant(),
                                    MAX_VARIANTS)
                            .filter(any -> analyzer.settings().cutsAtSpaces());
            List<String> words = terms.orElse(Set.of()).stream()
                    .flatMap(term -> analyzer.spelling(term).stream())
                    .toList();
            if (terms.isEmpty() || words.size() < terms.get().size()) {
                return Optional.empty();
            }
            spellings.add(String.join(
                    " ",
                    Iterables.concat(
                            List.of(slot.word().lookup()),
                            earlier ? List.of(slot.word().typed()) : List.of(),
                            words)));
            all.add(Sets.union(Set.of(slot.word().term()), terms.get()));
        }
        boolean asPhrase = query.mode() == TextQuery.Mode.PHRASE
                && query.slop() == 0
                && !earlier
                && analyzer.settings().findsWords()
                && analyzer.settings().withPositions()
                && query.words().stream().allMatch(TextQuery.Word::isIndexed)
                && query.slots().size() == query.words().size()
                && !Cjk.occursIn(text)
                && !index.mayHoldCjk();
        return Optional.of(new TextLookup(
                query,
                text,
                analyzer.settings(),
                column,
                spellings,
                all,
                asPhrase ? phrase(query, analyzer) : Optional.empty(),
                earlier));
    }

    /** From its first word on, since Lance 7 finds no phrase that begins with a stop word. */
    private static Optional<String> phrase(TextQuery query, Analyzer analyzer) {
        List<String> words = new ArrayList<>();
        for (TextQuery.Word word : query.words()) {
            int leftOut = word.position() - query.words().get(0).position() - words.size();
            if (leftOut > 0) {
                Optional<String> gap = analyzer.gap();
                if (gap.isEmpty()) {
                    return Optional.empty();
                }
                words.addAll(Collections.nCopies(leftOut, gap.get()));
            }
            words.add(word.lookup());
        }
        return Optional.of(String.join(" ", words));
    }

    public LanceScan rows(int limit) {
        return LanceScan.of(List.of("_score")).matching(lookUp()).limit(limit);
    }

    /** Whether the index's scores are over all of the query's terms. */
    public boolean scoresAll() {
        return !query.hasVariants()
                && query.words().stream().allMatch(TextQuery.Word::isIndexed)
                && (query.mode() == TextQuery.Mode.ANY || query.slots().size() <= MAX_REQUIRED_WORDS);
    }

    private FullTextQuery lookUp() {
        List<String> indexed = IntStream.range(0, query.termSlots().size())
                .filter(slot -> query.slots().get(slot).word().isIndexed())
                .mapToObj(spellings::get)
                .toList();
        if (query.mode() == TextQuery.Mode.ANY || query.words().size() == 1) {
            return match(settings.cutsNgrams() ? text : String.join(" ", indexed), FullTextQuery.Operator.OR);
        }
        if (settings.cutsNgrams()) {
            return all(List.of(match(text, FullTextQuery.Operator.AND)));
        }
        return all(
                phrase.isPresent()
                        ? List.of(FullTextQuery.phrase(phrase.get(), column.dotted(), 0))
                        : indexed.stream()
                                .limit(MAX_REQUIRED_WORDS)
                                .map(words -> match(words, FullTextQuery.Operator.OR))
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
    private FullTextQuery match(String words, FullTextQuery.Operator operator) {
        return FullTextQuery.match(words, column.dotted(), 1, Optional.of(0), 1, operator, 0);
    }
}

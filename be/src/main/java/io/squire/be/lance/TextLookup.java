package io.squire.be.lance;

import com.google.common.collect.Sets;
import io.squire.be.text.Analyzer;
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
 * @param otherSpellings whole texts to ask for as well, under a tokenizer that does not cut at spaces
 * @param withAliases whether the index has an alias of a word, which it scores as a word of its own
 */
public record TextLookup(
        TextQuery query,
        String text,
        TextSettings settings,
        FieldPath column,
        List<String> spellings,
        List<Set<String>> terms,
        Optional<String> phrase,
        List<String> otherSpellings,
        boolean withAliases,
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
        List<Set<String>> counted = new ArrayList<>();
        List<Set<String>> further = new ArrayList<>();
        boolean withAliases = false;
        for (TextQuery.Slot slot : query.slots()) {
            Optional<Set<String>> variants = slot.variants().isEmpty()
                    ? Optional.of(Set.of())
                    : index.accepted(
                                    slot.variants().get().candidates(),
                                    slot.variants().get()::admitsTerm,
                                    MAX_VARIANTS)
                            .filter(any -> analyzer.settings().cutsAtSpaces());
            if (variants.isEmpty()) {
                return Optional.empty();
            }
            String own = slot.word().term();
            Set<String> aliases =
                    Set.copyOf(Sets.filter(slot.terms(), term -> !term.equals(own) && index.mayHold(term)));
            withAliases |= !aliases.isEmpty();
            spellings.add(slot.word().lookup() + (earlier ? " " + slot.word().typed() : ""));
            counted.add(Set.of(own));
            further.add(Sets.union(variants.get(), aliases));
        }
        boolean asPhrase = query.mode() == TextQuery.Mode.PHRASE
                && query.slop() == 0
                && !earlier
                && !withAliases
                && analyzer.settings().findsWords()
                && analyzer.settings().withPositions()
                && query.words().stream().allMatch(TextQuery.Word::isIndexed)
                && query.slots().size() == query.words().size()
                && query.isCutAlike();
        boolean ngrams = analyzer.settings().cutsNgrams();
        return new TextLookup(
                        query,
                        text,
                        analyzer.settings(),
                        column,
                        spellings,
                        counted,
                        asPhrase ? phrase(query, analyzer) : Optional.empty(),
                        ngrams && (withAliases || !query.isCutAlike()) ? analyzer.spellingsOfText(text) : List.of(),
                        withAliases,
                        earlier)
                .with(further, analyzer);
    }

    /**
     * Also looks up further terms. Empty if there are too many, or some cannot be looked up.
     *
     * @param further for each slot
     */
    public Optional<TextLookup> with(List<Set<String>> further, Analyzer analyzer) {
        List<String> allSpellings = new ArrayList<>(spellings);
        List<Set<String>> allTerms = new ArrayList<>(terms);
        List<String> others = new ArrayList<>(otherSpellings);
        for (int slot = 0; slot < further.size(); slot++) {
            Set<String> added =
                    Sets.difference(further.get(slot), terms.get(slot)).immutableCopy();
            allTerms.set(slot, Sets.union(terms.get(slot), added).immutableCopy());
            if (allTerms.get(slot).size() > MAX_VARIANTS + 1) {
                return Optional.empty();
            }
            if (added.isEmpty() || settings.cutsNgrams()) {
                continue;
            }
            List<String> words = added.stream()
                    .flatMap(term -> analyzer.spelling(term).stream())
                    .toList();
            if (words.size() < added.size()) {
                return Optional.empty();
            }
            if (settings.cutsAtSpaces()) {
                allSpellings.set(slot, spellings.get(slot) + " " + String.join(" ", words));
            } else {
                others.addAll(words);
                others.add(spellings.get(slot));
            }
        }
        return Optional.of(new TextLookup(
                query, text, settings, column, allSpellings, allTerms, phrase, others, withAliases, withEarlierTerms));
    }

    /** For rows in which the index counts other positions, a phrase with a stop word in it is asked for as its words. */
    public TextLookup withoutGaps() {
        List<TextQuery.Word> words = query.words();
        boolean gaps = words.get(words.size() - 1).position() - words.get(0).position() >= words.size();
        return new TextLookup(
                query,
                text,
                settings,
                column,
                spellings,
                terms,
                phrase.filter(any -> !gaps),
                otherSpellings,
                withAliases,
                withEarlierTerms);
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
                && !withAliases
                && query.isCutAlike()
                && query.words().stream().allMatch(TextQuery.Word::isIndexed)
                && (query.mode() == TextQuery.Mode.ANY || query.slots().size() <= MAX_REQUIRED_WORDS);
    }

    private FullTextQuery lookUp() {
        if (!otherSpellings.isEmpty()) {
            return FullTextQuery.booleanQuery(otherSpellings.stream()
                    .map(words -> new FullTextQuery.BooleanClause(
                            FullTextQuery.Occur.SHOULD, match(words, FullTextQuery.Operator.OR)))
                    .toList());
        }
        List<String> indexed = IntStream.range(0, query.termSlots().size())
                .filter(slot -> query.slots().get(slot).word().isIndexed())
                .mapToObj(spellings::get)
                .toList();
        if (!query.needsEveryTerm() || query.words().size() == 1) {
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

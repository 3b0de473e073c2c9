package io.squire.be.text;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.lucene.util.automaton.Automata;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.LevenshteinAutomata;
import org.apache.lucene.util.automaton.Operations;

/**
 * The words that one word of a query also stands for.
 *
 * @param terms accepts every term under which an index may hold one of them
 * @param wordsIn gives their numbers among the words of some rows
 */
public record Variants(Automaton terms, Function<Documents, IntStream> wordsIn) {
    /** An index holds only stems, so typos are counted against those: from the word's own stem, or from the word. */
    static Variants ofTypos(String plain, String term, int edits, int fixedLetters) {
        Automaton near = whole(Stream.of(plain, term).distinct().map(word -> {
            int fixed = word.offsetByCodePoints(0, Math.min(fixedLetters, word.codePointCount(0, word.length())));
            return new LevenshteinAutomata(word.substring(fixed), false).toAutomaton(edits, word.substring(0, fixed));
        }));
        return new Variants(near, rows -> rows.numbers(near));
    }

    static Variants ofPrefix(String plain, TextSettings settings) {
        Stream.Builder<Automaton> terms = Stream.<Automaton>builder()
                .add(Operations.concatenate(Automata.makeString(plain), Automata.makeAnyString()));
        // A stem may end before the prefix does, and in letters of its own: "flying" is "fli", and "dying" is "die".
        int ownLetters = settings.language().equals("English") ? 1 : 2;
        for (int end = 1; settings.stem() && end < plain.length(); end++) {
            Automaton ending = Operations.union(
                    Operations.repeat(Automata.makeAnyChar(), 0, ownLetters), Automata.makeString("ie"));
            terms.add(Operations.concatenate(Automata.makeString(plain.substring(0, end)), ending));
        }
        return new Variants(
                whole(terms.build()),
                rows -> IntStream.range(0, rows.words.size())
                        .filter(number -> rows.words.get(number).plain().startsWith(plain)));
    }

    private static Automaton whole(Stream<Automaton> parts) {
        List<Automaton> all = parts.toList();
        return Operations.determinize(all.size() == 1 ? all.get(0) : Operations.union(all), Integer.MAX_VALUE);
    }
}

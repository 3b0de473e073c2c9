package io.squire.be.text;

import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.lucene.util.automaton.Automata;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.LevenshteinAutomata;
import org.apache.lucene.util.automaton.Operations;

/**
 * The words that one word of a query also stands for.
 *
 * @param terms accepts every term under which an index may hold one of them
 */
public record Variants(Automaton terms, Predicate<Documents.Word> test) {
    /** An index holds only stems, so typos are counted against those: from the word's own stem, or from the word. */
    static Variants ofTypos(String plain, String term, int edits, int fixedLetters) {
        Automaton near = whole(Stream.of(plain, term).distinct().map(word -> {
            int fixed = word.offsetByCodePoints(0, Math.min(fixedLetters, word.codePointCount(0, word.length())));
            return new LevenshteinAutomata(word.substring(fixed), false).toAutomaton(edits, word.substring(0, fixed));
        }));
        return new Variants(near, word -> Operations.run(near, word.term()));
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
        return new Variants(whole(terms.build()), word -> word.plain().startsWith(plain));
    }

    private static Automaton whole(Stream<Automaton> parts) {
        return Operations.determinize(Operations.union(parts.toList()), Integer.MAX_VALUE);
    }
}

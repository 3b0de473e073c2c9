package io.squire.be.text;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.lucene.util.automaton.Automata;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.CompiledAutomaton;
import org.apache.lucene.util.automaton.Operations;

/**
 * The words that one word of a query also stands for.
 *
 * @param terms accepts every term under which an index may hold one of them
 * @param prefix what they begin with, before they are stemmed; without it, they are just those terms
 * @param isMeant tells which of the accepted terms count, where the automaton accepts too many
 */
public record Variants(CompiledAutomaton terms, Optional<String> prefix, Predicate<String> isMeant) {
    /** An index holds only stems, so typos are counted against those: from the word's own stem, or from the word. */
    static Variants ofTypos(String plain, String term, int edits, int fixedLetters) {
        List<Typos> near = Stream.of(plain, term)
                .distinct()
                .map(word -> Typos.of(word, edits, fixedLetters))
                .toList();
        return new Variants(
                compile(union(near.stream().map(Typos::candidates)), true),
                Optional.empty(),
                near.get(0).hasExactAutomaton()
                        ? any -> true
                        : found -> near.stream().anyMatch(typos -> typos.includes(found)));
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
        return new Variants(compile(union(terms.build()), false), Optional.of(plain), any -> true);
    }

    /** A variant that an index may lack never counts, so that a scan finds what the index does. */
    boolean includes(Documents.Word word) {
        if (!Analyzer.isIndexed(word.term())) {
            return false;
        }
        if (prefix.isPresent()) {
            return word.plain().startsWith(prefix.get());
        }
        byte[] term = word.term().getBytes(StandardCharsets.UTF_8);
        return terms.runAutomaton.run(term, 0, term.length) && isMeant.test(word.term());
    }

    static CompiledAutomaton compile(Automaton terms, boolean finite) {
        return new CompiledAutomaton(terms, finite, false, Integer.MAX_VALUE, false);
    }

    private static Automaton union(Stream<Automaton> parts) {
        List<Automaton> all = parts.toList();
        return all.size() == 1 ? all.get(0) : Operations.union(all);
    }
}

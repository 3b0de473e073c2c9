package io.squire.be.text;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.lucene.util.automaton.Automata;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.CompiledAutomaton;
import org.apache.lucene.util.automaton.Operations;
import org.apache.lucene.util.automaton.UTF32ToUTF8;

/** The words that one word of a query also stands for: those that begin with it, or that differ from it by typos. */
public final class Variants {
    private final CompiledAutomaton candidates;
    private final Optional<String> prefix;

    /** The first is around the word as written, and a second around its stem. Empty for a prefix. */
    private final List<Typos> near;

    private Variants(Stream<Automaton> candidates, Optional<String> prefix, List<Typos> near) {
        Automaton bytes = new UTF32ToUTF8().convert(Operations.union(candidates.toList()));
        this.candidates = new CompiledAutomaton(
                prefix.isPresent() ? bytes : LuceneFields.withAnyFurtherParts(bytes),
                false,
                false,
                Integer.MAX_VALUE,
                true);
        this.prefix = prefix;
        this.near = near;
    }

    /** Typos are counted against the words as written. They are also counted against stems, as LanceDB counts them. */
    static Variants ofTypos(String plain, String term, int edits, int fixedLetters) {
        List<Typos> near = Stream.of(plain, term)
                .distinct()
                .map(word -> Typos.of(word, edits, fixedLetters))
                .toList();
        return new Variants(near.stream().map(Typos::candidates), Optional.empty(), near);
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
        return new Variants(terms.build(), Optional.of(plain), List.of());
    }

    /** Accepts the bytes of every term and written word that may count, and some more. */
    public CompiledAutomaton candidates() {
        return candidates;
    }

    /** What the words begin with, before they are stemmed. */
    public Optional<String> prefix() {
        return prefix;
    }

    /** Of the candidates, whether a word with this term counts. For a prefix, whether it may. */
    public boolean admitsTerm(String term) {
        return prefix.isPresent() || near.stream().anyMatch(typos -> typos.includes(term));
    }

    /** Whether a word counts by the way it is written. */
    boolean admitsWritten(String plain) {
        return prefix.isPresent() ? plain.startsWith(prefix.get()) : near.get(0).includes(plain);
    }

    /** A variant that an index may lack never counts, so that a scan finds what the index does. */
    boolean includes(Documents.Word word) {
        if (!Analyzer.isIndexed(word.term())) {
            return false;
        }
        return prefix.isPresent()
                ? admitsWritten(word.plain())
                : (isCandidate(word.term()) && admitsTerm(word.term()))
                        || (!word.plain().isEmpty() && isCandidate(word.plain()) && admitsWritten(word.plain()));
    }

    private boolean isCandidate(String word) {
        byte[] bytes = word.getBytes(StandardCharsets.UTF_8);
        return candidates.runAutomaton.run(bytes, 0, bytes.length);
    }
}

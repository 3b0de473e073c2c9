package io.squire.be.text;

import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.lucene.util.automaton.Automaton;

/** The distinct terms of some rows in order, so that an automaton need only be run on the prefixes that it may accept. Immutable. */
final class SortedTerms {
    private final String[] terms;

    /** How many chars each term shares with the one before it. */
    private final int[] shared;

    /** For each term, the next one that shares less with its predecessor. */
    private final int[] after;

    private final int longest;

    SortedTerms(Collection<String> distinct) {
        terms = distinct.stream().sorted().toArray(String[]::new);
        shared = new int[terms.length];
        for (int i = 1; i < terms.length; i++) {
            shared[i] = Strings.commonPrefix(terms[i - 1], terms[i]).length();
        }
        after = new int[terms.length];
        for (int i = terms.length - 1; i >= 0; i--) {
            int next = i + 1;
            while (next < terms.length && shared[next] >= shared[i]) {
                next = after[next];
            }
            after[i] = next;
        }
        longest = distinct.stream().mapToInt(String::length).max().orElse(0);
    }

    /** The automaton is a deterministic one over code points. */
    List<String> acceptedBy(Automaton automaton) {
        List<String> accepted = new ArrayList<>();
        // The state after so many chars of the current term.
        int[] states = new int[longest + 1];
        for (int i = 0; i < terms.length; ) {
            String term = terms[i];
            int depth = shared[i++];
            int state = states[depth];
            while (state >= 0 && depth < term.length()) {
                int letter = term.codePointAt(depth);
                state = automaton.step(state, letter);
                depth += Character.charCount(letter);
                states[depth] = state;
            }
            if (state >= 0 && automaton.isAccept(state)) {
                accepted.add(term);
            }
            while (state < 0 && i < terms.length && shared[i] >= depth) {
                i = after[i];
            }
        }
        return accepted;
    }
}

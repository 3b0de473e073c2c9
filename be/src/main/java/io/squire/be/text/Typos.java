package io.squire.be.text;

import java.util.stream.IntStream;
import org.apache.lucene.util.automaton.Automata;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.LevenshteinAutomata;
import org.apache.lucene.util.automaton.Operations;

/**
 * The terms that differ from a word by at most so many letters put in, left out or replaced.
 *
 * @param fixed the start of the word, which must be right
 * @param rest the remainder of the word
 */
record Typos(String fixed, String rest, int edits) {
    static Typos of(String word, int edits, int fixedLetters) {
        int end = word.offsetByCodePoints(0, Math.min(fixedLetters, word.codePointCount(0, word.length())));
        return new Typos(word.substring(0, end), word.substring(end), edits);
    }

    /** The states of an exact automaton multiply with each further edit, so beyond two it goes only by the length. */
    Automaton candidates() {
        if (hasExactAutomaton()) {
            return new LevenshteinAutomata(rest, false).toAutomaton(edits, fixed);
        }
        int letters = rest.codePointCount(0, rest.length());
        return Operations.concatenate(
                Automata.makeString(fixed),
                Operations.repeat(Automata.makeAnyChar(), Math.max(0, letters - edits), letters + edits));
    }

    boolean hasExactAutomaton() {
        return edits <= LevenshteinAutomata.MAXIMUM_SUPPORTED_DISTANCE;
    }

    boolean includes(String term) {
        if (!term.startsWith(fixed)) {
            return false;
        }
        int[] letters = rest.codePoints().toArray();
        // The edits between each start of the word and what has been read of the term.
        int[] costs = IntStream.rangeClosed(0, letters.length).toArray();
        int least = 0;
        for (int at = fixed.length(); at < term.length() && least <= edits; ) {
            int letter = term.codePointAt(at);
            at += Character.charCount(letter);
            int diagonal = costs[0]++;
            least = costs[0];
            for (int i = 1; i <= letters.length; i++) {
                int replaced = diagonal + (letters[i - 1] == letter ? 0 : 1);
                diagonal = costs[i];
                costs[i] = Math.min(replaced, Math.min(costs[i], costs[i - 1]) + 1);
                least = Math.min(least, costs[i]);
            }
        }
        return costs[letters.length] <= edits;
    }
}

package io.squire.be.text;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** What a row must hold to be a hit of a text search. */
public final class TextQuery {
    private final Mode mode;
    private final int slop;
    private final List<Word> words;
    private final List<String> terms;
    private final int[] termOfWord;

    public enum Mode {
        ANY,
        ALL,
        PHRASE
    }

    /**
     * One word of the query.
     *
     * @param lookup the words under any of which an index may have it
     */
    public record Word(String typed, String term, String lookup, int position, Analyzer.Presence presence) {
        /** Whether the index has it, and under one term. */
        public boolean isPlain() {
            return isIndexed() && lookup.equals(typed);
        }

        public boolean isIndexed() {
            return presence == Analyzer.Presence.INDEXED;
        }
    }

    /** Is shown each row that holds a term. */
    public interface Visitor {
        /**
         * Is given one row.
         *
         * @param counts how often it holds each of {@link #terms}; valid during the call
         */
        void visit(int row, int[] counts, int length, boolean matches);
    }

    /** @param slop for a phrase, how many further words may stand between two of its own */
    public TextQuery(String text, Mode mode, int slop, Analyzer analyzer) {
        this.mode = mode;
        this.slop = slop;
        List<Word> all = new ArrayList<>();
        Words.of(
                text,
                analyzer.settings(),
                (word, position) -> analyzer.term(word)
                        .ifPresent(term -> all.add(
                                new Word(word, term, analyzer.lookup(word), position, analyzer.presence(word)))));
        // Beside other words, one that the index may have dropped as a stop word is taken for one.
        List<Word> telling = all.stream()
                .filter(word -> word.presence() != Analyzer.Presence.COMMON)
                .toList();
        this.words = mode == Mode.ANY && !telling.isEmpty() ? telling : all;
        this.terms = words.stream().map(Word::term).distinct().toList();
        Map<String, Integer> places = new HashMap<>();
        terms.forEach(term -> places.put(term, places.size()));
        this.termOfWord = words.stream()
                .mapToInt(word -> requireNonNull(places.get(word.term())))
                .toArray();
    }

    public Mode mode() {
        return mode;
    }

    public int slop() {
        return slop;
    }

    public List<Word> words() {
        return words;
    }

    /** Distinct. */
    public List<String> terms() {
        return terms;
    }

    /** Whether every row that matches can be found by the indexed words. */
    public boolean isServedByIndex() {
        return mode == Mode.ANY
                ? words.stream().allMatch(Word::isIndexed)
                : words.stream().anyMatch(Word::isIndexed);
    }

    public void visit(Documents rows, Visitor visitor) {
        int[] numbers = terms.stream().mapToInt(rows::number).toArray();
        // By a term's number in the rows: one more than its place in the query.
        int[] places = new int[1 + IntStream.of(numbers).max().orElse(Documents.NO_TERM)];
        if (places.length == 0) {
            return;
        }
        for (int i = 0; i < numbers.length; i++) {
            if (numbers[i] != Documents.NO_TERM) {
                places[numbers[i]] = i + 1;
            }
        }
        int[] counts = new int[numbers.length];
        for (int row = 0; row < rows.size(); row++) {
            int distinct = 0;
            for (int at = rows.starts[row]; at < rows.starts[row + 1]; at++) {
                int place = rows.tokens[at] < places.length ? places[rows.tokens[at]] : 0;
                if (place > 0 && counts[place - 1]++ == 0) {
                    distinct++;
                }
            }
            if (distinct > 0) {
                boolean matches = mode == Mode.ANY
                        || (distinct == counts.length && (mode == Mode.ALL || hasPhrase(rows, row, numbers)));
                visitor.visit(row, counts, rows.starts[row + 1] - rows.starts[row], matches);
                Arrays.fill(counts, 0);
            }
        }
    }

    /** Follows, word by word, every place at which the phrase could have begun. */
    private boolean hasPhrase(Documents rows, int row, int[] numbers) {
        NavigableSet<Long> shifts = new TreeSet<>();
        for (int i = 0; i < words.size(); i++) {
            NavigableSet<Long> next = new TreeSet<>();
            for (int at = rows.starts[row]; at < rows.starts[row + 1]; at++) {
                if (rows.tokens[at] == numbers[termOfWord[i]]) {
                    long shift = (long) rows.positions[at] - words.get(i).position();
                    Long earlier = shifts.floor(shift);
                    if (i == 0 || (earlier != null && shift - earlier <= slop)) {
                        next.add(shift);
                    }
                }
            }
            if (next.isEmpty()) {
                return false;
            }
            shifts = next;
        }
        return true;
    }
}

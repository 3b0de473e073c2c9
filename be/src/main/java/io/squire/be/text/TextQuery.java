package io.squire.be.text;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import io.squire.be.error.BackendException;
import io.squire.thrift.TTextMatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * What a row must hold to be a hit of a text search. Each distinct term has a slot, in which its occurrences are counted. A
 * term with variants counts them all there, and itself in a further slot, so that the very word ranks first.
 */
public final class TextQuery {
    /** Each costs an automaton, and a walk through every vocabulary. */
    private static final int MAX_VARIED_WORDS = 32;

    private static final int MAX_VARIED_CHARS = 64;

    private final Analyzer analyzer;
    private final Mode mode;
    private final int slop;
    private final List<Word> words;
    private final List<Slot> slots = new ArrayList<>();
    private final Map<String, Integer> slotOfTerm = new HashMap<>();

    public enum Mode {
        ANY,
        ALL,
        PHRASE
    }

    /**
     * One word of the query.
     *
     * @param lookup what Lance 7 must be asked for, to look its term up
     */
    public record Word(String typed, String term, String lookup, int position, Analyzer.Presence presence) {
        /** Whether an earlier Lance gave it another term, under which the word itself is looked up. */
        public boolean hasEarlierTerm() {
            return !lookup.equals(typed);
        }

        public boolean isIndexed() {
            return presence == Analyzer.Presence.INDEXED;
        }
    }

    public record Slot(Word word, Optional<Variants> variants) {}

    /** Is shown each row that holds a term. */
    public interface Visitor {
        /**
         * Is given one row.
         *
         * @param counts by slot; valid during the call
         */
        void visit(int row, int[] counts, int length, boolean matches);
    }

    public TextQuery(TTextMatch asked, Analyzer analyzer) {
        this.analyzer = analyzer;
        this.mode = asked.isSetPhrase_slop() ? Mode.PHRASE : asked.isAll_words() ? Mode.ALL : Mode.ANY;
        this.slop = asked.getPhrase_slop();
        this.words = words(asked);
        Optional<Word> prefix = Streams.findLast(words.stream()).filter(last -> asked.isPrefix());
        if (asked.getEdits() != 0 && words.size() > MAX_VARIED_WORDS) {
            throw BackendException.invalid(
                    "A search with typos takes at most " + MAX_VARIED_WORDS + " words; shorten the query");
        }
        for (Word word : words) {
            if (slotOfTerm.putIfAbsent(word.term(), slots.size()) == null) {
                slots.add(new Slot(word, variants(word, prefix.equals(Optional.of(word)), asked)));
            }
        }
        List.copyOf(slots).stream()
                .filter(slot -> slot.variants().isPresent())
                .forEach(slot -> slots.add(new Slot(slot.word(), Optional.empty())));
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

    public List<Slot> slots() {
        return slots;
    }

    /** Those of the distinct terms. */
    public List<Slot> termSlots() {
        return slots.subList(0, slotOfTerm.size());
    }

    public boolean hasVariants() {
        return slots.size() > slotOfTerm.size();
    }

    /** Whether every row that matches can be found by the indexed words. */
    public boolean isServedByIndex() {
        return mode == Mode.ANY
                ? words.stream().allMatch(Word::isIndexed)
                : words.stream().anyMatch(Word::isIndexed);
    }

    public void visit(Documents rows, Visitor visitor) {
        int[][] slotsOfWord = new int[rows.words.size()][];
        boolean occurs = false;
        for (int slot = 0; slot < slots.size(); slot++) {
            for (int word : numbers(slots.get(slot), rows)) {
                int[] own = {slot};
                slotsOfWord[word] = slotsOfWord[word] == null ? own : Ints.concat(slotsOfWord[word], own);
                occurs = true;
            }
        }
        int[] counts = new int[slots.size()];
        for (int row = 0; occurs && row < rows.size(); row++) {
            if (count(rows, row, slotsOfWord, counts)) {
                int own = row;
                boolean matches = holdsWords(counts)
                        && inOrder(slot ->
                                rows.positions(own, slots.get(slot).word().term()));
                visitor.visit(row, counts, rows.starts[row + 1] - rows.starts[row], matches);
                Arrays.fill(counts, 0);
            }
        }
    }

    /** Whether a row with these counts by slot holds enough of the words. */
    boolean holdsWords(int[] counts) {
        int held = 0;
        for (int slot = 0; slot < slotOfTerm.size(); slot++) {
            held += Integer.signum(counts[slot]);
        }
        return held >= (mode == Mode.ANY ? 1 : slotOfTerm.size());
    }

    /**
     * Whether the words stand as the query asks. It follows, word by word, every place at which a phrase could have begun.
     *
     * @param positions of a slot's term in the row, ascending
     */
    boolean inOrder(IntFunction<int[]> positions) {
        int[] shifts = {};
        for (int i = 0; mode == Mode.PHRASE && i < words.size(); i++) {
            int[] own =
                    positions.apply(requireNonNull(slotOfTerm.get(words.get(i).term())));
            int[] next = new int[own.length];
            int kept = 0;
            int earlier = -1;
            for (int position : own) {
                int shift = position - words.get(i).position();
                while (earlier + 1 < shifts.length && shifts[earlier + 1] <= shift) {
                    earlier++;
                }
                if (i == 0 || (earlier >= 0 && (long) shift - shifts[earlier] <= slop)) {
                    next[kept++] = shift;
                }
            }
            if (kept == 0) {
                return false;
            }
            shifts = Arrays.copyOf(next, kept);
        }
        return true;
    }

    /** Returns whether the row holds any of the terms. */
    private static boolean count(Documents rows, int row, int[][] slotsOfWord, int[] counts) {
        boolean any = false;
        for (int at = rows.starts[row]; at < rows.starts[row + 1]; at++) {
            int[] own = slotsOfWord[rows.tokens[at]];
            if (own != null) {
                any = true;
                for (int slot : own) {
                    counts[slot]++;
                }
            }
        }
        return any;
    }

    private List<Word> words(TTextMatch asked) {
        List<Map.Entry<String, Integer>> typed = new ArrayList<>();
        Words.of(
                asked.getWords(),
                analyzer.settings(),
                Cjk.Pieces.OF_A_QUERY,
                (word, position) -> typed.add(Map.entry(word, position)));
        List<Word> all = new ArrayList<>();
        for (int i = 0; i < typed.size(); i++) {
            String word = typed.get(i).getKey();
            int position = typed.get(i).getValue();
            Optional<String> term = analyzer.term(word);
            if (asked.isPrefix() && i == typed.size() - 1 && term.isEmpty()) {
                // A stop word is the beginning of other words too. No term is empty.
                all.add(new Word(word, "", word, position, Analyzer.Presence.INDEXED));
            } else {
                term.ifPresent(known -> all.add(word(word, known, position)));
            }
        }
        return all;
    }

    private Word word(String typed, String term, int position) {
        if (!Analyzer.isIndexed(term)) {
            return new Word(typed, term, typed, position, Analyzer.Presence.LONG);
        }
        Optional<String> lookup = analyzer.reaches(typed, term) ? Optional.of(typed) : analyzer.spelling(term);
        return new Word(
                typed,
                term,
                lookup.orElse(typed),
                position,
                lookup.isPresent() ? Analyzer.Presence.INDEXED : Analyzer.Presence.UNREACHABLE);
    }

    private Optional<Variants> variants(Word word, boolean isPrefix, TTextMatch asked) {
        String plain = analyzer.plain(word.typed());
        if (mode == Mode.PHRASE
                || plain.length() > MAX_VARIED_CHARS
                || (analyzer.settings().cutsAtSpaces() && Cjk.occursIn(plain))) {
            return Optional.empty();
        }
        int edits = asked.getEdits() >= 0 ? asked.getEdits() : Math.min(2, plain.length() / 3);
        return isPrefix
                ? Optional.of(Variants.ofPrefix(plain, analyzer.settings()))
                : edits == 0
                        ? Optional.empty()
                        : Optional.of(Variants.ofTypos(plain, word.term(), edits, asked.getFixed_letters()));
    }

    private static List<Integer> numbers(Slot slot, Documents rows) {
        String term = slot.word().term();
        return slot.variants()
                .map(variants -> IntStream.range(0, rows.words.size())
                        .filter(number ->
                                rows.words.get(number).term().equals(term) || variants.includes(rows.words.get(number)))
                        .boxed()
                        .toList())
                .orElseGet(() -> rows.numbers(term));
    }
}

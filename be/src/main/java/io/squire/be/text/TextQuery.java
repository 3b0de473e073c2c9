package io.squire.be.text;

import com.google.common.collect.Streams;
import io.squire.be.error.BackendException;
import io.squire.thrift.TTextMatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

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
        List<Collection<Integer>> wordsOfSlot =
                slots.stream().map(slot -> numbers(slot, rows)).toList();
        int total = wordsOfSlot.stream()
                .mapToInt(numbers -> occurrences(numbers, rows))
                .sum();
        // For each row, a chain of the slots of its tokens. Links count from one.
        int[] lastLink = new int[total == 0 ? 0 : rows.size()];
        int[] earlierLink = new int[total + 1];
        int[] slotOfLink = new int[total + 1];
        for (int slot = 0, link = 1; slot < slots.size(); slot++) {
            for (int word : wordsOfSlot.get(slot)) {
                for (int at = rows.postingStarts[word]; at < rows.postingStarts[word + 1]; at++, link++) {
                    earlierLink[link] = lastLink[rows.postings[at]];
                    slotOfLink[link] = slot;
                    lastLink[rows.postings[at]] = link;
                }
            }
        }
        int terms = slotOfTerm.size();
        int[] counts = new int[slots.size()];
        for (int row = 0; row < lastLink.length; row++) {
            int distinct = 0;
            for (int link = lastLink[row]; link != 0; link = earlierLink[link]) {
                distinct += counts[slotOfLink[link]]++ == 0 && slotOfLink[link] < terms ? 1 : 0;
            }
            if (distinct > 0) {
                boolean matches = mode == Mode.ANY || (distinct == terms && (mode == Mode.ALL || hasPhrase(rows, row)));
                visitor.visit(row, counts, rows.starts[row + 1] - rows.starts[row], matches);
                Arrays.fill(counts, 0);
            }
        }
    }

    /** About what a visit costs. */
    public long work(Documents rows) {
        return rows.size() / 16
                + slots.stream()
                        .mapToLong(slot -> occurrences(rows.numbers(slot.word().term()), rows)
                                + (slot.variants().isPresent() ? rows.words.size() / 16 : 0))
                        .sum();
    }

    private static int occurrences(Collection<Integer> words, Documents rows) {
        int count = 0;
        for (int word : words) {
            count += rows.postingStarts[word + 1] - rows.postingStarts[word];
        }
        return count;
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
        if (plain.length() > MAX_VARIED_CHARS || (analyzer.settings().cutsAtSpaces() && Cjk.occursIn(plain))) {
            return Optional.empty();
        }
        int edits = asked.getEdits() >= 0 ? asked.getEdits() : Math.min(2, plain.length() / 3);
        return isPrefix
                ? Optional.of(Variants.ofPrefix(plain, analyzer.settings()))
                : edits == 0
                        ? Optional.empty()
                        : Optional.of(Variants.ofTypos(plain, word.term(), edits, asked.getFixed_letters()));
    }

    /** A variant that an index may lack never counts, so that a scan finds what the index does. */
    private Collection<Integer> numbers(Slot slot, Documents rows) {
        List<Integer> own = rows.numbers(slot.word().term());
        if (slot.variants().isEmpty()) {
            return own;
        }
        Set<Integer> all = new HashSet<>(own);
        slot.variants()
                .get()
                .wordsIn()
                .apply(rows)
                .filter(number -> Analyzer.isIndexed(rows.words.get(number).term()))
                .forEach(all::add);
        return all;
    }

    /** Follows, word by word, every place at which the phrase could have begun. */
    private boolean hasPhrase(Documents rows, int row) {
        NavigableSet<Long> shifts = new TreeSet<>();
        for (int i = 0; i < words.size(); i++) {
            List<Integer> numbers = rows.numbers(words.get(i).term());
            NavigableSet<Long> next = new TreeSet<>();
            for (int at = rows.starts[row]; at < rows.starts[row + 1]; at++) {
                if (numbers.contains(rows.tokens[at])) {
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

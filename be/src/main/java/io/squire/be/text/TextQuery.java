package io.squire.be.text;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.primitives.Ints;
import io.squire.be.error.BackendException;
import io.squire.thrift.TTextMatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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
    private final List<Typed> typed;
    private final boolean cutAlike;
    private final List<Word> words;
    private final List<Slot> slots = new ArrayList<>();
    private final Map<String, Integer> slotOfTerm = new HashMap<>();

    /** The words by Unicode's boundaries, and by Lance's if those differ. A row must satisfy one of the lists. */
    private final List<List<Word>> readings;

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

    /**
     * Where the occurrences of one word are counted.
     *
     * @param terms the word's own, and its aliases
     */
    public record Slot(Word word, Set<String> terms, Optional<Variants> variants) {
        boolean counts(Documents.Word found) {
            return terms.contains(found.term())
                    || terms.contains(found.alias())
                    || (variants.isPresent() && variants.get().includes(found));
        }
    }

    /** A word of a text that counts for a term of the query. */
    record Occurrence(int start, int end, int position, String term) {}

    private record Typed(Word word, String alias, Words.Cut cut) {}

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
        this.typed = typed(asked);
        this.words = typed.stream().map(Typed::word).toList();
        this.readings = Stream.of(Words.Cut.LANCE, Words.Cut.UNICODE)
                .map(other -> typed.stream()
                        .filter(word -> word.cut() != other)
                        .map(Typed::word)
                        .toList())
                .limit(asked.isPrefix() ? 1 : 2)
                .filter(reading -> !reading.isEmpty())
                .distinct()
                .toList();
        this.cutAlike = typed.stream().allMatch(word -> word.cut() == Words.Cut.BOTH)
                && !(analyzer.settings().findsWords() && Scripts.hasUnspaced(asked.getWords()));
        if (asked.getEdits() != 0 && readings.stream().anyMatch(reading -> reading.size() > MAX_VARIED_WORDS)) {
            throw BackendException.invalid(
                    "A search with typos takes at most " + MAX_VARIED_WORDS + " words; shorten the query");
        }
        SetMultimap<String, String> terms = LinkedHashMultimap.create();
        typed.forEach(
                word -> terms.putAll(word.word().term(), List.of(word.word().term(), word.alias())));
        for (Typed word : typed) {
            String term = word.word().term();
            if (slotOfTerm.putIfAbsent(term, slots.size()) == null) {
                boolean isPrefix = asked.isPrefix() && word.equals(Iterables.getLast(typed));
                slots.add(new Slot(word.word(), ImmutableSet.copyOf(terms.get(term)), variants(word, isPrefix, asked)));
            }
        }
        List.copyOf(slots).stream()
                .filter(slot -> slot.variants().isPresent())
                .forEach(slot -> slots.add(new Slot(slot.word(), slot.terms(), Optional.empty())));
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

    /** Whether its words and their positions are just those that Lance would make of it. */
    public boolean isCutAlike() {
        return cutAlike;
    }

    /** Whether a row must hold a word for each of the {@link #termSlots}. */
    public boolean needsEveryTerm() {
        return mode != Mode.ANY && cutAlike;
    }

    /** Whether every row that matches can be found by the indexed words, or else holds one of the {@link IrregularWords}. */
    public boolean isServedByIndex() {
        return (words.isEmpty() || words.stream().anyMatch(Word::isIndexed))
                && (needsEveryTerm()
                        || typed.stream()
                                .allMatch(word -> word.word().isIndexed()
                                        || (word.cut() != Words.Cut.BOTH && !Analyzer.isIndexed(word.alias()))));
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
                        && inOrder(slot -> rows.positions(
                                own, word -> slotsOfWord[word] != null && Ints.contains(slotsOfWord[word], slot)));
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
        if (mode == Mode.ANY || readings.size() == 1) {
            return held >= (mode == Mode.ANY ? 1 : slotOfTerm.size());
        }
        return readings.stream().anyMatch(reading -> reading.stream().allMatch(word -> counts[slot(word)] > 0));
    }

    /**
     * Whether the words stand as the query asks.
     *
     * @param positions of a slot's words in the row, ascending
     */
    boolean inOrder(IntFunction<int[]> positions) {
        return mode != Mode.PHRASE
                || readings.stream()
                        .anyMatch(reading -> new Phrase(reading, slop).occurs(word -> positions.apply(slot(word))));
    }

    /** In the order of the text. The words of a phrase count only where they stand in it. */
    List<Occurrence> occurrences(String text) {
        List<Occurrence> found = new ArrayList<>();
        Map<Map.Entry<String, Words.Cut>, List<Slot>> known = new HashMap<>();
        analyzer.cut(text, Words.Pieces.OF_A_ROW, (written, start, position, cut) -> {
            for (Slot slot : known.computeIfAbsent(Map.entry(written, cut), first -> slotsOf(written, cut))) {
                found.add(new Occurrence(
                        start, start + written.length(), position, slot.word().term()));
            }
        });
        return mode == Mode.PHRASE ? inPhrases(found) : found;
    }

    private List<Slot> slotsOf(String written, Words.Cut cut) {
        return analyzer.word(written, cut)
                .map(word ->
                        termSlots().stream().filter(slot -> slot.counts(word)).toList())
                .orElse(List.of());
    }

    private List<Occurrence> inPhrases(List<Occurrence> found) {
        ListMultimap<String, Occurrence> byTerm = Multimaps.index(found, Occurrence::term);
        SetMultimap<String, Integer> kept = HashMultimap.create();
        for (List<Word> reading : readings) {
            new Phrase(reading, slop)
                    .members(
                            word -> byTerm.get(word.term()).stream()
                                    .mapToInt(Occurrence::position)
                                    .toArray(),
                            (word, position) -> kept.put(word.term(), position));
        }
        return found.stream()
                .filter(word -> kept.containsEntry(word.term(), word.position()))
                .toList();
    }

    private int slot(Word word) {
        return requireNonNull(slotOfTerm.get(word.term()));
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

    private List<Typed> typed(TTextMatch asked) {
        record Piece(String written, int position, Words.Cut cut) {}
        List<Piece> pieces = new ArrayList<>();
        analyzer.cut(asked.getWords(), Words.Pieces.OF_A_QUERY, (written, start, position, cut) -> {
            // LanceDB has no search by prefix, so none of its rows is lost.
            if (!asked.isPrefix() || cut != Words.Cut.LANCE) {
                pieces.add(new Piece(cut == Words.Cut.UNICODE ? Folding.composed(written) : written, position, cut));
            }
        });
        List<Typed> all = new ArrayList<>();
        for (Piece piece : pieces) {
            String written = piece.written();
            Optional<Documents.Word> known = analyzer.word(written, piece.cut());
            if (known.isPresent()) {
                all.add(new Typed(
                        word(written, known.get().term(), piece.position()),
                        known.get().alias(),
                        piece.cut()));
            } else if (asked.isPrefix() && piece.equals(Iterables.getLast(pieces))) {
                // A stop word is the beginning of other words too. No term is empty.
                all.add(new Typed(
                        new Word(written, "", written, piece.position(), Analyzer.Presence.INDEXED), "", piece.cut()));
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

    private Optional<Variants> variants(Typed one, boolean isPrefix, TTextMatch asked) {
        Word word = one.word();
        String plain = analyzer.plain(word.typed());
        if (mode == Mode.PHRASE
                || plain.length() > MAX_VARIED_CHARS
                || (analyzer.settings().findsWords()
                        && one.cut() != Words.Cut.LANCE
                        && Scripts.CJK.containsSome(plain))) {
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
        Stream<Integer> all = slot.variants().isEmpty()
                ? slot.terms().stream()
                        .flatMap(term -> rows.numbers(term).stream())
                        .distinct()
                : IntStream.range(0, rows.words.size())
                        .filter(number -> slot.counts(rows.words.get(number)))
                        .boxed();
        return all.toList();
    }
}

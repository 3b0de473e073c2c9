package io.squire.be.text;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.ImmutableLongArray;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Some rows' texts as words, row by row. Immutable. */
public final class Documents {
    private static final int NO_TERM = -1;
    private static final int WORD_BYTES = 192;

    /** So many positions lie between the texts of a list, which keeps a phrase within one. */
    private static final int GAP = 1 << 10;

    private final ImmutableListMultimap<String, Integer> byTerm;

    private final long[] addresses;

    /** By their numbers. */
    final List<Word> words;

    /** Where each row's tokens start, and where the last one's end. */
    final int[] starts;

    /** The numbers of their words. */
    final int[] tokens;

    final int[] positions;

    /**
     * One way in which a word is written.
     *
     * @param plain the word without its case and accents, but with its ending
     * @param term what Lance makes of the word
     * @param alias what Lance makes of the plain word, which is usually the same
     */
    record Word(String plain, String term, String alias, Words.Cut cut) {
        boolean hasAlias() {
            return !alias.equals(term);
        }

        /** Whether an index that covers its row has all that a search needs to find it. */
        boolean isRegular() {
            return cut == Words.Cut.BOTH && !hasAlias();
        }
    }

    private Documents(Builder built) {

        words = List.copyOf(built.words);
        ImmutableListMultimap.Builder<String, Integer> numbers = ImmutableListMultimap.builder();
        for (int number = 0; number < words.size(); number++) {
            Word word = words.get(number);
            numbers.put(word.term(), number);
            if (word.hasAlias()) {
                numbers.put(word.alias(), number);
            }
        }
        byTerm = numbers.build();

        addresses = built.addresses.build().toArray();
        starts = built.starts.build().toArray();
        tokens = built.tokens.build().toArray();
        positions = built.positions.build().toArray();
    }

    public int size() {
        return addresses.length;
    }

    public long address(int row) {
        return addresses[row];
    }

    /** About how much memory it holds. */
    public long bytes() {
        return (long) WORD_BYTES * words.size()
                + 2L * Integer.BYTES * tokens.length
                + (long) (Long.BYTES + Integer.BYTES) * addresses.length;
    }

    /** Of the words that have it as their term or alias. */
    List<Integer> numbers(String term) {
        return byTerm.get(term);
    }

    /** Whether any word of a row passes a test. */
    boolean holds(int row, Predicate<Word> test) {
        return IntStream.range(starts[row], starts[row + 1]).anyMatch(at -> test.test(words.get(tokens[at])));
    }

    /** Of the words whose numbers are wanted. */
    int[] positions(int row, IntPredicate wanted) {
        return IntStream.range(starts[row], starts[row + 1])
                .filter(at -> wanted.test(tokens[at]))
                .map(at -> positions[at])
                .toArray();
    }

    /** Collects rows. A row without a term can match nothing, and is left out. */
    public static final class Builder {
        private final Analyzer analyzer;
        private final Map<Words.Cut, Map<String, Integer>> numbers = new EnumMap<>(Words.Cut.class);
        private final List<Word> words = new ArrayList<>();
        private final ImmutableLongArray.Builder addresses = ImmutableLongArray.builder();
        private final ImmutableIntArray.Builder starts =
                ImmutableIntArray.builder().add(0);
        private final ImmutableIntArray.Builder tokens = ImmutableIntArray.builder();
        private final ImmutableIntArray.Builder positions = ImmutableIntArray.builder();
        private int count;
        private int lastPosition;

        public Builder(Analyzer analyzer) {
            this.analyzer = analyzer;
        }

        /** Takes a row's one text, or those of its list. */
        public void add(long address, List<String> texts) {
            int before = count;
            lastPosition = -GAP;
            for (String text : texts) {
                int first = lastPosition + GAP;
                analyzer.cut(text, Words.Pieces.OF_A_ROW, (word, start, position, cut) -> {
                    int number = number(word, cut);
                    if (number != NO_TERM) {
                        lastPosition = first + position;
                        tokens.add(number);
                        positions.add(lastPosition);
                        count++;
                    }
                });
            }
            if (count > before) {
                addresses.add(address);
                starts.add(count);
            }
        }

        public int tokenCount() {
            return count;
        }

        public Documents build() {
            return new Documents(this);
        }

        private int number(String written, Words.Cut cut) {
            Map<String, Integer> known = numbers.computeIfAbsent(cut, first -> new HashMap<>());
            Integer number = known.get(written);
            if (number == null) {
                Optional<Word> word = analyzer.word(written, cut);
                number = word.isPresent() ? words.size() : NO_TERM;
                word.ifPresent(words::add);
                known.put(written, number);
            }
            return number;
        }
    }
}

package io.squire.be.text;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.ImmutableLongArray;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    /** @param plain the word without its case and accents, but with its ending */
    record Word(String plain, String term) {}

    private Documents(Builder built) {

        words = List.copyOf(built.words);
        byTerm = Multimaps.index(
                IntStream.range(0, words.size()).iterator(),
                number -> words.get(number).term());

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

    List<Integer> numbers(String term) {
        return byTerm.get(term);
    }

    int[] positions(int row, String term) {
        List<Integer> wanted = numbers(term);
        return IntStream.range(starts[row], starts[row + 1])
                .filter(at -> wanted.contains(tokens[at]))
                .map(at -> positions[at])
                .toArray();
    }

    /** Collects rows. A row without a term can match nothing, and is left out. */
    public static final class Builder {
        private final Analyzer analyzer;
        private final Map<String, Integer> numbers = new HashMap<>();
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
                Words.of(text, analyzer.settings(), Cjk.Pieces.OF_A_ROW, (word, position) -> {
                    int number = numbers.computeIfAbsent(word, this::number);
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

        private int number(String word) {
            Optional<String> term = analyzer.term(word);
            term.ifPresent(known -> words.add(new Word(analyzer.plain(word), known)));
            return term.isPresent() ? words.size() - 1 : NO_TERM;
        }
    }
}

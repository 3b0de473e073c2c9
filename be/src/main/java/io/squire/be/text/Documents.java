package io.squire.be.text;

import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.ImmutableLongArray;
import java.util.HashMap;
import java.util.Map;

/** Some rows' texts as terms. Immutable. */
public final class Documents {
    static final int NO_TERM = -1;
    private static final int TERM_BYTES = 96;

    private final Map<String, Integer> terms;
    private final long[] addresses;

    /** Where each row's tokens start, and where the last one's end. */
    final int[] starts;

    final int[] tokens;
    final int[] positions;

    private Documents(Builder built) {
        terms = built.terms;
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
        return (long) TERM_BYTES * terms.size()
                + 2L * Integer.BYTES * tokens.length
                + (long) (Long.BYTES + Integer.BYTES) * addresses.length;
    }

    int number(String term) {
        return terms.getOrDefault(term, NO_TERM);
    }

    /** Collects rows. A row without a term can match nothing, and is left out. */
    public static final class Builder {
        private final Analyzer analyzer;
        private final Map<String, Integer> byWord = new HashMap<>();
        private final Map<String, Integer> terms = new HashMap<>();
        private final ImmutableLongArray.Builder addresses = ImmutableLongArray.builder();
        private final ImmutableIntArray.Builder starts =
                ImmutableIntArray.builder().add(0);
        private final ImmutableIntArray.Builder tokens = ImmutableIntArray.builder();
        private final ImmutableIntArray.Builder positions = ImmutableIntArray.builder();
        private int count;

        public Builder(Analyzer analyzer) {
            this.analyzer = analyzer;
        }

        public void add(long address, String text) {
            int before = count;
            Words.of(text, analyzer.settings(), (word, position) -> {
                int term = byWord.computeIfAbsent(word, this::number);
                if (term != NO_TERM) {
                    tokens.add(term);
                    positions.add(position);
                    count++;
                }
            });
            if (count > before) {
                addresses.add(address);
                starts.add(count);
            }
        }

        public Documents build() {
            return new Documents(this);
        }

        private int number(String word) {
            return analyzer.term(word)
                    .map(term -> terms.computeIfAbsent(term, first -> terms.size()))
                    .orElse(NO_TERM);
        }
    }
}

package io.squire.be.text;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.ImmutableLongArray;
import io.squire.be.manifest.RowAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.lucene.util.automaton.Automaton;

/** Some rows' texts as words. Immutable. */
public final class Documents {
    private static final int NO_TERM = -1;
    private static final int WORD_BYTES = 192;

    /** So many positions lie between the texts of a list, which keeps a phrase within one. */
    private static final int GAP = 1 << 10;

    private final ImmutableListMultimap<String, Integer> byTerm;
    private final Supplier<SortedTerms> sortedTerms;
    private final long[] addresses;
    private final long fragment;

    /** By their numbers. */
    final List<Word> words;

    /** Where each row's tokens start, and where the last one's end. */
    final int[] starts;

    /** The numbers of their words. */
    final int[] tokens;

    final int[] positions;

    /** Word by word, the row of each of its tokens. */
    final int[] postings;

    /** Where each word's postings start, and where the last one's end. */
    final int[] postingStarts;

    /** @param plain the word without its case and accents, but with its ending */
    record Word(String plain, String term) {}

    private Documents(Documents rows, int fragmentId) {
        fragment = RowAddress.of(fragmentId, 0);
        byTerm = rows.byTerm;
        sortedTerms = rows.sortedTerms;
        addresses = rows.addresses;
        words = rows.words;
        starts = rows.starts;
        tokens = rows.tokens;
        positions = rows.positions;
        postings = rows.postings;
        postingStarts = rows.postingStarts;
    }

    private Documents(Builder built) {
        fragment = 0;
        words = List.copyOf(built.words);
        byTerm = Multimaps.index(
                IntStream.range(0, words.size()).iterator(),
                number -> words.get(number).term());
        sortedTerms = Suppliers.memoize(() -> new SortedTerms(byTerm.keySet()));
        addresses = built.addresses.build().toArray();
        starts = built.starts.build().toArray();
        tokens = built.tokens.build().toArray();
        positions = built.positions.build().toArray();
        postingStarts = new int[words.size() + 1];
        for (int word : tokens) {
            postingStarts[word + 1]++;
        }
        for (int word = 0; word < words.size(); word++) {
            postingStarts[word + 1] += postingStarts[word];
        }
        postings = new int[tokens.length];
        int[] next = postingStarts.clone();
        for (int row = 0; row < addresses.length; row++) {
            for (int at = starts[row]; at < starts[row + 1]; at++) {
                postings[next[tokens[at]]++] = row;
            }
        }
    }

    public int size() {
        return addresses.length;
    }

    public long address(int row) {
        return fragment | addresses[row];
    }

    /** The same rows, whose addresses were their places in a fragment, in that fragment. */
    public Documents in(int fragmentId) {
        return new Documents(this, fragmentId);
    }

    /** About how much memory it holds. */
    public long bytes() {
        return (long) WORD_BYTES * words.size()
                + 3L * Integer.BYTES * tokens.length
                + (long) (Long.BYTES + Integer.BYTES) * addresses.length;
    }

    List<Integer> numbers(String term) {
        return byTerm.get(term);
    }

    /** The numbers of the words whose terms an automaton accepts. */
    IntStream numbers(Automaton terms) {
        return sortedTerms.get().acceptedBy(terms).stream()
                .flatMap(term -> numbers(term).stream())
                .mapToInt(Integer::intValue);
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

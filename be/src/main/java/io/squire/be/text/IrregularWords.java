package io.squire.be.text;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import com.google.common.primitives.ImmutableLongArray;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Where some rows have words that a search should find and that an index of Lance's lacks: words with an alias, and
 * words that Lance cuts otherwise than Unicode. Most English text has none. Immutable.
 */
public final class IrregularWords {
    private static final int TOKENS_AT_ONCE = 1 << 18;

    /** Has one document for each of the addresses. Empty if there is none. */
    private final Optional<LuceneSegment> segment;

    private final ImmutableLongArray addresses;
    private final long[] cutOtherwise;
    private final long bytes;

    private IrregularWords(Builder built, Map<String, byte[]> files) throws IOException {
        this.addresses = built.addresses.build();
        this.cutOtherwise = built.cutOtherwise.build().toArray();
        this.segment = addresses.isEmpty()
                ? Optional.empty()
                : Optional.of(new LuceneSegment(new HashMap<>(Maps.transformValues(files, ByteBuffer::wrap))));
        this.bytes = files.values().stream().mapToLong(file -> file.length).sum()
                + (long) Long.BYTES * (addresses.length() + cutOtherwise.length);
    }

    public long bytes() {
        return bytes;
    }

    /** The addresses of the rows in which such a word counts for a query, ascending. */
    public long[] holders(TextQuery query) throws IOException {
        BitSet rows = segment.isPresent() ? new LuceneSearch(query, segment.get()).holders() : new BitSet();
        return rows.stream().mapToLong(addresses::get).toArray();
    }

    /** Whether a row's length and positions differ from those in the index. */
    public boolean isCutOtherwise(long address) {
        return Arrays.binarySearch(cutOtherwise, address) >= 0;
    }

    public boolean anyIsCutOtherwise() {
        return cutOtherwise.length > 0;
    }

    /** Takes rows by ascending addresses. Used by one thread. */
    public static final class Builder {
        private final Analyzer analyzer;
        private final ImmutableLongArray.Builder addresses = ImmutableLongArray.builder();
        private final ImmutableLongArray.Builder cutOtherwise = ImmutableLongArray.builder();
        private final LuceneWriter writer = new LuceneWriter();
        private Documents.Builder gathered;

        public Builder(Analyzer analyzer) throws IOException {
            this.analyzer = analyzer;
            this.gathered = new Documents.Builder(analyzer);
        }

        public void add(long address, List<String> texts) throws IOException {
            if (!texts.stream().allMatch(CharMatcher.ascii()::matchesAllOf)) {
                gathered.add(address, texts);
                if (gathered.tokenCount() >= TOKENS_AT_ONCE) {
                    flush();
                }
            }
        }

        public long heapBytes() {
            return writer.heapBytes();
        }

        public IrregularWords build() throws IOException {
            flush();
            return new IrregularWords(this, writer.rows() == 0 ? Map.of() : writer.finish());
        }

        private void flush() throws IOException {
            Documents some = gathered.build();
            gathered = new Documents.Builder(analyzer);
            int[] chosen = IntStream.range(0, some.size())
                    .filter(row -> some.holds(row, word -> !word.isRegular()))
                    .toArray();
            writer.addIrregular(some, chosen);
            for (int row : chosen) {
                addresses.add(some.address(row));
                if (some.holds(row, word -> word.cut() != Words.Cut.BOTH)) {
                    cutOtherwise.add(some.address(row));
                }
            }
        }
    }
}

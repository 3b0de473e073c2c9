package io.squire.be.filter;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.squire.be.exec.QueryContext;
import io.squire.be.lance.Batches;
import io.squire.be.manifest.RowAddress;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Some live rows of a version.
 *
 * @param offsets by fragment; one that is missing has all its rows in the mask
 */
public record RowMask(Map<Integer, BitSet> offsets, long size) {
    /** Collects rows of some fragments, in any order. */
    public static final class Builder {
        private final Map<Integer, BitSet> offsets = new HashMap<>();

        public Builder(Iterable<Integer> fragments) {
            fragments.forEach(id -> offsets.put(id, new BitSet()));
        }

        public void add(long address) {
            requireNonNull(offsets.get(RowAddress.fragment(address))).set(RowAddress.offset(address));
        }

        /** Adds the rows of a read, and closes that. */
        RowMask build(Batches read, QueryContext context) throws IOException {
            read.forEachAddress(context::check, address -> {
                add(address);
                return true;
            });
            return build();
        }

        public RowMask build() {
            return of(offsets);
        }
    }

    /** For a mask that lists every fragment. */
    static RowMask of(Map<Integer, BitSet> offsets) {
        return new RowMask(
                offsets,
                offsets.values().stream().mapToLong(BitSet::cardinality).sum());
    }

    /** Null for all of the fragment's rows. */
    public @Nullable BitSet in(int fragment) {
        return offsets.get(fragment);
    }

    public boolean contains(long address) {
        BitSet rows = in(RowAddress.fragment(address));
        return rows == null || rows.get(RowAddress.offset(address));
    }

    /** In ascending order, for a mask that lists every fragment. */
    public LongStream addresses() {
        return new TreeMap<>(offsets)
                .entrySet().stream()
                        .flatMapToLong(entry ->
                                entry.getValue().stream().mapToLong(row -> RowAddress.of(entry.getKey(), row)));
    }

    String digest() {
        Hasher hasher = Hashing.sha256().newHasher();
        new TreeMap<>(offsets)
                .forEach((id, rows) -> hasher.putInt(id).putInt(rows.length()).putBytes(rows.toByteArray()));
        return hasher.hash().toString();
    }
}

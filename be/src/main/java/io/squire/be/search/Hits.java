package io.squire.be.search;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Rows by address, with the distance or score of each. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Hits(long[] addresses, float[] ranks) {
    /** Is given rows one by one. */
    interface Sink {
        void accept(long address, float rank);
    }

    Map<Long, Float> byAddress() {
        Map<Long, Float> all = new HashMap<>();
        IntStream.range(0, size()).forEach(i -> all.put(addresses[i], ranks[i]));
        return all;
    }

    public int size() {
        return addresses.length;
    }

    /** Those at the places that pass a test. */
    Hits where(IntPredicate kept) {
        int[] places = IntStream.range(0, size()).filter(kept).toArray();
        Hits some = new Hits(new long[places.length], new float[places.length]);
        for (int i = 0; i < places.length; i++) {
            some.addresses[i] = addresses[places[i]];
            some.ranks[i] = ranks[places[i]];
        }
        return some;
    }

    /** By rising ranks, and of equal ones the earlier in the table first. */
    Hits ascending() {
        if (IntStream.range(1, size()).allMatch(i -> ranks[i - 1] < ranks[i])) {
            return this;
        }
        TopK all = TopK.lowest(size());
        all.offer(this);
        return all.hits();
    }

    /** At most so many, from a place on. */
    Hits slice(int from, int count) {
        int start = Math.min(from, size());
        int end = start + Math.min(count, size() - start);
        return new Hits(Arrays.copyOfRange(addresses, start, end), Arrays.copyOfRange(ranks, start, end));
    }
}

package io.squire.be.exec;

import com.google.common.primitives.Floats;
import com.google.common.primitives.Longs;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Rows by address, with the distance or score of each.
 *
 * @param queries in a batch, the place of the query that found each; otherwise empty
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Hits(long[] addresses, float[] ranks, float[] queries) {
    public Hits(long[] addresses, float[] ranks) {
        this(addresses, ranks, new float[0]);
    }

    /** The hits of several queries, one after the other. */
    public static Hits ofBatch(List<Hits> each) {
        long[] addresses = Longs.concat(each.stream().map(Hits::addresses).toArray(long[][]::new));
        float[] queries = new float[addresses.length];
        for (int query = 0, at = 0; query < each.size(); at += each.get(query++).size()) {
            Arrays.fill(queries, at, at + each.get(query).size(), query);
        }
        return new Hits(addresses, Floats.concat(each.stream().map(Hits::ranks).toArray(float[][]::new)), queries);
    }
    /** Is given rows one by one. */
    public interface Sink {
        void accept(long address, float rank);
    }

    public Map<Long, Float> byAddress() {
        Map<Long, Float> all = new HashMap<>();
        IntStream.range(0, size()).forEach(i -> all.put(addresses[i], ranks[i]));
        return all;
    }

    public int size() {
        return addresses.length;
    }

    /** Those at the places that pass a test. */
    public Hits where(IntPredicate kept) {
        return at(IntStream.range(0, size()).filter(kept).toArray());
    }

    /** Those at some places, in the order of the places. */
    public Hits at(int[] places) {
        Hits some = new Hits(
                new long[places.length], new float[places.length], new float[queries.length == 0 ? 0 : places.length]);
        for (int i = 0; i < places.length; i++) {
            some.addresses[i] = addresses[places[i]];
            some.ranks[i] = ranks[places[i]];
            if (queries.length > 0) {
                some.queries[i] = queries[places[i]];
            }
        }
        return some;
    }

    /** By rising ranks, and of equal ones the earlier in the table first. */
    public Hits ascending() {
        if (IntStream.range(1, size()).allMatch(i -> ranks[i - 1] < ranks[i])) {
            return this;
        }
        TopK all = TopK.lowest(size());
        all.offer(this);
        return all.hits();
    }

    /** At most so many, from a place on. */
    public Hits slice(long from, long count) {
        int start = (int) Math.min(from, size());
        int end = start + (int) Math.min(count, size() - start);
        return new Hits(
                Arrays.copyOfRange(addresses, start, end),
                Arrays.copyOfRange(ranks, start, end),
                queries.length == 0 ? queries : Arrays.copyOfRange(queries, start, end));
    }
}

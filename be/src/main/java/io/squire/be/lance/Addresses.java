package io.squire.be.lance;

import java.io.IOException;
import java.util.Arrays;
import java.util.PrimitiveIterator;
import java.util.stream.LongStream;

/** The rows to fetch, in their order. */
public interface Addresses {
    /** Up to so many more; none at the end. */
    long[] next(int most) throws IOException;

    static Addresses of(long[] all) {
        return of(Arrays.stream(all));
    }

    static Addresses of(LongStream all) {
        PrimitiveIterator.OfLong each = all.iterator();
        return most -> {
            LongStream.Builder some = LongStream.builder();
            for (int i = 0; i < most && each.hasNext(); i++) {
                some.add(each.nextLong());
            }
            return some.build().toArray();
        };
    }
}

package io.squire.be.resident;

import io.squire.be.error.BackendException;
import io.squire.thrift.TShare;
import org.jspecify.annotations.Nullable;

/** The fragments that one of several backends searches. */
public record Share(int number, int count) {
    public static final Share WHOLE = new Share(0, 1);

    public Share {
        if (number < 0 || number >= count) {
            throw BackendException.invalid("There is no share " + number + " of " + count);
        }
    }

    public static Share of(@Nullable TShare share) {
        return share == null ? WHOLE : new Share(share.getNumber(), share.getCount());
    }

    public boolean holds(int fragment) {
        return fragment % count == number;
    }
}

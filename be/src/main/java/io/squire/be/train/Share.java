package io.squire.be.train;

import io.squire.be.error.BackendException;
import io.squire.thrift.TShare;
import org.jspecify.annotations.Nullable;

/** The part of a search or a training that one of several backends takes. */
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

    /** Where it begins among so many things. */
    int from(int total) {
        return (int) ((long) total * number / count);
    }

    int to(int total) {
        return (int) ((long) total * (number + 1) / count);
    }
}

package io.squire.regression.linear;

import java.util.OptionalLong;

/**
 * One statement on one key, as its client saw it. The key's state is its value, which no two writes share.
 *
 * @param expected the value that a read gave, or that a swap requires
 * @param hit whether an insert, a swap or a delete changed a row
 * @param end never, if its outcome is unknown, since it may then take effect at any later time
 */
record Call(Kind kind, long expected, long value, boolean hit, long start, long end) {
    static final long ABSENT = 0;
    static final long NEVER = Long.MAX_VALUE;

    enum Kind {
        READ,
        REPLACE,
        INSERT,
        SWAP,
        DELETE
    }

    boolean isUnknown() {
        return end == NEVER;
    }

    /** The state after it; empty if it cannot have run on this one. */
    OptionalLong after(long state) {
        boolean applies = switch (kind) {
            case READ, SWAP -> state == expected;
            case REPLACE -> true;
            case INSERT -> state == ABSENT;
            case DELETE -> state != ABSENT;
        };
        if (applies != hit) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(!applies || kind == Kind.READ ? state : kind == Kind.DELETE ? ABSENT : value);
    }
}

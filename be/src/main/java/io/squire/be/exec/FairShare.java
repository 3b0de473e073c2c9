package io.squire.be.exec;

import java.time.Duration;
import java.util.Collection;

/**
 * The decisions by which a backend shares its time between users. A user's load is the time that the user's working
 * queries have worked so far, added up. It is close to zero for a user who only searches, and grows with long queries.
 */
public final class FairShare {
    /** A query that has worked for less never gives way, whatever else its user runs. */
    static final Duration LONG = Duration.ofMillis(100);

    /** A user gives way only to one whose load is smaller by this factor, so that equals do not wait for each other. */
    private static final int LIGHTER = 4;

    /** A user can always have this share of the turns, even if others hold them all. */
    private static final int GUARANTEED_SHARE = 8;

    /** The most work that one pause makes up for. */
    private static final Duration MAX_SLICE = Duration.ofMillis(20);

    private FairShare() {}

    /** Whether a query may start work, if so many queries are working in all, and so many of its own user. */
    static boolean mayStart(int limit, int working, int workingOfUser) {
        return working < limit || (workingOfUser < Math.max(1, limit / GUARANTEED_SHARE) && working < 2L * limit);
    }

    /** Whether a query should give way to the other users who are active. */
    static boolean givesWay(Duration worked, Duration loadOfUser, Collection<Duration> loadsOfOthers) {
        return worked.compareTo(LONG) >= 0
                && loadsOfOthers.stream()
                        .anyMatch(other -> other.multipliedBy(LIGHTER).compareTo(loadOfUser) < 0);
    }

    /**
     * The longest pause after a slice of work. However many queries a user runs, together they keep about half a core, so
     * that the searches of others can slow them but not stop them.
     */
    static Duration longestPause(Duration slice, int workingOfUser) {
        return (slice.compareTo(MAX_SLICE) < 0 ? slice : MAX_SLICE).multipliedBy(2L * workingOfUser - 1);
    }
}

package io.squire.fe.audit;

import java.time.Duration;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;

/** Limits the lines of an event that anybody can cause, so that a flood cannot push others out of the log. Thread-safe. */
final class Throttle {
    private static final Duration PERIOD = Duration.ofMinutes(1);
    private static final int MAX_LINES = 10;

    private final Set<String> written = new HashSet<>();
    private long period;
    private long omitted;

    /** Empty if the line is to be left out. Otherwise, how many were left out since the last one. */
    synchronized OptionalLong admit(String source, long nowMs) {
        if (nowMs / PERIOD.toMillis() != period) {
            period = nowMs / PERIOD.toMillis();
            written.clear();
        }
        if (written.size() == MAX_LINES || !written.add(source)) {
            omitted++;
            return OptionalLong.empty();
        }
        long before = omitted;
        omitted = 0;
        return OptionalLong.of(before);
    }
}

package io.squire.be.exec;

import com.google.common.base.Ticker;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.error.BackendException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;

/** Keeps track of which queries work and which wait, and applies the decisions of {@link FairShare} to them. Thread-safe. */
public final class Turns {
    private static final int MAX_WAITING = 1024;

    /** A client that searches in a loop sends its next search within this time, so a pause lasts through the gap. */
    private static final Duration GAP = Duration.ofMillis(5);

    /** For so long after a query, more can be expected from its user. */
    private static final Duration RECENT = Duration.ofSeconds(1);

    /** A long query works at least so long between two looks at the other users. */
    private static final Duration SLICE = Duration.ofMillis(2);

    private final int limit;
    private final Ticker ticker;
    private final ListMultimap<String, Turn> working = ArrayListMultimap.create();
    private final List<Turn> waiting = new ArrayList<>();

    /** When each recent user's last work ended, oldest first. */
    private final Map<String, Long> lastEnded = new LinkedHashMap<>();

    /** @param limit how many queries may work at once */
    public Turns(int limit, Ticker ticker) {
        this.limit = limit;
        this.ticker = ticker;
    }

    /** For one query, which takes it anew for each page. */
    public Turn of(String user) {
        return new Turn(user);
    }

    /** Gives free turns to the users who have the fewest, and within a user to the query that came first. */
    private void dispatch() {
        while (true) {
            Optional<Turn> next = waiting.stream()
                    .min(Comparator.comparingInt(Turn::workingOfUser))
                    .filter(turn -> FairShare.mayStart(limit, working.size(), turn.workingOfUser()));
            if (next.isEmpty()) {
                return;
            }
            waiting.remove(next.get());
            next.get().start();
        }
    }

    /** One query's right to work. */
    public final class Turn {
        private final String user;
        private CountDownLatch started = new CountDownLatch(0);
        private volatile boolean active;
        private volatile long startedAt;
        private volatile long workedBefore;
        private volatile long sliceStart;

        private Turn(String user) {
            this.user = user;
        }

        /** False if no turn became free in time, or too many queries are waiting. Throws if the query has taken its turn already. */
        public boolean take(Duration wait) {
            CountDownLatch latch = new CountDownLatch(1);
            synchronized (Turns.this) {
                if (active || waiting.contains(this)) {
                    throw BackendException.invalid("A page of this scan is already being fetched");
                }
                started = latch;
                waiting.add(this);
                dispatch();
                if (active || (waiting.size() > MAX_WAITING && waiting.remove(this))) {
                    return active;
                }
            }
            if (Uninterruptibles.awaitUninterruptibly(latch, wait)) {
                return true;
            }
            // Its turn may have come just now.
            synchronized (Turns.this) {
                return !waiting.remove(this);
            }
        }

        public void release() {
            synchronized (Turns.this) {
                long now = ticker.read();
                workedBefore += now - startedAt;
                active = false;
                working.remove(user, this);
                lastEnded.remove(user);
                lastEnded.put(user, now);
                for (var oldest = lastEnded.values().iterator(); now - oldest.next() > RECENT.toNanos(); ) {
                    oldest.remove();
                }
                dispatch();
            }
        }

        /** Whether it should give way to users who are working, or have just done so. */
        public boolean shouldGiveWay() {
            return givesWay(RECENT);
        }

        /** Waits for a limited time while lighter users are working. A query that is not yet long takes no lock. */
        void pause(BooleanSupplier wanted) {
            long now = ticker.read();
            if (!active || worked(now).compareTo(FairShare.LONG) < 0 || now - sliceStart < SLICE.toNanos()) {
                return;
            }
            long end = now
                    + FairShare.longestPause(Duration.ofNanos(now - sliceStart), workingOfUser())
                            .toNanos();
            while (givesWay(GAP) && end - ticker.read() > 0 && wanted.getAsBoolean()) {
                Uninterruptibles.sleepUninterruptibly(SLICE);
            }
            sliceStart = ticker.read();
        }

        private boolean givesWay(Duration since) {
            synchronized (Turns.this) {
                long now = ticker.read();
                Map<String, Duration> loads = new HashMap<>();
                working.forEach((owner, turn) -> loads.merge(owner, turn.worked(now), Duration::plus));
                lastEnded.forEach((owner, ended) -> {
                    if (now - ended <= since.toNanos()) {
                        loads.putIfAbsent(owner, Duration.ZERO);
                    }
                });
                Duration own = loads.remove(user);
                return own != null && FairShare.givesWay(worked(now), own, loads.values());
            }
        }

        private void start() {
            startedAt = ticker.read();
            sliceStart = startedAt;
            active = true;
            working.put(user, this);
            started.countDown();
        }

        private Duration worked(long now) {
            return Duration.ofNanos(workedBefore + (active ? now - startedAt : 0));
        }

        private int workingOfUser() {
            synchronized (Turns.this) {
                return working.get(user).size();
            }
        }
    }
}

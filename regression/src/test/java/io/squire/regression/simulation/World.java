package io.squire.regression.simulation;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;

/** Time and chance of one run. Everything happens on one thread, in an order that the seed decides. */
final class World extends Clock {
    private static final int MAX_NESTED_STALLS = 12;

    private record Event(long at, long order, Runnable task) {}

    final SplittableRandom random;

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
    private final Set<String> seen;
    private long now = 1_000_000;
    private long order;
    private int stalls;
    private double trouble;

    /** @param seen collects the kinds of things that happened */
    World(long seed, Set<String> seen) {
        this.random = new SplittableRandom(seed);
        this.seen = seen;
        // Calm runs reach the later steps, and rough ones pile faults up.
        this.trouble = List.of(0.3, 1.0, 3.0).get(random.nextInt(3));
    }

    void note(String what) {
        seen.add(what);
    }

    /** Decides whether a fault strikes. */
    boolean fault(String name, double chance) {
        boolean strikes = random.nextDouble() < chance * trouble;
        if (strikes) {
            note(name);
        }
        return strikes;
    }

    void endFaults() {
        trouble = 0;
    }

    /** Usually a few milliseconds, and now and then many seconds. */
    long delay(String fault, double chance) {
        return fault(fault, chance) ? random.nextLong(20_000) : random.nextLong(5);
    }

    void after(long delayMs, Runnable task) {
        events.add(new Event(now + delayMs, order++, task));
    }

    void runFor(long ms) {
        long end = now + ms;
        while (!events.isEmpty() && events.peek().at() <= end) {
            Event next = events.remove();
            now = Math.max(now, next.at());
            next.task().run();
        }
        now = Math.max(now, end);
    }

    /** Holds up blocking code while the rest of the world goes on. */
    void stall(long ms) {
        if (stalls < MAX_NESTED_STALLS) {
            stalls++;
            try {
                runFor(ms);
            } finally {
                stalls--;
            }
        }
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Override
    public long millis() {
        return now;
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(now);
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        throw new UnsupportedOperationException();
    }
}

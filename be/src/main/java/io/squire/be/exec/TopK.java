package io.squire.be.exec;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Keeps the best of the rows that it is offered. Of equal ones the earlier in the table wins, so results are repeatable. */
public final class TopK {
    private static final Comparator<Hit> ORDER = (first, second) -> first.cost() == second.cost()
            ? Long.compare(first.address(), second.address())
            : Float.compare(first.cost(), second.cost());

    private final int capacity;
    private final float sign;
    private final PriorityQueue<Hit> kept = new PriorityQueue<>(ORDER.reversed());

    private final Hits.@Nullable Sink every;

    private record Hit(float cost, long address) {}

    private TopK(int capacity, float sign, Hits.@Nullable Sink every) {
        this.every = every;
        this.capacity = capacity;
        this.sign = sign;
    }

    public static TopK lowest(int capacity) {
        return new TopK(capacity, 1, null);
    }

    public static TopK highest(int capacity) {
        return new TopK(capacity, -1, null);
    }

    /** One that wants every score, and passes each on in place of keeping it. */
    public static TopK unbounded(Hits.Sink sink) {
        return new TopK(Integer.MAX_VALUE, -1, sink);
    }

    public void offer(long address, float rank) {
        if (every != null) {
            every.accept(address, rank);
            return;
        }
        float cost = sign * rank;
        if (kept.size() < capacity || cost <= kept.element().cost()) {
            kept.add(new Hit(cost, address));
            if (kept.size() > capacity) {
                kept.remove();
            }
        }
    }

    /** A row that ranks worse than this is not kept. */
    public float threshold() {
        return sign
                * (kept.size() < capacity
                        ? Float.POSITIVE_INFINITY
                        : kept.element().cost());
    }

    public boolean wouldKeep(long address, float rank) {
        return kept.size() < capacity || ORDER.compare(new Hit(sign * rank, address), kept.element()) < 0;
    }

    public void offer(Hits hits) {
        for (int i = 0; i < hits.size(); i++) {
            offer(hits.addresses()[i], hits.ranks()[i]);
        }
    }

    public Hits hits() {
        List<Hit> sorted = new ArrayList<>(kept);
        sorted.sort(ORDER);
        Hits hits = new Hits(new long[sorted.size()], new float[sorted.size()]);
        for (int i = 0; i < sorted.size(); i++) {
            hits.addresses()[i] = sorted.get(i).address();
            hits.ranks()[i] = sign * sorted.get(i).cost();
        }
        return hits;
    }
}

package io.squire.be.resident;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides which parts stay within a budget: those of the subjects that are searched most. It loads nothing itself. Thread-safe. */
final class Shelf {
    /** A search counts half after this time. */
    private static final double HALF_LIFE_MS = 300_000;

    /** A subject takes another's room only if it is searched so much more, or they would take turns. */
    private static final double PRECEDENCE = 2;

    /** A part that its subject's searches have not asked for in this time belongs to a version gone by. */
    private static final long STALE_MS = 10_000;

    private static final int MAX_SUBJECTS = 10_000;

    private final long budget;
    private final InstantSource clock;
    private final Map<String, Kept> parts = new HashMap<>();
    private final Map<Wish.Subject, Demand> demands = new HashMap<>();
    private long bytes;
    private long sweptMs;

    /** How much one subject is searched, and the parts that were loaded for it. */
    private static final class Demand {
        final Set<Kept> parts = new HashSet<>();
        double searches;
        double worth;
        long searchedMs;

        double heat(long now) {
            return worth * searches(now);
        }

        double searches(long now) {
            return searches * Math.pow(0.5, Math.max(0, now - searchedMs) / HALF_LIFE_MS);
        }
    }

    /** A part, which is freed when neither the shelf nor a query holds it. */
    static final class Kept {
        final Part part;
        private final String key;
        private final AtomicInteger holders = new AtomicInteger(2);
        private long askedMs;

        private Kept(String key, Part part) {
            this.key = key;
            this.part = part;
        }

        void release() {
            if (holders.decrementAndGet() == 0) {
                part.close();
            }
        }
    }

    Shelf(long budget, InstantSource clock) {
        this.budget = budget;
        this.clock = clock;
    }

    /** Counts searches, and returns how many there were of late. */
    @CanIgnoreReturnValue
    synchronized double note(Wish wish, int searches) {
        long now = clock.millis();
        if (now - sweptMs > STALE_MS) {
            sweep(now);
        }
        Demand demand = demand(wish);
        demand.searches = demand.searches(now) + searches;
        demand.searchedMs = now;
        return demand.searches;
    }

    /** For each item its part, which the caller must release, or null. */
    synchronized @Nullable Kept[] borrow(Wish wish) {
        long now = clock.millis();
        @Nullable Kept[] found = new Kept[wish.items().size()];
        for (int i = 0; i < found.length; i++) {
            Kept kept = parts.get(wish.items().get(i).key());
            if (kept != null) {
                kept.holders.incrementAndGet();
                kept.askedMs = now;
                found[i] = kept;
            }
        }
        return found;
    }

    /** Frees so much for a wish, if that takes only its own old parts and those of much colder subjects. Returns whether it did. */
    synchronized boolean makeRoom(Wish wish, long needed) {
        if (bytes + needed <= budget) {
            return true;
        }
        long now = clock.millis();
        Demand own = demand(wish);
        Set<String> wanted = wish.items().stream().map(Wish.Item::key).collect(Collectors.toSet());
        List<Demand> victims = new ArrayList<>();
        long left = bytes;
        for (Demand other : Iterables.concat(
                List.of(own),
                demands.values().stream()
                        .filter(each -> !each.parts.isEmpty()
                                && !each.equals(own)
                                && each.heat(now) * PRECEDENCE < own.heat(now))
                        .sorted(Comparator.comparingDouble(each -> each.heat(now)))
                        .toList())) {
            victims.add(other);
            left -= other.parts.stream()
                    .filter(kept -> !wanted.contains(kept.key))
                    .mapToLong(kept -> kept.part.bytes())
                    .sum();
            if (left + needed <= budget) {
                victims.forEach(victim -> drop(victim, kept -> !wanted.contains(kept.key)));
                return true;
            }
        }
        return false;
    }

    /** The caller holds it too, and must release it. Empty, and the part is closed, if there is no room. */
    synchronized Optional<Kept> put(Wish wish, String key, Part part) {
        Kept kept = new Kept(key, part);
        if (parts.containsKey(key)) {
            part.close();
            parts.get(key).holders.incrementAndGet();
            return Optional.of(parts.get(key));
        }
        if (!makeRoom(wish, part.bytes())) {
            part.close();
            return Optional.empty();
        }
        kept.askedMs = clock.millis();
        parts.put(key, kept);
        demand(wish).parts.add(kept);
        bytes += part.bytes();
        return Optional.of(kept);
    }

    /** Queries that hold their parts go on with them. */
    synchronized void evict(Predicate<Wish.Subject> subjects) {
        demands.forEach((subject, demand) -> {
            if (subjects.test(subject)) {
                drop(demand, kept -> true);
            }
        });
    }

    /** Of the subjects that hold any. */
    synchronized Map<Wish.Subject, Long> bytes() {
        return ImmutableMap.copyOf(Maps.transformValues(
                Maps.filterValues(demands, demand -> !demand.parts.isEmpty()),
                demand -> demand.parts.stream()
                        .mapToLong(kept -> kept.part.bytes())
                        .sum()));
    }

    private Demand demand(Wish wish) {
        if (demands.size() >= MAX_SUBJECTS && !demands.containsKey(wish.subject())) {
            demands.values().removeIf(demand -> demand.parts.isEmpty());
        }
        Demand demand = demands.computeIfAbsent(wish.subject(), first -> new Demand());
        demand.worth = wish.worth();
        return demand;
    }

    private void sweep(long now) {
        sweptMs = now;
        demands.values().forEach(demand -> drop(demand, kept -> demand.searchedMs - kept.askedMs > STALE_MS));
    }

    private void drop(Demand owner, Predicate<Kept> which) {
        for (Kept kept : owner.parts.stream().filter(which).toList()) {
            owner.parts.remove(kept);
            parts.remove(kept.key);
            bytes -= kept.part.bytes();
            kept.release();
        }
    }
}

package io.squire.be.resident;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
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
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides which parts stay within a budget: those of the subjects that are searched most. It loads nothing itself. Thread-safe. */
final class ResidentCache {
    /** A search counts half after this time. */
    private static final double HALF_LIFE_MS = 300_000;

    /** A subject takes another's room only if it is searched so much more, or they would take turns. */
    private static final double PRECEDENCE = 2;

    /** A part that its subject's searches have not asked for in this time belongs to a version gone by. */
    private static final long STALE_MS = 10_000;

    private static final int MAX_SUBJECTS = 10_000;

    private final long budget;
    private final InstantSource clock;
    private final Map<String, Entry> parts = new HashMap<>();
    private final Map<CacheRequest.Subject, Demand> demands = new HashMap<>();
    private long bytes;
    private long sweptMs;

    /** How much one subject is searched, and the parts that were loaded for it. */
    private static final class Demand {
        final Set<Entry> parts = new HashSet<>();
        double searches;
        double worth;
        long searchedMs;
        CacheRequest.Renewal renewal = later -> Optional.empty();
        /** The commit time of the version that was last searched. */
        long committedNs;

        double heat(long now) {
            return worth * searches(now);
        }

        double searches(long now) {
            return searches * Math.pow(0.5, Math.max(0, now - searchedMs) / HALF_LIFE_MS);
        }
    }

    /** A part, which is freed when neither the cache nor a query holds it. */
    static final class Entry {
        final Part part;
        final FragmentGroup group;
        final List<String> members;
        private final String key;
        private final AtomicInteger references = new AtomicInteger(2);
        private long askedMs;
        /** The commit time of the newest version that has asked for it. */
        private long committedNs;

        private Entry(CacheRequest.Item item, Part part) {
            this.key = item.key();
            this.group = item.group();
            this.members = item.members();
            this.part = part;
        }

        /** Only for one who holds it already. */
        void retain() {
            references.incrementAndGet();
        }

        void release() {
            if (references.decrementAndGet() == 0) {
                part.close();
            }
        }
    }

    ResidentCache(long budget, InstantSource clock) {
        this.budget = budget;
        this.clock = clock;
    }

    /** Counts searches, and returns how many there were of late. */
    @CanIgnoreReturnValue
    synchronized double note(CacheRequest request, int searches) {
        long now = clock.millis();
        if (now - sweptMs > STALE_MS) {
            sweep(now);
        }
        Demand demand = demand(request);
        demand.searches = demand.searches(now) + searches;
        demand.searchedMs = now;
        demand.committedNs = request.committedNs();
        demand.renewal = request.renewal();
        return demand.searches;
    }

    /** For each item its part, which the caller must release, or null. */
    synchronized @Nullable Entry[] borrow(CacheRequest request) {
        long now = clock.millis();
        @Nullable Entry[] found = new Entry[request.items().size()];
        for (int i = 0; i < found.length; i++) {
            Entry entry = parts.get(request.items().get(i).key());
            if (entry != null) {
                entry.references.incrementAndGet();
                entry.askedMs = now;
                entry.committedNs = Math.max(entry.committedNs, request.committedNs());
                found[i] = entry;
            }
        }
        return found;
    }

    /** The subject's parts that have any of these members, the largest first. The caller must release them. */
    synchronized Entry[] borrowWith(CacheRequest request, Set<String> members) {
        Entry[] found = demand(request).parts.stream()
                .filter(entry -> entry.members.stream().anyMatch(members::contains))
                .sorted(Comparator.comparingInt(entry -> -entry.group.rows()))
                .toArray(Entry[]::new);
        for (Entry entry : found) {
            entry.retain();
            entry.askedMs = clock.millis();
        }
        return found;
    }

    /** Of the subjects of a table that hold any parts. */
    synchronized Map<CacheRequest.Subject, CacheRequest.Renewal> renewals(String uri) {
        return ImmutableMap.copyOf(Maps.transformValues(
                Maps.filterEntries(
                        demands,
                        each -> each.getKey().uri().equals(uri)
                                && !each.getValue().parts.isEmpty()),
                demand -> demand.renewal));
    }

    /** Deletes a subject's parts of versions up to a commit time, except for some. */
    synchronized void discardBeside(CacheRequest.Subject subject, Set<String> kept, long committedNs) {
        Optional.ofNullable(demands.get(subject))
                .ifPresent(demand ->
                        discard(demand, entry -> !kept.contains(entry.key) && entry.committedNs <= committedNs));
    }

    /** Frees so much for a request, if that takes only its own old parts and those of much colder subjects. Returns whether it did. */
    synchronized boolean makeRoom(CacheRequest request, long needed) {
        if (bytes + needed <= budget) {
            return true;
        }
        long now = clock.millis();
        Demand own = demand(request);
        Set<String> wanted =
                request.items().stream().map(CacheRequest.Item::key).collect(Collectors.toSet());
        // A search of an earlier version takes nothing from a later one.
        Predicate<Entry> spare = entry -> !wanted.contains(entry.key)
                && !(own.parts.contains(entry) && entry.committedNs > request.committedNs());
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
                    .filter(spare)
                    .mapToLong(entry -> entry.part.memoryBytes())
                    .sum();
            if (left + needed <= budget) {
                victims.forEach(victim -> drop(victim, spare.and(entry -> entry.part.memoryBytes() > 0)));
                return true;
            }
        }
        return false;
    }

    /** The caller holds it too, and must release it. Empty, and the part is closed, if there is no room. */
    synchronized Optional<Entry> put(CacheRequest request, CacheRequest.Item item, Part part) {
        String key = item.key();
        Entry entry = new Entry(item, part);
        if (parts.containsKey(key)) {
            part.close();
            parts.get(key).references.incrementAndGet();
            return Optional.of(parts.get(key));
        }
        if (!makeRoom(request, part.memoryBytes())) {
            part.close();
            return Optional.empty();
        }
        entry.askedMs = clock.millis();
        entry.committedNs = request.committedNs();
        parts.put(key, entry);
        demand(request).parts.add(entry);
        bytes += part.memoryBytes();
        return Optional.of(entry);
    }

    /** Queries that hold their parts go on with them. */
    synchronized void evict(Predicate<CacheRequest.Subject> subjects) {
        demands.forEach((subject, demand) -> {
            if (subjects.test(subject)) {
                drop(demand, entry -> true);
            }
        });
    }

    /** The same, and their segments are deleted. */
    synchronized void discard(Predicate<CacheRequest.Subject> subjects) {
        Maps.filterKeys(demands, subjects::test).values().forEach(demand -> discard(demand, entry -> true));
    }

    /** Deletes the segments that no search has asked for in so long. */
    synchronized void discardIdleSegments(Duration idle) {
        long since = clock.millis() - idle.toMillis();
        demands.values()
                .forEach(demand -> discard(demand, entry -> entry.part instanceof MappedPart && entry.askedMs < since));
    }

    /** Of the subjects that hold any, in memory or in segments. */
    Map<CacheRequest.Subject, Long> bytes() {
        return bytes(Part::bytes);
    }

    synchronized Map<CacheRequest.Subject, Long> bytes(ToLongFunction<Part> counted) {
        return ImmutableMap.copyOf(Maps.transformValues(
                Maps.filterValues(demands, demand -> !demand.parts.isEmpty()),
                demand -> demand.parts.stream()
                        .mapToLong(entry -> counted.applyAsLong(entry.part))
                        .sum()));
    }

    private Demand demand(CacheRequest request) {
        if (demands.size() >= MAX_SUBJECTS && !demands.containsKey(request.subject())) {
            demands.values().removeIf(demand -> demand.parts.isEmpty());
        }
        Demand demand = demands.computeIfAbsent(request.subject(), first -> new Demand());
        demand.worth = request.worth();
        return demand;
    }

    private void sweep(long now) {
        sweptMs = now;
        demands.values()
                .forEach(demand -> discard(
                        demand,
                        entry -> demand.searchedMs - entry.askedMs > STALE_MS
                                && entry.committedNs <= demand.committedNs));
    }

    private void discard(Demand owner, Predicate<Entry> which) {
        owner.parts.stream().filter(which).forEach(entry -> entry.part.discard());
        drop(owner, which);
    }

    private void drop(Demand owner, Predicate<Entry> which) {
        for (Entry entry : owner.parts.stream().filter(which).toList()) {
            owner.parts.remove(entry);
            parts.remove(entry.key);
            bytes -= entry.part.memoryBytes();
            entry.release();
        }
    }
}

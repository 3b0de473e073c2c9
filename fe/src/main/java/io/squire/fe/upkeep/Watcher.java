package io.squire.fe.upkeep;

import static java.util.Objects.requireNonNull;

import io.squire.fe.backend.Delivery;
import io.squire.fe.backend.Replies;
import io.squire.fe.cluster.Leader;
import io.squire.fe.cluster.Request;
import io.squire.fe.config.FeConfig;
import io.squire.fe.index.Decider;
import io.squire.fe.job.Services;
import io.squire.fe.state.Change;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.KeptIndexes;
import io.squire.thrift.TAbsence;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TLocation;
import io.squire.thrift.TStatusCode;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Looks at the datasets of the kept indexes, each at its own pace. Every frontend does, so that each has metrics and a
 * new leader starts informed; only the leader acts on what it sees.
 */
public final class Watcher {

    private static final long TICK_MS = 200;
    private static final int LOOKS_PER_MAX_LAG = 8;
    private static final long LONGEST_PAUSE_MS = 30_000;
    private static final int MAX_LOOKS_AT_ONCE = 32;
    private static final int TICKS_PER_SWEEP = 300;

    /** A dataset may be missing for a while because it is being rewritten, or its disk is not mounted. */
    private static final Duration MISSING_TO_FORGET = Duration.ofDays(7);

    private final Services services;
    private final Leader leader;
    private final Observations observations;
    private final Refreshes refreshes;

    private final Map<String, Watch> watches = new HashMap<>();
    private long ticks;

    private static final class Watch {
        private long lookedMs;
        private long foundMs;
        private boolean looking;
        private boolean stuck;

        Watch(long nowMs) {
            lookedMs = nowMs;
            foundMs = nowMs;
        }
    }

    private Watcher(Services services, Leader leader, Observations observations) {
        this.services = services;
        this.leader = leader;
        this.observations = observations;
        this.refreshes = new Refreshes(services, leader);
    }

    /** It runs on the job loop, and ends with that. */
    public static void start(Services services, Leader leader, Observations observations) {
        services.loop().schedule(TICK_MS, new Watcher(services, leader, observations)::tick);
    }

    private void tick() {
        services.loop().schedule(TICK_MS, this::tick);
        KeptIndexes kept = services.state().kept();
        long now = services.now();
        watches.keySet().retainAll(kept.datasets());
        Map<String, Long> due = new HashMap<>();
        for (String uri : kept.datasets()) {
            Watch watch = watches.computeIfAbsent(uri, first -> new Watch(now));
            long pause = pauseMs(kept.in(uri), watch);
            if (!watch.looking && watch.lookedMs + pause <= now) {
                // Half a pause late is as bad for a quick dataset as for a slow one.
                due.put(uri, watch.lookedMs + 3 * pause / 2);
            }
        }
        long room = MAX_LOOKS_AT_ONCE
                - watches.values().stream().filter(watch -> watch.looking).count();
        due.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .limit(Math.max(0, room))
                .forEach(next -> look(List.copyOf(kept.in(next.getKey())), requireNonNull(watches.get(next.getKey()))));
        refreshes.startNext();
        if (++ticks % TICKS_PER_SWEEP == 0) {
            observations.dropForgotten();
        }
    }

    private long pauseMs(Collection<KeptIndex> indexes, Watch watch) {
        return indexes.stream()
                .flatMap(index -> index.policy().maxLag().stream())
                .mapToLong(lag ->
                        watch.stuck ? LONGEST_PAUSE_MS : Math.min(LONGEST_PAUSE_MS, lag.toMillis() / LOOKS_PER_MAX_LAG))
                .min()
                .orElse(services.config().get(FeConfig.WATCH_INTERVAL).toMillis());
    }

    private void look(List<KeptIndex> indexes, Watch watch) {
        watch.lookedMs = services.now();
        Optional<TLocation> dataset = indexes.stream()
                .flatMap(
                        index -> services
                                .state()
                                .catalogs()
                                .find(index.table().catalog())
                                .map(catalog -> catalog.locate(index.uri()))
                                .stream())
                .findFirst();
        if (dataset.isEmpty()) {
            return;
        }
        TDescribeRequest request = services.state()
                .kept()
                .expecting(new TDescribeRequest(dataset.get())
                        .setManifest_only(true)
                        .setWith_health(true));
        watch.looking = true;
        services.loop()
                .when(
                        services.link()
                                .sendToAny(
                                        dataset.get().getUri().hashCode(),
                                        services.callDeadline(),
                                        backend -> backend.lance_describe(request)),
                        delivery -> seen(indexes, watch, delivery));
    }

    private void seen(List<KeptIndex> indexes, Watch watch, Delivery<TDescribeResult> delivery) {
        watch.looking = false;
        long now = services.now();
        Optional<TDescribeResult> table = Replies.accepted(delivery, TDescribeResult::getStatus);
        boolean gone = Replies.withCode(delivery, TDescribeResult::getStatus, TStatusCode.NOT_FOUND)
                .isPresent();
        if (!gone) {
            watch.foundMs = now;
        } else if (now - watch.foundMs > MISSING_TO_FORGET.toMillis()) {
            indexes.forEach(this::forget);
        }
        if (table.isEmpty()) {
            Condition unreadable = gone
                    ? Condition.tableGone()
                    : Condition.unreadable(Replies.problem(delivery, TDescribeResult::getStatus));
            indexes.forEach(index -> observations.record(new Observations.Sighting(index, unreadable), now));
            return;
        }
        for (Observations.Sighting sighting : observations.record(indexes, table.get(), now)) {
            refreshes.note(sighting, isAbsent(sighting.index(), table.get(), TAbsence.OVERWRITTEN));
        }
        indexes.stream()
                .filter(index -> isAbsent(index, table.get(), TAbsence.DROPPED))
                .forEach(this::forget);
        // Explaining an absence reads history, and the answer will not change by itself.
        watch.stuck = indexes.stream().allMatch(index -> isAbsent(index, table.get(), TAbsence.UNKNOWN));
        refreshes.startNext();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The next look tries again.
    private void forget(KeptIndex index) {
        leader.serve(new Request.Append(new Change.IndexForgotten(index)));
    }

    private static boolean isAbsent(KeptIndex index, TDescribeResult table, TAbsence why) {
        return Decider.absence(index.name(), table).equals(Optional.of(why));
    }
}

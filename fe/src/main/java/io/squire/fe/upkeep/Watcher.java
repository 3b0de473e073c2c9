package io.squire.fe.upkeep;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import io.squire.fe.backend.Delivery;
import io.squire.fe.backend.Replies;
import io.squire.fe.cluster.Leader;
import io.squire.fe.cluster.Request;
import io.squire.fe.config.FeConfig;
import io.squire.fe.index.Decider;
import io.squire.fe.job.Services;
import io.squire.fe.state.Change;
import io.squire.fe.state.IndexRule;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.KeptIndexes;
import io.squire.fe.state.Policy;
import io.squire.fe.state.Target;
import io.squire.fe.state.Upkeep;
import io.squire.thrift.TAbsence;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TLocation;
import io.squire.thrift.TProbe;
import io.squire.thrift.TProbeRequest;
import io.squire.thrift.TProbeResult;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVersionStamp;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Looks at the tables that have kept indexes or a policy, each at its own pace. Every frontend does, so that each has
 * metrics and a new leader starts informed; only the leader acts on what it sees.
 */
public final class Watcher {
    private static final long TICK_MS = 200;
    private static final int LOOKS_PER_MAX_LAG = 8;
    private static final int LOOKS_PER_MAX_LAG_WHEN_IDLE = 3;
    private static final long POLICY_PAUSE_MS = 2000;
    private static final long LONGEST_PAUSE_MS = 30_000;
    /** Files can break without a new version. The longer a table has been idle, the less often they are looked at. */
    private static final long SHORTEST_TRUST_MS = 5000;

    private static final int TRUST_PER_IDLE_TIME = 4;
    private static final long LONGEST_TRUST_MS = 300_000;
    private static final int MAX_LOOKS_AT_ONCE = 32;
    private static final int MAX_PROBES_PER_CALL = 256;
    private static final int TICKS_PER_CENSUS = 5;
    private static final int TICKS_PER_SWEEP = 300;
    /** A dataset may be missing for a while because it is being rewritten, or its disk is not mounted. */
    private static final Duration MISSING_TO_FORGET = Duration.ofDays(7);

    private final Services services;
    private final Leader leader;
    private final Observations observations;
    private final MaintenanceScheduler maintenance;
    private final Reach reach;
    private final Map<String, Watch> watches = new LinkedHashMap<>();
    private final Deque<Watch> toLookAt = new ArrayDeque<>();
    private int looking;
    private long ticks;

    private static final class Watch {
        private final Target target;
        private Upkeep upkeep = Upkeep.NONE;
        private List<KeptIndex> indexes = List.of();
        private List<IndexRule> rules = List.of();
        private long probedMs;
        private long lookedMs;
        private long foundMs;
        private long changedMs;
        /** Empty for the configured one. */
        private OptionalLong pauseMs = OptionalLong.empty();
        /** The version last seen, as long as a look would show nothing new without another. */
        private Optional<TVersionStamp> settled = Optional.empty();

        private Optional<TVersionStamp> latest = Optional.empty();
        private boolean busy;
        private boolean stuck;

        Watch(Target target, long nowMs) {
            this.target = target;
            probedMs = nowMs;
            foundMs = nowMs;
            changedMs = nowMs;
        }
    }

    private Watcher(Services services, Leader leader, Observations observations) {
        this.services = services;
        this.leader = leader;
        this.observations = observations;
        this.maintenance = new MaintenanceScheduler(
                services,
                leader,
                uri -> Optional.ofNullable(watches.get(uri)).ifPresent(watch -> watch.settled = Optional.empty()));
        this.reach = new Reach(services);
    }

    /** It runs on the job loop, and ends with that. */
    public static void start(Services services, Leader leader, Observations observations) {
        services.loop().schedule(TICK_MS, new Watcher(services, leader, observations)::tick);
    }

    private void tick() {
        services.loop().schedule(TICK_MS, this::tick);
        if (ticks % TICKS_PER_CENSUS == 0 && reach.update()) {
            census();
        }
        long now = services.now();
        long usualPauseMs = services.config().get(FeConfig.WATCH_INTERVAL).toMillis();
        List<Watch> toProbe = new ArrayList<>();
        for (Watch watch : watches.values()) {
            if (!watch.busy && watch.probedMs + watch.pauseMs.orElse(usualPauseMs) <= now) {
                watch.busy = true;
                watch.probedMs = now;
                watch.pauseMs = pauseMs(watch);
                boolean trusted = watch.settled.isPresent()
                        && now - watch.lookedMs
                                < Longs.constrainToRange(
                                        TRUST_PER_IDLE_TIME * (watch.lookedMs - watch.changedMs),
                                        SHORTEST_TRUST_MS,
                                        LONGEST_TRUST_MS);
                (trusted ? toProbe : toLookAt).add(watch);
            }
        }
        Lists.partition(toProbe, MAX_PROBES_PER_CALL).forEach(this::probe);
        lookAtNext();
        maintenance.startNext();
        if (++ticks % TICKS_PER_SWEEP == 0) {
            observations.dropForgotten();
        }
    }

    /** Takes in which tables there are to watch, and what the journal asks for each. */
    private void census() {
        KeptIndexes kept = services.state().kept();
        Map<String, Target> targets = new LinkedHashMap<>();
        reach.targets().forEach(target -> targets.putIfAbsent(target.uri(), target));
        kept.datasets()
                .forEach(uri -> kept.in(uri).stream()
                        .findFirst()
                        .ifPresent(index ->
                                targets.putIfAbsent(uri, new Target(index.table(), index.catalogLocation(), uri))));
        watches.values().removeIf(watch -> !watch.target.equals(targets.get(watch.target.uri())));
        maintenance.keepOnly(targets.keySet());
        observations.keepOnlyTables(targets.keySet());
        for (Target target : targets.values()) {
            Watch watch = watches.computeIfAbsent(target.uri(), first -> new Watch(target, services.now()));
            Upkeep upkeep = reach.upkeepOf(target);
            List<KeptIndex> indexes = List.copyOf(kept.in(target.uri()));
            List<IndexRule> rules = services.state().rules().of(target.table());
            boolean changed = !upkeep.equals(watch.upkeep) || !rules.equals(watch.rules);
            if (changed || !policies(indexes).equals(policies(watch.indexes))) {
                maintenance.reset(target.uri());
            }
            if (changed || !indexes.equals(watch.indexes)) {
                watch.settled = Optional.empty();
            }
            watch.upkeep = upkeep;
            watch.indexes = indexes;
            watch.rules = rules;
            watch.pauseMs = pauseMs(watch);
        }
    }

    private static List<Policy> policies(List<KeptIndex> indexes) {
        return indexes.stream()
                .map(KeptIndex::policy)
                .filter(policy -> !policy.equals(Policy.NONE))
                .toList();
    }

    private OptionalLong pauseMs(Watch watch) {
        long idleMs = services.now() - watch.changedMs;
        LongStream forLags = Stream.concat(
                        watch.indexes.stream().flatMap(index -> index.policy().maxLag().stream()),
                        watch.upkeep.maxLag().stream())
                .mapToLong(Duration::toMillis)
                .map(lag -> watch.stuck
                        ? LONGEST_PAUSE_MS
                        : lag / (idleMs > lag ? LOOKS_PER_MAX_LAG_WHEN_IDLE : LOOKS_PER_MAX_LAG));
        LongStream forPolicy = watch.upkeep.asksForWork() || !watch.rules.isEmpty()
                ? LongStream.of(Math.max(POLICY_PAUSE_MS, idleMs / LOOKS_PER_MAX_LAG))
                : LongStream.empty();
        return LongStream.concat(forLags, forPolicy)
                .map(pause -> Math.min(LONGEST_PAUSE_MS, pause))
                .min();
    }

    private Optional<TLocation> locate(Watch watch) {
        return services.state()
                .catalogs()
                .findAt(watch.target.table().catalog(), watch.target.catalogLocation())
                .map(catalog -> catalog.locate(watch.target.uri()));
    }

    /** One call tells which of many tables have a new version. */
    private void probe(List<Watch> batch) {
        TProbeRequest request = new TProbeRequest(batch.stream()
                .map(watch -> locate(watch).orElseGet(() -> new TLocation(watch.target.uri())))
                .toList());
        services.loop()
                .when(
                        services.link()
                                .sendToAny(
                                        services.random().nextInt(),
                                        services.callDeadline(),
                                        backend -> backend.lance_probe(request)),
                        delivery -> {
                            List<TProbe> probes = Replies.accepted(delivery, TProbeResult::getStatus)
                                    .map(TProbeResult::getProbes)
                                    .orElse(List.of());
                            for (int i = 0; i < batch.size(); i++) {
                                Watch watch = batch.get(i);
                                if (i < probes.size()
                                        && watch.settled.isPresent()
                                        && watch.settled
                                                .get()
                                                .equals(probes.get(i).getLatest())) {
                                    watch.busy = false;
                                } else {
                                    toLookAt.add(watch);
                                }
                            }
                            lookAtNext();
                        });
    }

    private void lookAtNext() {
        while (looking < MAX_LOOKS_AT_ONCE && !toLookAt.isEmpty()) {
            Watch watch = toLookAt.remove();
            locate(watch).ifPresentOrElse(dataset -> look(watch, dataset), () -> watch.busy = false);
        }
    }

    private void look(Watch watch, TLocation dataset) {
        List<KeptIndex> indexes = List.copyOf(services.state().kept().in(dataset.getUri()));
        TDescribeRequest request = services.state()
                .kept()
                .expecting(new TDescribeRequest(dataset)
                        .setManifest_only(true)
                        .setWith_fields(!watch.rules.isEmpty())
                        .setWith_health(true)
                        .setWith_shape(true));
        watch.lookedMs = services.now();
        looking++;
        services.loop()
                .when(
                        services.link()
                                .sendToAny(
                                        dataset.getUri().hashCode(),
                                        services.callDeadline(),
                                        backend -> backend.lance_describe(request)),
                        delivery -> {
                            looking--;
                            watch.busy = false;
                            watch.settled = Optional.empty();
                            Replies.accepted(delivery, TDescribeResult::getStatus)
                                    .ifPresentOrElse(
                                            table -> seen(indexes, watch, table),
                                            () -> missed(indexes, watch, delivery));
                            lookAtNext();
                        });
    }

    private void missed(List<KeptIndex> indexes, Watch watch, Delivery<TDescribeResult> delivery) {
        long now = services.now();
        boolean gone = Replies.withCode(delivery, TDescribeResult::getStatus, TStatusCode.NOT_FOUND)
                .isPresent();
        if (!gone) {
            watch.foundMs = now;
        } else if (now - watch.foundMs > MISSING_TO_FORGET.toMillis()) {
            indexes.forEach(index -> forget(new Change.IndexForgotten(
                    index, services.state().rules().covers(index.table(), index.name()) ? Boolean.TRUE : null)));
        }
        // An outage of the backends says nothing about the table, so what was last seen stays.
        if (delivery instanceof Delivery.NotSent || services.link().alive().isEmpty()) {
            return;
        }
        String problem = Replies.problem(delivery, TDescribeResult::getStatus);
        observations.recordMissed(
                watch.target.uri(),
                gone ? Optional.empty() : Optional.of(TableReport.unreadable(watch.target.table(), problem)));
        Condition condition = gone ? Condition.tableGone() : Condition.unreadable(problem);
        indexes.forEach(index -> observations.record(new Observations.Sighting(index, condition)));
    }

    private void seen(List<KeptIndex> indexes, Watch watch, TDescribeResult table) {
        long now = services.now();
        watch.foundMs = now;
        if (!watch.latest.equals(Optional.of(table.getStamp()))) {
            watch.latest = Optional.of(table.getStamp());
            watch.changedMs = now;
        }

        // A rule may have come while the look was under way.
        boolean judged = table.isSetFields() || watch.rules.isEmpty();
        List<RuleFinding> rules = watch.rules.stream()
                .filter(rule -> judged)
                .map(rule -> RuleFinding.of(rule, watch.target, table, services.state(), services.config()))
                .toList();
        observations.recordRules(watch.target.uri(), rules);
        MaintenanceTasks tasks = new MaintenanceTasks(watch.target, watch.upkeep, indexes, rules, table, now);
        observations.recordTable(
                watch.target.uri(),
                TableReport.of(watch.target.table(), watch.upkeep, indexes, table, Optional.empty(), now),
                table,
                now);
        observations.record(watch.target.table(), watch.target.uri(), indexes, table, now);
        List<MaxLag.Lag> lags = new MaxLag(services.state(), watch.target.table(), watch.target.uri()).lags(table, now);
        observations.recordOverdue(
                watch.target.uri(), lags.stream().filter(MaxLag.Lag::isOverdue).count());
        boolean noted = maintenance.note(tasks, watch.lookedMs);
        // The lag of an index that is behind grows by itself, and the journal may refuse to forget one for a while.
        if (noted
                && judged
                && lags.isEmpty()
                && indexes.stream()
                        .noneMatch(index -> isBehind(index, table) || isAbsent(index, table, TAbsence.DROPPED))) {
            watch.settled = watch.latest;
        }
        indexes.stream()
                .filter(index -> isAbsent(index, table, TAbsence.DROPPED))
                .map(Change.IndexForgotten::new)
                .forEach(this::forget);
        // Explaining an absence reads history, and the answer will not change by itself.
        watch.stuck = !watch.upkeep.asksForWork()
                && indexes.stream().allMatch(index -> isAbsent(index, table, TAbsence.UNKNOWN));
        watch.pauseMs = pauseMs(watch);
        if (maintenance.mayBeDue(watch.target.uri())) {
            maintenance.startNext();
        }
    }

    private static boolean isBehind(KeptIndex index, TDescribeResult table) {
        return table.getHealth().stream()
                .anyMatch(health -> health.getName().equals(index.name()) && health.getUnindexed_rows() > 0);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The next look tries again.
    private void forget(Change.IndexForgotten change) {
        leader.serve(new Request.Append(change));
    }

    private static boolean isAbsent(KeptIndex index, TDescribeResult table, TAbsence why) {
        return Decider.absence(index.name(), table).equals(Optional.of(why));
    }
}

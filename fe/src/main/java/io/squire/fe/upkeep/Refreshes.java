package io.squire.fe.upkeep;

import io.squire.fe.cluster.Leader;
import io.squire.fe.cluster.Request;
import io.squire.fe.config.FeConfig;
import io.squire.fe.job.Services;
import io.squire.fe.state.Answer;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.Job;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.KeptIndexes;
import io.squire.fe.state.Operation;
import io.squire.thrift.TIndexHealth;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Starts the refreshes that are due, on the leader, in turn, and only in room that users leave. Used by one thread. */
final class Refreshes {
    static final String CREATOR = "(max_lag)";

    private final Services services;
    private final Leader leader;
    private final Map<KeptIndexes.Key, Wanted> wanted = new HashMap<>();
    private CompletableFuture<Answer> submitting = CompletableFuture.completedFuture(Answer.done());

    private record Wanted(KeptIndex index, long dueMs) {}

    Refreshes(Services services, Leader leader) {
        this.services = services;
        this.leader = leader;
    }

    /** A refresh is due at half of max_lag, which leaves the other half for the wait and the build. */
    void note(Observations.Sighting sighting, boolean overwritten) {
        KeptIndex index = sighting.index();
        KeptIndexes.Key key = KeptIndexes.Key.of(index);
        Optional<Duration> maxLag = index.policy().maxLag();
        boolean atOnce = overwritten
                || sighting.condition().health().filter(TIndexHealth::isSetFlaw).isPresent()
                || ((index.awaitsTuning() || index.awaitsMending())
                        && sighting.condition().health().isPresent());
        if (maxLag.isEmpty() || !(atOnce || sighting.condition().unindexedRows() > 0)) {
            wanted.remove(key);
            return;
        }
        long due = services.now()
                + (atOnce
                        ? 0
                        : maxLag.get().toMillis() / 2 - sighting.condition().lagMs());
        // The earliest estimate stands, so that a writer whose clock is ahead cannot put a refresh off for ever.
        wanted.merge(
                key,
                new Wanted(index, due),
                (old, fresh) -> old.index().equals(index) && old.dueMs() < due ? old : fresh);
    }

    void startNext() {
        // After a job or an ALTER INDEX, only a new look can tell.
        wanted.values()
                .removeIf(want -> !services.state()
                        .kept()
                        .find(want.index().uri(), want.index().name())
                        .equals(Optional.of(want.index())));
        if (wanted.isEmpty() || !submitting.isDone() || !leader.leads() || !hasRoom()) {
            return;
        }
        long now = services.now();
        wanted.values().stream()
                .filter(want -> want.dueMs() <= now && want.index().attempts().nextMs() <= now)
                .filter(want -> mayStart(want.index().plan(Operation.REFRESH)))
                .min(Comparator.comparingLong(want -> want.index().attempts().job()))
                .ifPresent(want -> {
                    wanted.remove(KeptIndexes.Key.of(want.index()));
                    submitting = leader.serve(new Request.Submit(
                            want.index().plan(Operation.REFRESH),
                            CREATOR,
                            now + services.config().get(FeConfig.ASYNC_DEADLINE).toMillis()));
                });
    }

    private boolean mayStart(IndexPlan plan) {
        return services.jobs().claims().holder(plan.claim()).isEmpty();
    }

    private boolean hasRoom() {
        List<Job> active = services.jobs().unfinished().stream()
                .filter(job -> job.state().isActive())
                .toList();
        long refreshes = active.stream().filter(job -> job.plan().isAutomatic()).count();
        return services.config().get(FeConfig.MUTATION_ENABLED)
                && active.size() < services.config().get(FeConfig.MAX_CONCURRENCY)
                && refreshes < services.config().get(FeConfig.MAX_REFRESHES);
    }
}

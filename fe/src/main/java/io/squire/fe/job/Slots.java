package io.squire.fe.job;

import io.squire.fe.backend.BackendStatus;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.TerminationProof;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses backends for workers. A slot counts as used from its reservation until the journal has proof of the worker's end. */
final class Slots {
    private final Services services;
    private final Map<String, Invocation> reserved = new HashMap<>();

    Slots(Services services) {
        this.services = services;
    }

    /**
     * Takes a slot on the least busy live backend that has one.
     *
     * @param ended invocations whose workers have replied, though the journal does not say so yet
     * @param eligible the backends that may take it
     * @param preferred addresses that come first among equally busy backends
     */
    Optional<Invocation> reserve(
            Invocation.Kind kind,
            @Nullable String segmentUuid,
            Set<String> ended,
            Predicate<BackendStatus> eligible,
            Set<String> preferred) {
        Map<String, Long> used = Stream.concat(
                        reserved.values().stream(),
                        services.jobs().unfinished().stream().flatMap(job -> job.holdingSlots().stream()))
                .filter(invocation -> !ended.contains(invocation.id()))
                .distinct()
                .collect(Collectors.groupingBy(Invocation::backend, Collectors.counting()));
        int limit = services.config().get(FeConfig.MAX_INFLIGHT_PER_BACKEND);
        Optional<Invocation> chosen = candidates(kind).stream()
                .filter(eligible)
                .filter(backend -> used.getOrDefault(backend.address(), 0L) < limit)
                .min(Comparator.<BackendStatus>comparingLong(backend -> used.getOrDefault(backend.address(), 0L))
                        .thenComparing(backend -> !preferred.contains(backend.address())))
                .map(backend -> new Invocation(
                        services.newUuid(),
                        kind,
                        backend.address(),
                        backend.epoch(),
                        segmentUuid,
                        TerminationProof.NONE,
                        0));
        chosen.ifPresent(invocation -> reserved.put(invocation.id(), invocation));
        return chosen;
    }

    List<BackendStatus> candidates(Invocation.Kind kind) {
        return services.link()
                .availableFor(kind == Invocation.Kind.COMMIT ? "lance_index_mutate" : "lance_index_stage");
    }

    /** From now on the job's record holds the slot. */
    void journalled(Invocation invocation) {
        reserved.remove(invocation.id());
    }
}

package io.squire.fe.cluster;

import io.squire.fe.backend.BackendRole;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.job.Services;
import io.squire.fe.state.Change;
import io.squire.fe.state.Journal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Drops each decommissioned backend once nothing runs on it. Used by one thread. */
final class Decommissions {
    /** Time for every frontend to hear of the decommission, and for a heartbeat to show what they had sent. */
    private static final long QUIET_MS = 2000;

    private final Services services;
    private final Map<String, Long> idleSince = new HashMap<>();

    Decommissions(Services services) {
        this.services = services;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A write that fails is tried again.
    void dropIdle(List<BackendStatus> backends, Journal journal) {
        long edits = services.state().edits();
        Set<String> idle = backends.stream()
                .filter(backend -> services.state().backends().get(backend.address()) == BackendRole.DECOMMISSIONED)
                .filter(backend -> !backend.alive() || (backend.load().isIdle() && !holdsSlots(backend.address())))
                .map(BackendStatus::address)
                .collect(Collectors.toSet());
        idleSince.keySet().retainAll(idle);
        for (String address : idle) {
            if (services.now() - idleSince.computeIfAbsent(address, first -> services.now()) >= QUIET_MS) {
                idleSince.remove(address);
                journal.append(new Change.Edit(edits, new Change.BackendSet(address, BackendRole.DROPPED)));
            }
        }
    }

    private boolean holdsSlots(String address) {
        return services.jobs().unfinished().stream()
                .flatMap(job -> job.holdingSlots().stream())
                .anyMatch(invocation -> invocation.backend().equals(address));
    }
}

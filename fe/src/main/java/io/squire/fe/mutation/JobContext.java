package io.squire.fe.mutation;

import io.squire.common.config.Config;
import io.squire.fe.audit.AuditLog;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.config.FeConfig;
import io.squire.fe.job.JobTable;
import io.squire.fe.journal.ClusterState;
import io.squire.fe.journal.Journal;
import java.time.Clock;
import java.util.UUID;
import java.util.random.RandomGenerator;

/** Everything outside itself that the job logic touches. */
public record JobContext(
        JobLoop loop,
        Clock clock,
        RandomGenerator random,
        Config config,
        ClusterState state,
        Journal journal,
        BackendLink link,
        Metadata metadata,
        AuditLog audit) {
    long now() {
        return clock.millis();
    }

    JobTable jobs() {
        return state.jobs();
    }

    /** The deadline for a short call that starts now. */
    long callDeadline() {
        return now() + config.get(FeConfig.METADATA_TIMEOUT).toMillis();
    }

    String newUuid() {
        long version4 = (random.nextLong() & ~0xf000L) | 0x4000L;
        long variant = (random.nextLong() >>> 2) | Long.MIN_VALUE;
        return new UUID(version4, variant).toString();
    }
}

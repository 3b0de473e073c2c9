package io.squire.fe.job;

import io.squire.common.ObjectStore;
import io.squire.common.config.Config;
import io.squire.fe.audit.AuditLog;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobTable;
import io.squire.fe.state.Journal;
import io.squire.fe.state.Plan;
import io.squire.thrift.TLocation;
import java.time.Clock;
import java.util.Optional;
import java.util.UUID;
import java.util.random.RandomGenerator;

/** All that jobs, upkeep and statements touch outside themselves. A simulation replaces the loop, the clock and the journal. */
public record Services(
        JobLoop loop,
        Clock clock,
        RandomGenerator random,
        Config config,
        ClusterState state,
        Journal journal,
        BackendLink link,
        Metadata metadata,
        AuditLog audit) {
    public long now() {
        return clock.millis();
    }

    public JobTable jobs() {
        return state.jobs();
    }

    /**
     * A job's dataset with the keys of this moment. Empty if it needs keys and its catalog was dropped or moved, which
     * the journal allows only once the job is resolved.
     */
    public Optional<TLocation> locate(Plan plan) {
        if (!ObjectStore.holds(plan.uri())) {
            return Optional.of(new TLocation(plan.uri()));
        }
        return state.catalogs()
                .findAt(plan.table().catalog(), plan.catalogLocation())
                .map(catalog -> catalog.locate(plan.uri()));
    }

    /** For a job that is unresolved. Should it have ended meanwhile, the backend refuses a location without keys. */
    public TLocation datasetOf(Job job) {
        return locate(job.plan()).orElseGet(() -> new TLocation(job.plan().uri()));
    }

    /** The deadline for a short call that starts now. */
    public long callDeadline() {
        return now() + config.get(FeConfig.METADATA_TIMEOUT).toMillis();
    }

    public String newUuid() {
        long version4 = (random.nextLong() & ~0xf000L) | 0x4000L;
        long variant = (random.nextLong() >>> 2) | Long.MIN_VALUE;
        return new UUID(version4, variant).toString();
    }

    /** For one term as leader. */
    public Services with(JobLoop termLoop, Journal termJournal, BackendLink termLink) {
        return new Services(termLoop, clock, random, config, state, termJournal, termLink, metadata, audit);
    }
}

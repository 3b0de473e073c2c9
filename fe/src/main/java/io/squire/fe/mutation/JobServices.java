package io.squire.fe.mutation;

import io.squire.common.config.Config;
import io.squire.fe.audit.AuditLog;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.job.JobTable;
import io.squire.fe.journal.ClusterState;
import io.squire.fe.journal.Journal;
import java.time.Clock;

/** What job statements use on any frontend, and what a leader builds its {@link JobContext} from. */
public record JobServices(
        Clock clock,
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
}

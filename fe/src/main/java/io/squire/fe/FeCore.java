package io.squire.fe;

import com.google.common.io.Closer;
import io.squire.common.ClusterSecret;
import io.squire.common.config.Config;
import io.squire.fe.admission.Admission;
import io.squire.fe.audit.AuditFile;
import io.squire.fe.audit.AuditLog;
import io.squire.fe.auth.Accounts;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.backend.BackendRpc;
import io.squire.fe.backend.Backends;
import io.squire.fe.catalog.Catalogs;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.cluster.BackendRoles;
import io.squire.fe.cluster.Editor;
import io.squire.fe.cluster.Frontends;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.cluster.Leadership;
import io.squire.fe.cluster.RootPassword;
import io.squire.fe.config.FeConfig;
import io.squire.fe.http.Metrics;
import io.squire.fe.journal.ClusterState;
import io.squire.fe.journal.Journal;
import io.squire.fe.journal.RaftJournal;
import io.squire.fe.mutation.IndexStatements;
import io.squire.fe.mutation.JobServices;
import io.squire.fe.mutation.JobStatements;
import io.squire.fe.upkeep.IndexChecks;
import io.squire.fe.upkeep.IndexPolicies;
import io.squire.fe.upkeep.IndexSurvey;
import io.squire.fe.upkeep.Observations;
import io.squire.fe.upkeep.Watcher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.Optional;

/** The frontend's services, wired together. Statements reach them through here. */
public record FeCore(
        Config config,
        ClusterState state,
        Journal journal,
        LeaderLink leader,
        Frontends frontends,
        BackendRoles backendRoles,
        BackendLink backends,
        BackendRpc rpc,
        Catalogs catalogs,
        Accounts accounts,
        Metadata metadata,
        IndexStatements indexes,
        JobStatements jobs,
        IndexPolicies policies,
        IndexChecks checks,
        IndexSurvey survey,
        AuditLog audit,
        Metrics metrics,
        Closer resources)
        implements AutoCloseable {
    /** Replays the journal and resumes open jobs. The message of a failure names its cause and remedy. */
    public static FeCore start(Config config, Clock clock) throws IOException {
        Closer resources = Closer.create();
        try {
            ClusterState state = new ClusterState();
            Optional<ClusterSecret> secret = ClusterSecret.read(config.get(FeConfig.CLUSTER_SECRET));
            Backends backends = Backends.start(config, state::backends, secret, clock);
            resources.register(backends::close);
            RaftJournal journal = RaftJournal.open(config, secret, state);
            resources.register(journal::close);
            AuditFile auditFile = new AuditFile(config.get(FeConfig.AUDIT_LOG_DIR));
            resources.register(auditFile::close);
            AuditLog audit = new AuditLog(auditFile, clock);
            Metadata metadata = new Metadata(state.catalogs(), backends, config, clock);
            JobServices services = new JobServices(clock, config, state, journal, backends, metadata, audit);
            Observations observations = new Observations(state.kept());
            Metrics metrics = new Metrics(services, journal.group(), observations);
            backends.awaitFirstHeartbeats();

            // Closed first, so that no job takes the closing of the rest for a fault.
            Leadership leadership = Leadership.start(journal.group(), services, metrics::outcome);
            resources.register(leadership::close);
            resources.register(Watcher.start(services, leadership, observations)::close);
            LeaderLink leader = new LeaderLink(journal, leadership, clock);
            Frontends frontends = new Frontends(journal, leadership, leader, services);
            Editor editor = new Editor(state, leader, audit);
            Accounts accounts = new Accounts(
                    state.users(),
                    state.catalogs(),
                    editor,
                    !config.get(FeConfig.BIND_ADDRESS).isLoopbackAddress());
            RootPassword.ensure(services, leader, accounts);
            return new FeCore(
                    config,
                    state,
                    journal,
                    leader,
                    frontends,
                    new BackendRoles(backends, editor),
                    backends,
                    new BackendRpc(backends),
                    new Catalogs(state.catalogs(), editor, metadata, clock),
                    accounts,
                    metadata,
                    new IndexStatements(services, new Admission(state, metadata, config), leader),
                    new JobStatements(services, leader),
                    new IndexPolicies(state, metadata, editor),
                    new IndexChecks(services, leader),
                    new IndexSurvey(services, observations),
                    audit,
                    metrics,
                    resources);
        } catch (IOException | RuntimeException e) {
            resources.close();
            throw e;
        }
    }

    @Override
    public void close() {
        try {
            resources.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

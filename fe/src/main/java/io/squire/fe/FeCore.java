package io.squire.fe;

import com.google.common.io.Closer;
import io.squire.common.DebugPoints;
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
import io.squire.fe.config.FeConfig;
import io.squire.fe.journal.ClusterState;
import io.squire.fe.journal.Editor;
import io.squire.fe.journal.Journal;
import io.squire.fe.journal.RaftJournal;
import io.squire.fe.mutation.IndexStatements;
import io.squire.fe.mutation.JobContext;
import io.squire.fe.mutation.JobEngine;
import io.squire.fe.mutation.JobStatements;
import io.squire.fe.mutation.ThreadJobLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Clock;

/** The frontend's services, wired together. Statements reach them through here. */
public record FeCore(
        Config config,
        ClusterState state,
        Journal journal,
        BackendLink backends,
        BackendRpc rpc,
        Catalogs catalogs,
        Accounts accounts,
        Metadata metadata,
        IndexStatements indexes,
        JobStatements jobs,
        AuditLog audit,
        Closer resources)
        implements AutoCloseable {
    /** Replays the journal and resumes open jobs. The message of a failure names its cause and remedy. */
    public static FeCore start(Config config, Clock clock) throws IOException {
        Closer resources = Closer.create();
        try {
            Backends backends = Backends.start(config, clock);
            resources.register(backends::close);
            ClusterState state = new ClusterState();
            RaftJournal journal = RaftJournal.open(config, state);
            resources.register(journal::close);
            boolean beyondLoopback = !config.get(FeConfig.BIND_ADDRESS).isLoopbackAddress();
            if (beyondLoopback && !state.users().rootHasPassword()) {
                throw new IOException("bind_address is beyond loopback, and root has no password; start on 127.0.0.1,"
                        + " run SET PASSWORD = PASSWORD('...') as root, then change bind_address");
            }
            AuditFile auditFile = new AuditFile(config.get(FeConfig.AUDIT_LOG_DIR));
            resources.register(auditFile::close);
            // Closed first, so that no job takes the closing of the rest for a fault.
            ThreadJobLoop loop = new ThreadJobLoop(DebugPoints.in(config.get(FeConfig.DEBUG_POINT_DIR)));
            resources.register(loop::close);

            AuditLog audit = new AuditLog(auditFile, clock);
            Editor editor = new Editor(journal, audit);
            Metadata metadata = new Metadata(state.catalogs(), backends, config, clock);
            JobContext context =
                    new JobContext(loop, clock, new SecureRandom(), config, state, journal, backends, metadata, audit);
            JobEngine engine = new JobEngine(context);
            backends.awaitFirstHeartbeats();
            engine.start();
            return new FeCore(
                    config,
                    state,
                    journal,
                    backends,
                    new BackendRpc(backends),
                    new Catalogs(state.catalogs(), editor, metadata, clock),
                    new Accounts(state.users(), state.catalogs(), editor, beyondLoopback),
                    metadata,
                    new IndexStatements(context, new Admission(state.catalogs(), metadata, config), engine),
                    new JobStatements(context, engine),
                    audit,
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

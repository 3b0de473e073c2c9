package io.squire.fe.session;

import io.squire.fe.FeCore;
import io.squire.fe.auth.Account;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.error.UnknownTableException;
import io.squire.fe.http.Metrics;
import io.squire.fe.mysql.ClientSession;
import io.squire.fe.query.Queries;
import io.squire.fe.schema.InformationSchema;
import io.squire.fe.sql.Statement;
import io.squire.fe.time.Budget;
import java.time.Clock;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;

/** All sessions of a frontend, and the executors that they share. Thread-safe. */
public final class Sessions implements ClientSession.Factory {
    private final FeCore core;
    private final Clock clock;
    private final Map<Long, Session> open = new ConcurrentSkipListMap<>();
    private final BrowseExecutor browser;
    private final Handlers handlers;
    private final Handlers permissions;
    private final InformationSchema system;

    public Sessions(FeCore core, Clock clock) {
        this.core = core;
        this.clock = clock;
        this.browser = new BrowseExecutor(core.catalogs(), core.metadata());
        this.system = new InformationSchema(core.catalogs(), core.metadata(), core.survey());
        core.metrics().countConnections(open);
        JobAccess jobAccess = new JobAccess(core.jobs(), core.catalogs());
        this.permissions = new Handlers(List.of(new Permissions(jobAccess)));
        this.handlers = new Handlers(List.of(
                browser,
                new AccountExecutor(core.accounts(), Collections.unmodifiableCollection(open.values())),
                new CatalogExecutor(core.catalogs()),
                new IndexExecutor(core.indexes(), core.metadata()),
                new UpkeepExecutor(core.policies(), core.checks()),
                new JobExecutor(core.jobs(), core.catalogs(), jobAccess),
                new AdminExecutor(core, clock),
                new ProcessExecutor(Collections.unmodifiableMap(open), clock),
                new VariableExecutor(),
                new QueryExecutor(new Queries(core, clock))));
    }

    @Override
    public ClientSession open(ClientSession.Client client) {
        SessionState state = new SessionState(client, core.catalogs(), clock);
        core.accounts().find(client.user()).ifPresent(state::findHome);
        Session session = new Session(client, this, state, clock);
        open.put(client.id(), session);
        return session;
    }

    /** Makes a change on any frontend hold for this statement. Index DDL has a number for failing before the send. */
    void catchUp(Statement statement, Budget budget) {
        if (statement instanceof Statement.ShowFrontends) {
            // It is needed most when there is no leader.
            core.leader().inTouch(budget.endingWithin(LeaderLink.GRACE));
            return;
        }
        try {
            core.leader().catchUp(budget);
        } catch (SqlException e) {
            throw statement instanceof Statement.CreateIndex
                            || statement instanceof Statement.DropIndex
                            || statement instanceof Statement.BuildIndex
                    ? new SqlException(ErrorCode.MUTATION_REJECTED, "Nothing was committed. " + e.getMessage(), e)
                    : e;
        }
    }

    /** Read anew for each statement, so that a changed grant holds at once. */
    Account accountOf(ClientSession.Client client) {
        return core.accounts()
                .find(client.user())
                .filter(account -> account.id() == client.account())
                .orElseThrow(() -> new SqlException(
                        ErrorCode.ACCESS_DENIED, "User '" + client.user() + "' has been dropped; log in again"));
    }

    /** Does a statement's work, if the user may. */
    void authorised(Statement statement, Execution run, BiConsumer<Statement, Execution> work) {
        try {
            permissions.execute(statement, run);
            work.accept(statement, run);
        } catch (UnknownTableException e) {
            throw run.user().seesWholeDatabases() ? e : e.withoutSuggestion();
        } catch (SqlException e) {
            if (e.code().isDenial()
                    || (e.getCause() instanceof SqlException cause
                            && cause.code().isDenial())) {
                core.audit().denied(run.caller(), statement.getClass().getSimpleName(), e);
            }
            throw e;
        }
    }

    void execute(Statement statement, Execution run) {
        handlers.execute(statement, run);
    }

    Metrics metrics() {
        return core.metrics();
    }

    InformationSchema system() {
        return system;
    }

    BrowseExecutor browser() {
        return browser;
    }

    void forgetIfDone(Session session) {
        if (session.isDone()) {
            open.remove(session.client().id());
        }
    }
}

package io.squire.fe.session;

import io.squire.fe.audit.QueryLog;
import io.squire.fe.cluster.Editor;
import io.squire.fe.cluster.Frontends;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.error.UnknownTableException;
import io.squire.fe.job.Services;
import io.squire.fe.query.Queries;
import io.squire.fe.schema.InformationSchema;
import io.squire.fe.service.Accounts;
import io.squire.fe.service.ApiKeys;
import io.squire.fe.service.BackendRoles;
import io.squire.fe.service.Catalogs;
import io.squire.fe.service.IndexChecks;
import io.squire.fe.service.IndexPolicies;
import io.squire.fe.service.IndexStatements;
import io.squire.fe.service.JobStatements;
import io.squire.fe.service.Metrics;
import io.squire.fe.service.RuleStatements;
import io.squire.fe.service.TableNames;
import io.squire.fe.service.TablePolicies;
import io.squire.fe.service.TableStatements;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Account;
import io.squire.fe.time.Budget;
import io.squire.fe.upkeep.IndexSurvey;
import io.squire.fe.upkeep.Observations;
import io.squire.fe.upkeep.TableSurvey;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;

/** All sessions of a frontend, and the executors that they share. Thread-safe. */
public final class Sessions implements ClientSession.Factory {
    private static final Duration QUOTA_GRACE = Duration.ofMillis(250);

    private final UserQuotas quotas = new UserQuotas(QUOTA_GRACE);
    private final QueryLog log;
    private final LongAdder statements = new LongAdder();
    private final LongAdder connections = new LongAdder();
    private final Services services;
    private final LeaderLink leader;
    private final Metrics metrics;
    private final Catalogs catalogs;
    private final Map<Long, Session> open = new ConcurrentSkipListMap<>();
    private final BrowseExecutor browser;
    private final Queries queries;
    private final Handlers handlers;
    private final Handlers permissions;
    private final InformationSchema system;

    public Sessions(
            Services services,
            LeaderLink leader,
            Frontends frontends,
            Observations observations,
            Metrics metrics,
            QueryLog log) {
        this.log = log;
        Editor editor = new Editor(services, leader);
        this.services = services;
        this.leader = leader;
        this.metrics = metrics;
        this.catalogs = new Catalogs(services, editor);
        this.browser = new BrowseExecutor(catalogs, services.metadata());
        this.system = new InformationSchema(
                catalogs,
                services.metadata(),
                new IndexSurvey(services, observations),
                () -> new TableSurvey(services, observations),
                log);
        metrics.countConnections(open);
        JobStatements jobs = new JobStatements(services, leader);
        JobAccess jobAccess = new JobAccess(jobs, catalogs);
        this.permissions = new Handlers(List.of(new Permissions(jobAccess)));
        this.queries = new Queries(services, metrics, observations);
        this.handlers = new Handlers(List.of(
                browser,
                new AccountExecutor(new Accounts(services, editor), Collections.unmodifiableCollection(open.values())),
                new ApiKeyExecutor(new ApiKeys(services, editor), services.config()),
                new CatalogExecutor(catalogs),
                new IndexExecutor(new IndexStatements(services, leader), services.metadata()),
                new UpkeepExecutor(
                        new IndexPolicies(services.state(), services.metadata(), editor),
                        new IndexChecks(services, leader)),
                new TableExecutor(
                        new TableStatements(services, leader),
                        new TablePolicies(services, editor),
                        new RuleStatements(services, editor)),
                new JobExecutor(jobs, catalogs, jobAccess),
                new AdminExecutor(services, frontends, new BackendRoles(services.link(), editor)),
                new ProcessExecutor(Collections.unmodifiableMap(open), services.clock()),
                new StatusExecutor(
                        Collections.unmodifiableCollection(open.values()),
                        connections::sum,
                        statements::sum,
                        log,
                        services.clock()),
                new VariableExecutor(),
                new WriteExecutor(services, queries, new TableNames(services, leader)),
                new QueryExecutor(queries)));
    }

    @Override
    public ClientSession open(ClientSession.Client client) {
        SessionState state = new SessionState(client, catalogs, services.clock());
        services.state().users().find(client.user()).ifPresent(state::findHome);
        Session session = new Session(client, this, state, services.clock());
        open.put(client.id(), session);
        connections.increment();
        return session;
    }

    /** Makes a change on any frontend hold for this statement. Index DDL has a number for failing before the send. */
    void catchUp(Statement statement, Budget budget) {
        if (statement instanceof Statement.ShowFrontends) {
            // It is needed most when there is no leader.
            leader.inTouch(budget.endingWithin(LeaderLink.GRACE));
            return;
        }
        try {
            leader.catchUp(budget);
        } catch (SqlException e) {
            if (statement instanceof Statement.Modify) {
                throw new SqlException(ErrorCode.WRITE_UNAVAILABLE, "Nothing was written. " + e.getMessage(), e);
            }
            throw statement instanceof Statement.CreateIndex
                            || statement instanceof Statement.DropIndex
                            || statement instanceof Statement.BuildIndex
                            || statement instanceof Statement.Optimize
                            || statement instanceof Statement.Vacuum
                    ? new SqlException(ErrorCode.MUTATION_REJECTED, "Nothing was committed. " + e.getMessage(), e)
                    : e;
        }
    }

    /** Read anew for each statement, so that a changed grant holds at once. */
    Optional<Account> findAccount(ClientSession.Client client) {
        return services.state().users().find(client.user()).filter(account -> account.id() == client.account());
    }

    Account accountOf(ClientSession.Client client) {
        return findAccount(client)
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
                services.audit().denied(run.caller(), statement.getClass().getSimpleName(), e);
            }
            throw e;
        }
    }

    void execute(Statement statement, Execution run) {
        handlers.execute(statement, run);
    }

    void countStatement() {
        statements.increment();
    }

    QueryLog log() {
        return log;
    }

    UserQuotas quotas() {
        return quotas;
    }

    Metrics metrics() {
        return metrics;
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

    Queries queries() {
        return queries;
    }
}

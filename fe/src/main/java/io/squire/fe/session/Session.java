package io.squire.fe.session;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.squire.fe.audit.Caller;
import io.squire.fe.audit.QueryRecord;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.Blame;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Parameter;
import io.squire.fe.sql.RowFilter;
import io.squire.fe.sql.SqlText;
import io.squire.fe.sql.Statement;
import io.squire.fe.sql.Template;
import io.squire.fe.state.Account;
import io.squire.fe.state.UserLimit;
import io.squire.fe.time.Budget;
import io.squire.thrift.TDescribeRequest;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One client's statements, from text to executor. */
final class Session implements ClientSession {
    private static final String UNPARSED = "Unparsed";
    private static final int MAX_SHOWN_CHARS = 1024;

    private static final int MAX_TEMPLATE_CHARS = 2048;

    private final Cache<String, Template> templates =
            CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(16).build();
    private final Client client;
    private final QueryRecord.Origin origin;
    private final Sessions sessions;
    private final SessionState state;
    private final Clock clock;
    private final Warnings warnings = new Warnings();
    private volatile Activity activity;
    private volatile boolean closed;
    private volatile UserQuotas.@Nullable Permit connection;
    private boolean lastFailed;

    /**
     * What the session is doing.
     *
     * @param budget empty while it is idle
     * @param text for SHOW PROCESSLIST, free of secrets
     */
    record Activity(long sinceMs, Optional<Budget> budget, String text, boolean endsWithClient) {}

    Session(Client client, Sessions sessions, SessionState state, Clock clock) {
        this.client = client;
        this.origin = new QueryRecord.Origin(
                client.user(), client.account(), client.protocol(), client.id(), client.address());
        this.sessions = sessions;
        this.state = state;
        this.clock = clock;
        this.activity = idle();
    }

    @Override
    public void admit() {
        UserQuotas.Permit permit;
        try {
            permit = sessions.quotas().acquire(sessions.accountOf(client), UserLimit.MAX_USER_CONNECTIONS);
        } catch (SqlException e) {
            sessions.metrics().failure(e.blame());
            noteFailure("(new connection)", e.code());
            throw e;
        }
        connection = permit;
        if (closed) {
            permit.release();
        }
    }

    @Override
    public void execute(String sql, List<Parameter> parameters, RowSink rows) {
        run(
                trace -> trace.parse(
                        parameters.isEmpty() || sql.length() > MAX_TEMPLATE_CHARS
                                ? new Template(sql)
                                : templates.asMap().computeIfAbsent(sql, Template::new),
                        parameters),
                sql,
                rows,
                sessions::execute,
                sessions.log()::add);
    }

    @Override
    public void execute(Statement statement, String text, RowSink rows) {
        run(statement, text, rows, sessions::execute);
    }

    @Override
    public void noteFailure(String text, ErrorCode error) {
        if (!lastFailed) {
            StatementTrace trace = new StatementTrace(RowSink.NONE, text, clock.millis());
            trace.keepText();
            sessions.log().add(trace.end(origin, UNPARSED, error.number()));
        }
    }

    @Override
    public TableSnapshot describe(Name table, UnaryOperator<TDescribeRequest> options) {
        List<TableSnapshot> found = new ArrayList<>();
        run(
                new Statement.ShowIndex(table, RowFilter.NONE),
                "DESC " + table,
                RowSink.NONE,
                (statement, run) -> found.add(sessions.browser().describe(table, options, run)));
        return found.get(0);
    }

    @Override
    public int prepare(String sql) {
        StatementTrace trace = new StatementTrace(RowSink.NONE, sql, clock.millis());
        try {
            return SqlText.prepare(sql);
        } catch (SqlException e) {
            sessions.log().add(trace.end(origin, UNPARSED, e.code().number()));
            throw e;
        }
    }

    @Override
    public List<Column> resultColumns(String sql, int parameters) {
        List<Column> columns = new ArrayList<>();
        try {
            if (SqlText.statement(sql, Collections.nCopies(parameters, new Parameter.Text("0")))
                    instanceof Statement.Select select) {
                run(
                        trace -> select,
                        sql,
                        RowSink.NONE,
                        (statement, run) -> columns.addAll(sessions.queries().columns(select.query(), run)),
                        notExecuted -> {});
            }
        } catch (SqlException e) {
            // Its execution says what is wrong, if anything is with the real values.
            warnings.clear();
        }
        return columns;
    }

    @Override
    public void useDatabase(String name) {
        run(
                trace -> {
                    trace.keepText();
                    return new Statement.Use(sessions.browser().databaseNamed(name));
                },
                "USE " + name,
                RowSink.NONE,
                sessions::execute,
                sessions.log()::add);
    }

    @Override
    public List<Column> columnsOf(String table) {
        Statement.Describe statement = new Statement.Describe(Name.of(table), false, RowFilter.NONE);
        List<Column> columns = new ArrayList<>();
        run(
                statement,
                "DESC " + table,
                RowSink.NONE,
                (described, run) -> columns.addAll(sessions.browser().columns(statement.table(), run)));
        return columns;
    }

    @Override
    public void reset() {
        warnings.clear();
        state.reset();
    }

    @Override
    public int warningCount() {
        return warnings.list().size();
    }

    @Override
    public boolean autocommit() {
        return state.get(Variable.AUTOCOMMIT).isTrue();
    }

    @Override
    public void close() {
        closed = true;
        Optional.ofNullable(connection).ifPresent(UserQuotas.Permit::release);
        stopIfAbandoned();
        sessions.forgetIfDone(this);
    }

    Client client() {
        return client;
    }

    SessionState state() {
        return state;
    }

    Activity activity() {
        return activity;
    }

    /** A change that outlives its client stays listed, so that KILL QUERY can still reach it. */
    boolean isDone() {
        return closed && activity.budget().isEmpty();
    }

    void cancel() {
        activity.budget().ifPresent(Budget::cancel);
    }

    /** For a statement that is already built, and whose text holds no value. */
    private void run(Statement statement, String text, RowSink rows, BiConsumer<Statement, Execution> work) {
        run(
                trace -> {
                    trace.keepText();
                    return statement;
                },
                text,
                rows,
                work,
                sessions.log()::add);
    }

    private void run(
            Function<StatementTrace, Statement> parse,
            String text,
            RowSink rows,
            BiConsumer<Statement, Execution> work,
            Consumer<QueryRecord> log) {
        state.limitTimeout(sessions.findAccount(client).flatMap(user -> user.limit(UserLimit.QUERY_TIMEOUT)));
        Budget budget = Budget.start(
                clock,
                Duration.ofSeconds(state.get(Variable.QUERY_TIMEOUT).toNumber().longValue()));
        activity = new Activity(clock.millis(), Optional.of(budget), "", false);
        Optional<Statement> parsed = Optional.empty();
        int error = ErrorCode.GENERIC.number();
        Blame blame = Blame.SERVER;
        StatementTrace trace = new StatementTrace(rows, text, clock.millis());
        try (QuerySlot slot = new QuerySlot(sessions.quotas())) {
            Statement given = parse.apply(trace);
            Statement statement = given instanceof Statement.Execute named
                    ? state.statements().resolve(named, state, trace)
                    : given;
            parsed = Optional.of(statement);
            if (!(statement instanceof Statement.ShowWarnings)) {
                warnings.clear();
            }
            begin(
                    budget,
                    statement instanceof Statement.Secret ? "(hidden)" : text,
                    !(statement instanceof Statement.Lasting));
            Supplier<Account> current = Suppliers.memoize(() -> {
                sessions.catchUp(statement, budget);
                return arrive();
            });
            Account user = statement instanceof Statement.Local ? arrive() : current.get();
            state.lookUpWith(database ->
                    user.sees(database.scope()) && sessions.browser().isListed(database, budget));
            Caller caller = new Caller(client.user(), client.id(), budget);
            sessions.authorised(
                    statement,
                    new Execution(state, warnings, caller, user, current, sessions.system(), trace, slot, false, trace),
                    work);
            error = 0;
        } catch (SqlException e) {
            error = e.code().number();
            blame = e.blame();
            if (parsed.isEmpty()) {
                warnings.clear();
            }
            // The usual advice is to raise the session's timeout, which would not help.
            SqlException failure = e.code() == ErrorCode.QUERY_TIMEOUT && state.isTimeoutLimited()
                    ? new SqlException(e.code(), "The statement ran out of time. " + state.timeoutAdvice(), e)
                    : e;
            warnings.fail(failure);
            throw failure;
        } finally {
            QueryRecord ended = trace.end(
                    origin, parsed.map(kind -> kind.getClass().getSimpleName()).orElse(UNPARSED), error);
            sessions.countStatement();
            sessions.metrics().statement(ended.type(), error, ended.duration());
            lastFailed = error != 0;
            if (lastFailed) {
                sessions.metrics().failure(blame);
            }
            if (lastFailed || !isSessionSetup(parsed.orElseThrow())) {
                log.accept(ended);
            }
            activity = idle();
            sessions.forgetIfDone(this);
        }
    }

    /** Drivers send many such statements, which would only push the others out of the query log. */
    private static boolean isSessionSetup(Statement statement) {
        return statement instanceof Statement.Local && !(statement instanceof Statement.Select);
    }

    private Account arrive() {
        Account user = sessions.accountOf(client);
        state.findHome(user);
        return user;
    }

    private void begin(Budget budget, String text, boolean endsWithClient) {
        activity = new Activity(
                activity.sinceMs(), Optional.of(budget), Ascii.truncate(text, MAX_SHOWN_CHARS, "..."), endsWithClient);
        stopIfAbandoned();
    }

    private void stopIfAbandoned() {
        Activity now = activity;
        if (closed && now.endsWithClient()) {
            now.budget().ifPresent(Budget::cancel);
        }
    }

    private Activity idle() {
        return new Activity(clock.millis(), Optional.empty(), "", false);
    }
}

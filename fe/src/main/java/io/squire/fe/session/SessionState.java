package io.squire.fe.session;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.squire.common.Spelling;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.Evaluator;
import io.squire.fe.result.Value;
import io.squire.fe.schema.InformationSchema;
import io.squire.fe.service.Catalogs;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Account;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a session remembers between statements. Only its own statements change it; others may read where it is. */
final class SessionState implements Environment {
    /** The catalog that {@code squire local} makes. */
    private static final String PREFERRED_CATALOG = "lance";

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    private static final NamedValues NO_USER_VARIABLES = new NamedValues("user variables");

    private final ClientSession.Client client;
    private final Catalogs catalogs;
    private final Clock clock;
    private final NamedStatements statements = new NamedStatements();
    private Map<Variable, Value> changed = Map.of();
    private NamedValues own = NO_USER_VARIABLES;
    private volatile @Nullable Database current;

    private boolean wrote;
    private Predicate<Database> visible = database -> false;
    private Optional<Integer> timeoutLimit = Optional.empty();

    /** A database's full name. */
    record Database(String catalog, String name) {
        static Database of(TableName table) {
            return new Database(table.catalog(), table.database());
        }

        boolean isSystem() {
            return name.equalsIgnoreCase(InformationSchema.NAME);
        }

        /** information_schema is open to whoever sees its catalog. */
        Scope scope() {
            return isSystem() ? Scope.of(catalog) : Scope.of(catalog, name);
        }
    }

    SessionState(ClientSession.Client client, Catalogs catalogs, Clock clock) {
        this.client = client;
        this.catalogs = catalogs;
        this.clock = clock;
    }

    /** A session that is nowhere enters the obvious catalog, as soon as there is one. */
    void findHome(Account user) {
        if (current == null) {
            List<Catalog> all = catalogs.list().stream()
                    .filter(catalog -> user.sees(Scope.of(catalog.name())))
                    .toList();
            all.stream()
                    .filter(catalog -> all.size() == 1 || catalog.name().equals(PREFERRED_CATALOG))
                    .forEach(this::enter);
        }
    }

    void enter(Catalog catalog) {
        enter(new Database(catalog.name(), catalog.rootDatabase()));
    }

    void enter(Database database) {
        current = database;
    }

    void leave(String catalog) {
        if (isIn(catalog)) {
            current = null;
        }
    }

    boolean isIn(String catalog) {
        return current().filter(database -> database.catalog().equals(catalog)).isPresent();
    }

    /** Whether no network sees what the client is sent. */
    boolean isPrivate() {
        return client.secure()
                || InetAddresses.forString(HostAndPort.fromString(client.address())
                                .getHost()
                                .replaceFirst("%.*", ""))
                        .isLoopbackAddress();
    }

    Optional<Database> current() {
        return Optional.ofNullable(current);
    }

    Database database() {
        return current()
                .orElseThrow(() -> new SqlException(
                        ErrorCode.NO_DATABASE_SELECTED,
                        catalogs.list().isEmpty()
                                ? "There is no catalog; run CREATE CATALOG lance PROPERTIES (\"type\"=\"lance\", \"warehouse\"=\"/path/to/datasets\")"
                                : "No database selected; run USE catalog.database, or write the name in full"));
    }

    Database database(Name name) {
        if (name.size() > 2) {
            throw SqlException.generic(
                    "'" + name + "' has too many parts; put a database name that holds dots in backticks");
        }
        if (name.size() == 2) {
            return new Database(name.parts().get(0), name.last());
        }
        // A driver that connected to catalog.database quotes that as one name. A nested database may be spelt the same.
        return catalogs.qualified(name.last())
                .filter(full -> current()
                        .map(here -> new Database(here.catalog(), name.last()))
                        .filter(visible)
                        .isEmpty())
                .map(this::database)
                .orElseGet(() -> new Database(database().catalog(), name.last()));
    }

    /** Says for the statement that is starting which databases exist, as far as its user may know. */
    void lookUpWith(Predicate<Database> exists) {
        visible = exists;
    }

    Database databaseOrCurrent(Optional<Name> name) {
        return name.map(this::database).orElseGet(this::database);
    }

    /** As in Doris, {@code *.*} is the current catalog; everything is {@code *.*.*}. */
    Scope scope(Statement.Target target) {
        if (target.names().size() + target.stars() == 2 && !target.names().isEmpty()) {
            Database database = database(Name.of(target.names().get(0)));
            return new Scope(Stream.concat(
                            Stream.of(database.catalog(), database.name()),
                            target.names().stream().skip(1))
                    .toList());
        }
        List<String> start = switch (target.names().size() + target.stars()) {
            case 1 -> List.of(database().catalog(), database().name());
            case 2 -> List.of(database().catalog());
            default -> List.of();
        };
        return new Scope(Stream.concat(start.stream(), target.names().stream()).toList());
    }

    TableName table(Name name) {
        Database database =
                name.size() == 1 ? database() : database(new Name(name.parts().subList(0, name.size() - 1)));
        return new TableName(database.catalog(), database.name(), name.last());
    }

    Value get(Variable variable) {
        return variable == Variable.QUERY_TIMEOUT && isTimeoutLimited()
                ? Value.of(timeoutLimit.orElseThrow())
                : changed.getOrDefault(variable, variable.initial());
    }

    /** The user's query_timeout, which is the session's default and also its ceiling. */
    void limitTimeout(Optional<Integer> seconds) {
        timeoutLimit = seconds;
    }

    /** Whether the user's limit decides the timeout, since the session has not asked for less. */
    boolean isTimeoutLimited() {
        Value asked = changed.get(Variable.QUERY_TIMEOUT);
        return timeoutLimit
                .filter(limit -> asked == null || asked.toNumber().longValue() >= limit)
                .isPresent();
    }

    /** Says why a longer timeout has no effect. */
    String timeoutAdvice() {
        return "User '%s' is limited to a query_timeout of %d s, which only an administrator can raise, with SET PROPERTY FOR %s"
                .formatted(client.user(), timeoutLimit.orElseThrow(), Spelling.quoted(client.user()));
    }

    /** Whether the session has asked for a longer timeout than the user's limit allows. */
    boolean exceedsTimeoutLimit() {
        return isTimeoutLimited()
                && !get(Variable.QUERY_TIMEOUT)
                        .equals(changed.getOrDefault(Variable.QUERY_TIMEOUT, get(Variable.QUERY_TIMEOUT)));
    }

    /** Sets all of them, or none if one is refused. */
    void set(List<Statement.Assignment> assignments) {
        Map<Variable, Value> next = new HashMap<>(changed);
        NamedValues nextOwn = own;
        for (Statement.Assignment assignment : assignments) {
            if (assignment.variable().startsWith("@")) {
                nextOwn = nextOwn.with(
                        assignment.variable(),
                        assignment
                                .value()
                                .map(value -> Evaluator.constant(value, this))
                                .orElse(Value.none()));
                continue;
            }
            Variable variable = Variable.named(assignment.variable());
            if (assignment.global()) {
                throw SqlException.generic(
                        "SET GLOBAL is not supported; run SET " + variable.sqlName() + " = ... in each session"
                                + (variable == Variable.QUERY_TIMEOUT
                                        ? ", or limit all sessions of a user with SET PROPERTY FOR 'user' 'query_timeout' = 'seconds'"
                                        : ""));
            }
            assignment
                    .value()
                    .ifPresentOrElse(
                            value -> next.put(variable, variable.checked(Evaluator.constant(value, this))),
                            () -> next.remove(variable));
        }
        changed = next;
        own = nextOwn;
    }

    NamedStatements statements() {
        return statements;
    }

    void noteWrite() {
        wrote = true;
    }

    /** Tells whether the session has written since the last BEGIN, COMMIT or ROLLBACK. */
    boolean endTransaction() {
        boolean written = wrote;
        wrote = false;
        return written;
    }

    void reset() {
        wrote = false;
        statements.clear();
        own = NO_USER_VARIABLES;
        changed = Map.of();
    }

    /** In the session's zone; empty for 0, which means never. */
    String time(long epochMs) {
        return epochMs == 0 ? "" : TIME.format(Instant.ofEpochMilli(epochMs).atZone(zone()));
    }

    @Override
    public Value variable(String name, boolean global) {
        if (name.startsWith("@")) {
            return own.get(name);
        }
        Variable variable = Variable.named(name);
        if (variable == Variable.HAVE_SSL) {
            return Value.of(client.secure() ? "YES" : "DISABLED");
        }
        return global ? variable.initial() : get(variable);
    }

    @Override
    public Optional<Value> function(String name) {
        return Optional.ofNullable(
                switch (name) {
                    case "database", "schema" ->
                        current().map(database -> Value.of(database.name())).orElse(Value.none());
                    case "current_catalog" ->
                        current().map(database -> Value.of(database.catalog())).orElse(Value.none());
                    case "version" -> get(Variable.VERSION);
                    case "connection_id" -> Value.of(client.id());
                    case "user", "session_user", "system_user" ->
                        Value.of(client.user() + "@"
                                + HostAndPort.fromString(client.address()).getHost());
                    case "current_user" -> Value.of(client.user() + "@%");
                    case "now", "current_timestamp" -> Value.of(clock.instant(), zone());
                    default -> null;
                });
    }

    @Override
    public ZoneId zone() {
        return ZoneId.of(get(Variable.TIME_ZONE).text());
    }
}

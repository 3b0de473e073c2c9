package io.squire.fe.session;

import io.squire.common.Spelling;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Column;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.result.ResultColumns;
import io.squire.fe.result.Value;
import io.squire.fe.schema.InformationSchema;
import io.squire.fe.schema.TableDefinition;
import io.squire.fe.schema.TableListings;
import io.squire.fe.service.Catalogs;
import io.squire.fe.session.SessionState.Database;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.SqlText;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Privilege;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import io.squire.fe.time.Budget;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TField;
import io.squire.thrift.TLocation;
import java.util.List;
import java.util.function.UnaryOperator;

/** Moves between databases, lists them and their tables, and refreshes caches. */
final class BrowseExecutor implements Handlers.Family {
    private final Catalogs catalogs;
    private final Metadata metadata;

    BrowseExecutor(Catalogs catalogs, Metadata metadata) {
        this.catalogs = catalogs;
        this.metadata = metadata;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(Statement.Switch.class, (statement, run) -> run.state().enter(catalogs.get(statement.catalog())));
        handlers.on(Statement.Use.class, (statement, run) -> use(statement.database(), run));
        handlers.on(
                Statement.ShowCreateTable.class,
                (statement, run) -> run.show(
                        TableDefinition.of(metadata.withIndexes(run.state().table(statement.table()), run.budget()))));
        handlers.on(Statement.ShowDatabases.class, this::showDatabases);
        handlers.on(Statement.ShowTables.class, this::showTables);
        handlers.on(Statement.Describe.class, this::describe);
        handlers.on(Statement.ShowTableStatus.class, this::showTableStatus);
        handlers.on(Statement.ShowCreateDatabase.class, (statement, run) -> {
            String name = existing(run.state().database(statement.database()), run.budget())
                    .name();
            run.show(Listing.ofText(
                    List.of("Database", "Create Database"),
                    List.of(List.of(name, "CREATE DATABASE " + Spelling.quoted(name)))));
        });
        handlers.on(Statement.RefreshCatalog.class, (statement, run) -> refresh(statement.catalog(), run));
        handlers.on(
                Statement.RefreshDatabase.class,
                (statement, run) -> refresh(
                        existing(run.state().database(statement.database()), run.budget())
                                .catalog(),
                        run));
        handlers.on(Statement.RefreshTable.class, (statement, run) -> {
            TableName table = run.state().table(statement.table());
            metadata.dropCachesOfTable(table, !mayEvict(Scope.of(table), run), run.budget());
        });
    }

    private void refresh(String catalog, Execution run) {
        metadata.dropCachesOfCatalog(catalog, !mayEvict(Scope.of(catalog), run), run.budget());
    }

    /** Evicting slows everybody's searches, and lifting a quarantine lets a query crash the backend again. */
    private static boolean mayEvict(Scope scope, Execution run) {
        boolean may = run.user().has(Privilege.ALTER, scope);
        if (!may) {
            run.warn("Resident indexes and any quarantine after a crash were kept; dropping them needs ALTER_PRIV on "
                    + scope);
        }
        return may;
    }

    /** For a name from the protocol, which has no quotes to tell {@code catalog.db} from a database with a dot. */
    Name databaseNamed(String text) {
        return text.contains("`")
                ? SqlText.name(text)
                : catalogs.qualified(text).orElse(Name.of(text));
    }

    /** Whether the cached listing has it. */
    boolean isListed(Database database, Budget budget) {
        return catalogs.find(database.catalog()).isPresent()
                && metadata.databases(database.catalog(), budget).contains(database.name());
    }

    List<Column> columns(Name table, Execution run) {
        return latest(table, run).fields().stream()
                .map(field -> ResultColumns.of(field.getName(), field))
                .toList();
    }

    TableSnapshot describe(Name table, UnaryOperator<TDescribeRequest> options, Execution run) {
        return metadata.describe(run.state().table(table), options, run.budget());
    }

    private TableSnapshot latest(Name name, Execution run) {
        TableName table = run.state().table(name);
        return Database.of(table).isSystem()
                ? new TableSnapshot(
                        table,
                        catalogs.get(table.catalog()),
                        new TLocation(""),
                        new TDescribeResult().setFields(InformationSchema.fields(table.table())))
                : metadata.latest(table, run.budget());
    }

    private void use(Name name, Execution run) {
        try {
            run.state().enter(existing(run.state().database(name), run.budget()));
        } catch (SqlException e) {
            boolean unknown = e.code() == ErrorCode.UNKNOWN_DATABASE || e.code() == ErrorCode.NO_DATABASE_SELECTED;
            throw catalogs.find(name.toString())
                    .filter(catalog -> unknown && run.user().sees(Scope.of(catalog.name())))
                    .map(catalog -> new SqlException(
                            ErrorCode.UNKNOWN_DATABASE,
                            "'" + name + "' is a catalog, not a database; use " + name + "." + catalog.rootDatabase(),
                            e))
                    .orElse(e);
        }
    }

    /** The root database always exists, so a client can enter it while no backend is alive. */
    private Database existing(Database database, Budget budget) {
        if (!database.name().equals(catalogs.get(database.catalog()).rootDatabase()) && !database.isSystem()) {
            metadata.tables(database.catalog(), database.name(), budget);
        }
        return database;
    }

    private void showDatabases(Statement.ShowDatabases statement, Execution run) {
        List<String> names = statement
                .catalog()
                .or(() -> run.state().current().map(Database::catalog))
                .map(catalog -> run.system().databases(catalog, run.user(), run.budget()))
                .orElse(List.of());
        if (names.isEmpty()) {
            run.warn("The session is in no catalog; see SHOW CATALOGS, and SWITCH to one");
        }
        run.show(Listing.of(names, List.of(Field.text("Database", name -> name))), statement.filter());
    }

    private void showTables(Statement.ShowTables statement, Execution run) {
        Database database = run.state().databaseOrCurrent(statement.database());
        Field<String> name = Field.text("Tables_in_" + database.name(), table -> table);
        run.show(
                Listing.of(
                        database.isSystem()
                                ? InformationSchema.tableNames()
                                : run.system().tables(database.catalog(), database.name(), run.user(), run.budget()),
                        statement.full()
                                ? List.of(
                                        name,
                                        Field.text(
                                                "Table_type",
                                                table -> database.isSystem() ? "SYSTEM VIEW" : "BASE TABLE"))
                                : List.of(name)),
                statement.filter());
    }

    private void showTableStatus(Statement.ShowTableStatus statement, Execution run) {
        Database database = run.state().databaseOrCurrent(statement.database());
        run.show(
                run.system().tableStatus(database.catalog(), database.name(), run.user(), statement.filter(), run),
                statement.filter());
    }

    private void describe(Statement.Describe statement, Execution run) {
        TableSnapshot table = latest(statement.table(), run);
        run.show(
                statement.full()
                        ? TableListings.fullColumns(table)
                        : Listing.of(
                                table.fields(),
                                List.of(
                                        Field.text("Field", TField::getName),
                                        Field.text("Type", TField::getSql_type),
                                        Field.text("Null", field -> field.isNullable() ? "Yes" : "No"),
                                        Field.text(
                                                "Key",
                                                field -> String.valueOf(
                                                        table.primaryKey().contains(field.getName()))),
                                        new Field<>(Column.text("Default"), field -> Value.none()),
                                        Field.text("Extra", field -> ""))),
                statement.filter());
    }
}

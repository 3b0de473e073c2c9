package io.squire.fe.session;

import io.squire.fe.catalog.Catalogs;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.catalog.TableName;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.mysql.Column;
import io.squire.fe.query.Listing;
import io.squire.fe.query.Listing.Field;
import io.squire.fe.query.Value;
import io.squire.fe.session.SessionState.Database;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.SqlText;
import io.squire.fe.sql.Statement;
import io.squire.fe.time.Budget;
import io.squire.thrift.TField;
import java.util.List;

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
        handlers.on(Statement.Use.class, (statement, run) -> use(statement.database(), run.state(), run.budget()));
        handlers.on(Statement.ShowDatabases.class, this::showDatabases);
        handlers.on(Statement.ShowTables.class, this::showTables);
        handlers.on(Statement.Describe.class, this::describe);
        handlers.on(
                Statement.RefreshCatalog.class,
                (statement, run) -> metadata.refreshCatalog(statement.catalog(), run.budget()));
        handlers.on(
                Statement.RefreshDatabase.class,
                (statement, run) -> metadata.refreshCatalog(
                        existing(run.state().database(statement.database()), run.budget())
                                .catalog(),
                        run.budget()));
        handlers.on(
                Statement.RefreshTable.class,
                (statement, run) -> metadata.refreshTable(run.table(statement.table()), run.budget()));
    }

    /** For a name from the protocol, which has no quotes to tell {@code catalog.db} from a database with a dot. */
    void useNamed(String text, SessionState state, Budget budget) {
        int dot = text.indexOf('.');
        if (text.contains("`")) {
            use(SqlText.name(text), state, budget);
        } else if (dot > 0 && catalogs.find(text.substring(0, dot)).isPresent()) {
            use(Name.of(text.substring(0, dot), text.substring(dot + 1)), state, budget);
        } else {
            use(Name.of(text), state, budget);
        }
    }

    List<TField> fields(TableName table, Budget budget) {
        return metadata.latest(table, budget).fields();
    }

    private void use(Name name, SessionState state, Budget budget) {
        try {
            state.enter(existing(state.database(name), budget));
        } catch (SqlException e) {
            boolean unknown = e.code() == ErrorCode.UNKNOWN_DATABASE || e.code() == ErrorCode.NO_DATABASE_SELECTED;
            throw catalogs.find(name.toString())
                    .filter(catalog -> unknown)
                    .map(catalog -> new SqlException(
                            ErrorCode.UNKNOWN_DATABASE,
                            "'" + name + "' is a catalog, not a database; use " + name + "." + catalog.rootDatabase(),
                            e))
                    .orElse(e);
        }
    }

    /** The root database always exists, so a client can enter it while no backend is alive. */
    private Database existing(Database database, Budget budget) {
        if (!database.name().equals(catalogs.get(database.catalog()).rootDatabase())) {
            metadata.tables(database.catalog(), database.name(), budget);
        }
        return database;
    }

    private void showDatabases(Statement.ShowDatabases statement, Execution run) {
        List<String> names = statement
                .catalog()
                .or(() -> run.state().current().map(Database::catalog))
                .map(catalog -> metadata.databases(catalog, run.budget()))
                .orElse(List.of());
        if (names.isEmpty()) {
            run.warn("The session is in no catalog; see SHOW CATALOGS, and SWITCH to one");
        }
        run.show(Listing.of(names, List.of(Field.text("Database", name -> name))), statement.filter());
    }

    private void showTables(Statement.ShowTables statement, Execution run) {
        Database database = statement.database().map(run.state()::database).orElseGet(run.state()::database);
        Field<String> name = Field.text("Tables_in_" + database.name(), table -> table);
        run.show(
                Listing.of(
                        metadata.tables(database.catalog(), database.name(), run.budget()),
                        statement.full()
                                ? List.of(name, Field.text("Table_type", table -> "BASE TABLE"))
                                : List.of(name)),
                statement.filter());
    }

    private void describe(Statement.Describe statement, Execution run) {
        run.show(
                Listing.of(
                        fields(run.table(statement.table()), run.budget()),
                        List.of(
                                Field.text("Field", TField::getName),
                                Field.text("Type", TField::getSql_type),
                                Field.text("Null", field -> field.isNullable() ? "Yes" : "No"),
                                Field.text("Key", field -> "false"),
                                new Field<>(Column.text("Default"), field -> Value.none()),
                                Field.text("Extra", field -> ""))),
                statement.filter());
    }
}

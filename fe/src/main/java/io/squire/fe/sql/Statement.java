package io.squire.fe.sql;

import java.util.List;
import java.util.Optional;

/** A parsed statement. Names are as typed; nothing has been looked up. */
public sealed interface Statement {
    /** Marks a statement that runs to its end even if its client leaves. */
    sealed interface Lasting {}

    record CreateCatalog(String name, boolean ifNotExists, List<Property> properties) implements Statement, Lasting {}

    record AlterCatalog(String name, List<Property> properties) implements Statement, Lasting {}

    record DropCatalog(String name, boolean ifExists) implements Statement, Lasting {}

    record ShowCatalogs(RowFilter filter) implements Statement {}

    record ShowCreateCatalog(String name) implements Statement {}

    record Switch(String catalog) implements Statement {}

    record Use(Name database) implements Statement {}

    record ShowDatabases(Optional<String> catalog, RowFilter filter) implements Statement {}

    record ShowTables(Optional<Name> database, boolean full, RowFilter filter) implements Statement {}

    record Describe(Name table, RowFilter filter) implements Statement {}

    record RefreshCatalog(String catalog) implements Statement {}

    record RefreshDatabase(Name database) implements Statement {}

    record RefreshTable(Name table) implements Statement {}

    record CreateIndex(
            String index,
            Name table,
            List<Name> columns,
            Optional<String> using,
            List<Property> properties,
            boolean orReplace,
            boolean ifNotExists)
            implements Statement, Lasting {}

    record DropIndex(String index, Name table, boolean ifExists) implements Statement, Lasting {}

    record ShowIndex(Name table, RowFilter filter) implements Statement {}

    record ShowJobs(Optional<Name> database, RowFilter filter) implements Statement {}

    record ShowJob(long id) implements Statement {}

    record WaitJob(long id) implements Statement {}

    record CancelJob(long id) implements Statement, Lasting {}

    record ReleaseJob(long id, String note) implements Statement, Lasting {}

    record ShowBackends() implements Statement {}

    record ShowFrontends() implements Statement {}

    record SetConfig(List<Property> settings) implements Statement, Lasting {}

    record ShowConfig(RowFilter filter) implements Statement {}

    record ShowProcesslist(boolean full) implements Statement {}

    record Kill(long connection, boolean queryOnly) implements Statement {}

    record SetVariables(List<Assignment> assignments) implements Statement {}

    /** No value means DEFAULT. */
    record Assignment(String variable, boolean global, Optional<Expression> value) {}

    record ShowVariables(boolean global, RowFilter filter) implements Statement {}

    record ShowWarnings(boolean errorsOnly, RowFilter filter) implements Statement {}

    /** An empty statement, or one that starts or ends a transaction. */
    record NoOp() implements Statement {}

    record Select(Query query) implements Statement {}

    record Explain(Query query) implements Statement {}
}

package io.squire.fe.sql;

import com.google.common.net.HostAndPort;
import io.squire.fe.backend.BackendRole;
import io.squire.fe.state.Password;
import io.squire.fe.state.Privilege;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A parsed statement. Names are as typed; nothing has been looked up. */
public sealed interface Statement {
    /** Marks a statement that runs to its end even if its client leaves. */
    sealed interface Lasting {}

    /** Marks a statement whose text may hold a secret, and so is shown to nobody. */
    sealed interface Secret {}

    /** Marks a statement that starts without word from the leader, so that it works while there is none. */
    sealed interface Local {}

    record CreateCatalog(String name, boolean ifNotExists, List<Property> properties)
            implements Statement, Lasting, Secret {}

    record AlterCatalog(String name, List<Property> properties) implements Statement, Lasting, Secret {}

    record DropCatalog(String name, boolean ifExists) implements Statement, Lasting {}

    record ShowCatalogs(RowFilter filter) implements Statement {}

    record ShowCreateCatalog(String name) implements Statement {}

    record Switch(String catalog) implements Statement {}

    record Use(Name database) implements Statement {}

    record ShowDatabases(Optional<String> catalog, RowFilter filter) implements Statement {}

    record ShowTables(Optional<Name> database, boolean full, RowFilter filter) implements Statement {}

    record ShowTableStatus(Optional<Name> database, RowFilter filter) implements Statement {}

    record ShowCreateDatabase(Name database) implements Statement {}

    /** With {@code full}, in MySQL's layout and types instead of Doris's. */
    record Describe(Name table, boolean full, RowFilter filter) implements Statement {}

    record ShowCreateTable(Name table) implements Statement {}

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

    /** ON ALL TABLES. The index's table names a catalog at depth 1, and a database at depth 2. */
    record CreateRule(int depth, CreateIndex index) implements Statement, Lasting {}

    record DropRule(int depth, DropIndex index) implements Statement, Lasting {}

    record BuildIndex(String index, Name table) implements Statement, Lasting {}

    record Optimize(Name table, boolean full, List<Property> options) implements Statement, Lasting {}

    record Vacuum(Name table, Optional<Duration> retention, boolean force, List<Property> options, boolean dryRun)
            implements Statement, Lasting {}

    /**
     * SET or UNSET UPKEEP.
     *
     * @param depth 1 for a catalog, 2 for a database and 3 for a table
     * @param properties empty for UNSET
     */
    record AlterUpkeep(int depth, Name target, Optional<List<Property>> properties, boolean force)
            implements Statement, Lasting {}

    record CheckIndex(String index, Name table) implements Statement {}

    record ShowCollation(RowFilter filter) implements Statement, Local {}

    record ShowStatus(RowFilter filter) implements Statement, Local {}

    record ShowTopic(Topic topic, RowFilter filter) implements Statement, Local {}

    /** A list that MySQL's tools ask for, and that never changes here. */
    enum Topic {
        ENGINES,
        CHARACTER_SETS,
        PRIVILEGES,
        PLUGINS,
        ROUTINES,
        TRIGGERS,
        EVENTS
    }

    record WarmUp(String index, Name table) implements Statement {}

    record AlterIndex(String index, Name table, List<Property> properties) implements Statement, Lasting {}

    record ShowIndex(Name table, RowFilter filter) implements Statement {}

    record ShowJobs(Optional<Name> database, RowFilter filter) implements Statement {}

    record ShowJob(long id) implements Statement {}

    record WaitJob(long id) implements Statement {}

    record CancelJob(long id) implements Statement, Lasting {}

    record ReleaseJob(long id, String note) implements Statement, Lasting {}

    record ShowBackends() implements Statement {}

    record ShowFrontends() implements Statement {}

    record BackUpJournal() implements Statement, Lasting {}

    record AlterBackends(BackendRole role, List<HostAndPort> addresses) implements Statement, Lasting {}

    record AlterFrontends(boolean add, HostAndPort address) implements Statement, Lasting {}

    record SetConfig(List<Property> settings) implements Statement, Lasting {}

    record ShowConfig(RowFilter filter) implements Statement {}

    record ShowProcesslist(boolean full) implements Statement {}

    record Kill(long connection, boolean queryOnly) implements Statement {}

    record CreateUser(String user, Password password, boolean ifNotExists) implements Statement, Lasting, Secret {}

    /** No user means the session's own. */
    record SetPassword(Optional<String> user, Password password, boolean ifExists)
            implements Statement, Lasting, Secret {}

    /** No user means the session's own. */
    record SetProperty(Optional<String> user, List<Property> properties) implements Statement, Lasting {}

    /** No user means the session's own. */
    record ShowProperty(Optional<String> user, RowFilter filter) implements Statement {}

    record DropUser(String user, boolean ifExists) implements Statement, Lasting {}

    record Grant(Set<Privilege> privileges, Target target, String user) implements Statement, Lasting {}

    record Revoke(Set<Privilege> privileges, Target target, String user) implements Statement, Lasting {}

    /** What follows ON: names, then stars. With fewer than three parts, the session supplies the first. */
    record Target(List<String> names, int stars) {}

    /** No user means the session's own. */
    record ShowGrants(Optional<String> user) implements Statement {}

    record ShowAllGrants() implements Statement {}

    /** No user means the session's own. */
    record CreateApiKey(String name, Optional<String> user) implements Statement, Lasting {}

    record DropApiKey(String name, boolean ifExists) implements Statement, Lasting {}

    record ShowApiKeys() implements Statement {}

    record SetVariables(List<Assignment> assignments) implements Statement, Local {}

    /** No value means DEFAULT. */
    record Assignment(String variable, boolean global, Optional<Expression> value) {}

    record Prepare(String name, Expression text) implements Statement, Secret {}

    record Execute(String name, List<Expression> arguments) implements Statement {}

    record Deallocate(String name) implements Statement {}

    record ShowVariables(boolean global, RowFilter filter) implements Statement, Local {}

    record ShowWarnings(boolean errorsOnly, RowFilter filter) implements Statement, Local {}

    /** An empty statement. */
    record NoOp() implements Statement, Local {}

    /** BEGIN, COMMIT or ROLLBACK. */
    record Transaction(boolean rollback) implements Statement, Local {}

    /**
     * Its text holds the values of rows.
     *
     * @param idempotencyKey of several statements with one, only the first takes effect
     */
    record Modify(Name target, Optional<String> branch, Write write, Optional<String> idempotencyKey)
            implements Statement, Lasting, Secret {
        public static Modify of(Name target, Write write) {
            return new Modify(target, Optional.empty(), write, Optional.empty());
        }
    }

    /** It waits for the leader only once it names a table. */
    record Select(Query query) implements Statement, Local {}

    /** With {@code analyze}, the query is also run and measured. */
    record Explain(Query query, boolean analyze) implements Statement {}
}

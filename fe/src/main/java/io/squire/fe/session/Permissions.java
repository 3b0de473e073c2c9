package io.squire.fe.session;

import static io.squire.fe.state.Privilege.ADMIN;
import static io.squire.fe.state.Privilege.ALTER;
import static io.squire.fe.state.Privilege.SHOW;

import io.squire.common.index.IndexProperty;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Statement;
import io.squire.fe.sql.Write;
import io.squire.fe.state.Account;
import io.squire.fe.state.Privilege;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What each kind of statement needs. It runs before the executor, on names alone, so that a refusal tells nothing of
 * what exists. {@link Handlers} makes sure that no kind is left out.
 */
final class Permissions implements Handlers.Family {
    private final JobAccess jobs;

    Permissions(JobAccess jobs) {
        this.jobs = jobs;
    }

    @Override
    public void register(Handlers rules) {
        // A catalog's properties can point at any data that a backend can read.
        Stream.of(
                        Statement.CreateCatalog.class,
                        Statement.AlterCatalog.class,
                        Statement.DropCatalog.class,
                        Statement.ShowBackends.class,
                        Statement.ShowFrontends.class,
                        Statement.AlterBackends.class,
                        Statement.AlterFrontends.class,
                        Statement.BackUpJournal.class,
                        Statement.SetConfig.class,
                        Statement.ShowConfig.class,
                        Statement.CreateUser.class,
                        Statement.DropUser.class,
                        Statement.SetProperty.class,
                        Statement.ShowAllGrants.class)
                .forEach(type -> rules.on(type, (statement, run) -> run.user().require(ADMIN, Scope.GLOBAL)));

        // These touch only the session, or list only what the user sees, or check each table or victim as they meet it.
        Stream.of(
                        Statement.SetVariables.class,
                        Statement.ShowVariables.class,
                        Statement.ShowWarnings.class,
                        Statement.NoOp.class,
                        Statement.Transaction.class,
                        Statement.Prepare.class,
                        Statement.Execute.class,
                        Statement.Deallocate.class,
                        Statement.ShowCatalogs.class,
                        Statement.ShowApiKeys.class,
                        Statement.ShowCollation.class,
                        Statement.ShowStatus.class,
                        Statement.ShowTopic.class,
                        Statement.DropApiKey.class,
                        Statement.ShowJobs.class,
                        Statement.ShowProcesslist.class,
                        Statement.Kill.class,
                        Statement.Select.class,
                        Statement.Explain.class)
                .forEach(type -> rules.on(type, (statement, run) -> {}));

        browsing(rules);
        indexes(rules);
        users(rules);
        rules.on(Statement.Modify.class, Permissions::requireWrite);
    }

    private static void requireWrite(Statement.Modify statement, Execution run) {
        Write write = statement.write();
        TableName target = WriteExecutor.target(statement, run);
        for (Privilege privilege : write.privileges()) {
            if (write instanceof Write.OfDatabase) {
                run.user().require(privilege, Scope.of(target.catalog(), target.database()));
            } else {
                run.require(privilege, target);
            }
        }
        if (write instanceof Write.RenameTable rename) {
            require(Privilege.CREATE, rename.to(), run);
        } else if (write instanceof Write.CloneTable clone) {
            require(Privilege.SELECT, clone.source(), run);
        }
    }

    private static void browsing(Handlers rules) {
        rules.on(
                Statement.ShowCreateCatalog.class,
                (statement, run) -> run.user().require(SHOW, Scope.of(statement.name())));
        rules.on(Statement.Switch.class, (statement, run) -> run.user().requireSight(Scope.of(statement.catalog())));
        rules.on(Statement.Use.class, (statement, run) -> {
            // A single name outside any catalog is refused by the executor, with a better hint.
            if (statement.database().size() > 1 || run.state().current().isPresent()) {
                run.user()
                        .requireSight(run.state().database(statement.database()).scope());
            }
        });
        rules.on(
                Statement.ShowDatabases.class,
                (statement, run) -> statement
                        .catalog()
                        .or(() -> run.state().current().map(SessionState.Database::catalog))
                        .ifPresent(catalog -> run.user().requireSight(Scope.of(catalog))));
        rules.on(Statement.ShowTables.class, (statement, run) -> requireSight(statement.database(), run));
        rules.on(Statement.ShowTableStatus.class, (statement, run) -> requireSight(statement.database(), run));
        rules.on(
                Statement.ShowCreateDatabase.class,
                (statement, run) -> requireSight(Optional.of(statement.database()), run));
        rules.on(Statement.Describe.class, (statement, run) -> {
            SessionState.Database database =
                    SessionState.Database.of(run.state().table(statement.table()));
            if (database.isSystem()) {
                run.user().requireSight(database.scope());
            } else {
                require(SHOW, statement.table(), run);
            }
        });
        rules.on(Statement.ShowCreateTable.class, (statement, run) -> require(SHOW, statement.table(), run));
        rules.on(
                Statement.RefreshCatalog.class,
                (statement, run) -> run.user().require(SHOW, Scope.of(statement.catalog())));
        rules.on(
                Statement.RefreshDatabase.class,
                (statement, run) -> run.user()
                        .require(
                                SHOW, run.state().database(statement.database()).scope()));
        rules.on(Statement.RefreshTable.class, (statement, run) -> require(SHOW, statement.table(), run));
    }

    private void indexes(Handlers rules) {
        rules.on(Statement.CreateIndex.class, (statement, run) -> {
            require(ALTER, statement.table(), run);
            TableName table = run.state().table(statement.table());
            statement.properties().stream()
                    .filter(property -> property.key().strip().equalsIgnoreCase(IndexProperty.QUERY_TABLE.key()))
                    .forEach(property -> require(
                            Privilege.SELECT,
                            Name.of(
                                    table.catalog(),
                                    table.database(),
                                    property.value().strip()),
                            run));
        });
        rules.on(Statement.DropIndex.class, (statement, run) -> require(ALTER, statement.table(), run));
        rules.on(Statement.BuildIndex.class, (statement, run) -> require(ALTER, statement.table(), run));
        rules.on(Statement.AlterIndex.class, (statement, run) -> require(ALTER, statement.table(), run));
        rules.on(Statement.Optimize.class, (statement, run) -> require(ALTER, statement.table(), run));
        rules.on(Statement.Vacuum.class, (statement, run) -> require(ALTER, statement.table(), run));
        rules.on(
                Statement.AlterUpkeep.class,
                (statement, run) -> requireAlter(statement.depth(), statement.target(), run));
        rules.on(
                Statement.CreateRule.class,
                (rule, run) -> requireAlter(rule.depth(), rule.index().table(), run));
        rules.on(
                Statement.DropRule.class,
                (rule, run) -> requireAlter(rule.depth(), rule.index().table(), run));
        // A finding can quote values of the table.
        rules.on(Statement.WarmUp.class, (statement, run) -> require(Privilege.SELECT, statement.table(), run));
        rules.on(Statement.CheckIndex.class, (statement, run) -> require(Privilege.SELECT, statement.table(), run));
        rules.on(Statement.ShowIndex.class, (statement, run) -> require(SHOW, statement.table(), run));
        rules.on(Statement.ShowJob.class, (statement, run) -> jobs.require(run.user(), SHOW, statement.id()));
        rules.on(Statement.WaitJob.class, (statement, run) -> jobs.require(run.user(), SHOW, statement.id()));
        rules.on(Statement.CancelJob.class, (statement, run) -> jobs.require(run.user(), ALTER, statement.id()));
        rules.on(Statement.ReleaseJob.class, (statement, run) -> jobs.require(run.user(), ALTER, statement.id()));
    }

    private static void users(Handlers rules) {
        rules.on(
                Statement.Grant.class,
                (statement, run) -> run.user().require(ADMIN, run.state().scope(statement.target())));
        rules.on(
                Statement.Revoke.class,
                (statement, run) -> run.user().require(ADMIN, run.state().scope(statement.target())));
        rules.on(Statement.ShowProperty.class, (statement, run) -> requireAdminForOthers(statement.user(), run));
        rules.on(Statement.ShowGrants.class, (statement, run) -> requireAdminForOthers(statement.user(), run));
        rules.on(
                Statement.SetPassword.class,
                (statement, run) -> requireSayOverLogins(statement.user(), "change root's password", run));
        rules.on(
                Statement.CreateApiKey.class,
                (statement, run) -> requireSayOverLogins(statement.user(), "make a key for root", run));
    }

    private static void requireSayOverLogins(Optional<String> user, String what, Execution run) {
        requireAdminForOthers(user, run);
        if (user.equals(Optional.of(Account.ROOT.name())) && run.user().id() != Account.ROOT.id()) {
            throw new SqlException(ErrorCode.PRIVILEGE_NEEDED, "Only root can " + what + "; log in as root");
        }
    }

    private static void require(Privilege privilege, Name table, Execution run) {
        run.require(privilege, run.state().table(table));
    }

    private static void requireSight(Optional<Name> database, Execution run) {
        run.user().requireSight(run.state().databaseOrCurrent(database).scope());
    }

    private static void requireAlter(int depth, Name target, Execution run) {
        run.user().require(ALTER, TableExecutor.scope(depth, target, run));
    }

    private static void requireAdminForOthers(Optional<String> user, Execution run) {
        if (user.isPresent() && !user.get().equals(run.user().name())) {
            run.user().require(ADMIN, Scope.GLOBAL);
        }
    }
}

package io.squire.fe.sql;

import com.google.common.net.HostAndPort;
import io.squire.fe.backend.BackendRole;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.grammar.SqlBaseVisitor;
import io.squire.fe.sql.grammar.SqlParser;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.TerminalNode;

/** Turns the parse tree of a statement into a {@link Statement}. */
final class StatementBuilder extends SqlBaseVisitor<Statement> {
    private final QueryBuilder queries = new QueryBuilder();

    @Override
    public Statement visitCreateCatalog(SqlParser.CreateCatalogContext context) {
        return new Statement.CreateCatalog(
                Tokens.identifier(context.identifier()),
                context.ifNotExists() != null,
                Tokens.properties(context.properties()));
    }

    @Override
    public Statement visitAlterCatalog(SqlParser.AlterCatalogContext context) {
        return new Statement.AlterCatalog(
                Tokens.identifier(context.identifier()), Tokens.properties(context.properties()));
    }

    @Override
    public Statement visitDropCatalog(SqlParser.DropCatalogContext context) {
        return new Statement.DropCatalog(Tokens.identifier(context.identifier()), context.ifExists() != null);
    }

    @Override
    public Statement visitShowCatalogs(SqlParser.ShowCatalogsContext context) {
        return new Statement.ShowCatalogs(queries.filter(context.rowFilter()));
    }

    @Override
    public Statement visitShowCreateCatalog(SqlParser.ShowCreateCatalogContext context) {
        return new Statement.ShowCreateCatalog(Tokens.identifier(context.identifier()));
    }

    @Override
    public Statement visitSwitchCatalog(SqlParser.SwitchCatalogContext context) {
        return new Statement.Switch(Tokens.identifier(context.identifier()));
    }

    @Override
    public Statement visitUse(SqlParser.UseContext context) {
        return new Statement.Use(Tokens.name(context.name()));
    }

    @Override
    public Statement visitShowDatabases(SqlParser.ShowDatabasesContext context) {
        return new Statement.ShowDatabases(
                Optional.ofNullable(context.identifier()).map(Tokens::identifier), queries.filter(context.rowFilter()));
    }

    @Override
    public Statement visitShowTables(SqlParser.ShowTablesContext context) {
        return new Statement.ShowTables(
                Optional.ofNullable(context.name()).map(Tokens::name),
                context.FULL() != null,
                queries.filter(context.rowFilter()));
    }

    @Override
    public Statement visitDescribe(SqlParser.DescribeContext context) {
        return new Statement.Describe(Tokens.name(context.name()), false, RowFilter.NONE);
    }

    @Override
    public Statement visitShowTableStatus(SqlParser.ShowTableStatusContext context) {
        return new Statement.ShowTableStatus(
                Optional.ofNullable(context.name()).map(Tokens::name), queries.filter(context.rowFilter()));
    }

    @Override
    public Statement visitShowCreateDatabase(SqlParser.ShowCreateDatabaseContext context) {
        return new Statement.ShowCreateDatabase(Tokens.name(context.name()));
    }

    @Override
    public Statement visitShowStatus(SqlParser.ShowStatusContext context) {
        return new Statement.ShowStatus(queries.filter(context.rowFilter()));
    }

    @Override
    public Statement visitShowTopic(SqlParser.ShowTopicContext context) {
        Statement.Topic topic = switch (context.topic().getStart().getType()) {
            case SqlParser.STORAGE, SqlParser.ENGINES -> Statement.Topic.ENGINES;
            case SqlParser.CHARSET, SqlParser.CHARACTER -> Statement.Topic.CHARACTER_SETS;
            case SqlParser.PRIVILEGES -> Statement.Topic.PRIVILEGES;
            case SqlParser.PLUGINS -> Statement.Topic.PLUGINS;
            case SqlParser.PROCEDURE, SqlParser.FUNCTION -> Statement.Topic.ROUTINES;
            case SqlParser.EVENTS -> Statement.Topic.EVENTS;
            default -> Statement.Topic.TRIGGERS;
        };
        return new Statement.ShowTopic(topic, queries.filter(context.rowFilter()));
    }

    @Override
    public Statement visitShowCreateTable(SqlParser.ShowCreateTableContext context) {
        return new Statement.ShowCreateTable(Tokens.name(context.name()));
    }

    @Override
    public Statement visitAccountStatement(SqlParser.AccountStatementContext context) {
        return new AccountBuilder().visit(context.account());
    }

    @Override
    public Statement visitShowColumns(SqlParser.ShowColumnsContext context) {
        return new Statement.Describe(
                table(context.tableIn()), context.FULL() != null, queries.filter(context.rowFilter()));
    }

    @Override
    public Statement visitRefresh(SqlParser.RefreshContext context) {
        Name name = Tokens.name(context.name());
        return switch (context.kind.getType()) {
            case SqlParser.CATALOG -> new Statement.RefreshCatalog(name.toString());
            case SqlParser.DATABASE -> new Statement.RefreshDatabase(name);
            default -> new Statement.RefreshTable(name);
        };
    }

    @Override
    public Statement visitCreateIndex(SqlParser.CreateIndexContext context) {
        if (context.REPLACE() != null && context.ifNotExists() != null) {
            throw SyntaxErrors.at(
                    context.ifNotExists().getStart(), "OR REPLACE and IF NOT EXISTS exclude each other; keep one");
        }
        List<Name> columns =
                context.indexColumns().name().stream().map(Tokens::name).toList();
        Statement.CreateIndex index = new Statement.CreateIndex(
                context.index == null
                        ? String.join("_", columns.get(0).parts()) + "_idx"
                        : Tokens.identifier(context.index),
                Tokens.name(context.target),
                columns,
                Optional.ofNullable(context.using).map(Tokens::identifier),
                Pgvector.properties(context.indexColumns().operators, Tokens.properties(context.properties())),
                context.REPLACE() != null,
                context.ifNotExists() != null);
        return context.allTables() == null ? index : new Statement.CreateRule(depth(context.allTables()), index);
    }

    @Override
    public Statement visitDropIndex(SqlParser.DropIndexContext context) {
        Statement.DropIndex index = new Statement.DropIndex(
                Tokens.identifier(context.identifier()), Tokens.name(context.name()), context.ifExists() != null);
        return context.allTables() == null ? index : new Statement.DropRule(depth(context.allTables()), index);
    }

    private static int depth(SqlParser.AllTablesContext context) {
        return context.CATALOG() != null ? 1 : 2;
    }

    @Override
    public Statement visitBuildIndex(SqlParser.BuildIndexContext context) {
        return new Statement.BuildIndex(Tokens.identifier(context.identifier()), Tokens.name(context.name()));
    }

    @Override
    public Statement visitOptimize(SqlParser.OptimizeContext context) {
        return new Statement.Optimize(
                Tokens.name(context.name()), context.FULL() != null, Tokens.properties(context.properties()));
    }

    @Override
    public Statement visitVacuum(SqlParser.VacuumContext context) {
        Optional<SqlParser.RetentionContext> retention = Optional.ofNullable(context.retention());
        return new Statement.Vacuum(
                Tokens.name(context.name()),
                retention.map(StatementBuilder::retention),
                retention.map(SqlParser.RetentionContext::FORCE).isPresent(),
                Tokens.properties(context.properties()),
                context.DRY() != null);
    }

    private static Duration retention(SqlParser.RetentionContext context) {
        long count =
                Math.min(Integer.MAX_VALUE, Tokens.integer(context.INTEGER().getSymbol()));
        return switch (context.unit.getText().toUpperCase(Locale.ROOT)) {
            case "HOUR", "HOURS" -> Duration.ofHours(count);
            case "DAY", "DAYS" -> Duration.ofDays(count);
            default -> throw SyntaxErrors.at(context.unit.getStart(), "expected HOURS or DAYS");
        };
    }

    @Override
    public Statement visitAlterUpkeep(SqlParser.AlterUpkeepContext context) {
        return new Statement.AlterUpkeep(
                List.of(SqlParser.CATALOG, SqlParser.DATABASE, SqlParser.TABLE).indexOf(context.kind.getType()) + 1,
                Tokens.name(context.name()),
                Optional.ofNullable(context.properties()).map(Tokens::properties),
                context.FORCE() != null);
    }

    @Override
    public Statement visitShowCollation(SqlParser.ShowCollationContext context) {
        return new Statement.ShowCollation(queries.filter(context.rowFilter()));
    }

    @Override
    public Statement visitWarmUp(SqlParser.WarmUpContext context) {
        return new Statement.WarmUp(Tokens.identifier(context.identifier()), Tokens.name(context.name()));
    }

    @Override
    public Statement visitCheckIndex(SqlParser.CheckIndexContext context) {
        return new Statement.CheckIndex(Tokens.identifier(context.identifier()), Tokens.name(context.name()));
    }

    @Override
    public Statement visitAlterIndex(SqlParser.AlterIndexContext context) {
        return new Statement.AlterIndex(
                Tokens.identifier(context.identifier()),
                Tokens.name(context.name()),
                Tokens.properties(context.properties()));
    }

    @Override
    public Statement visitAlterTableIndex(SqlParser.AlterTableIndexContext context) {
        throw SqlException.generic(
                "ALTER TABLE cannot add or drop an index of a Lance table; use CREATE INDEX name ON table (column) USING type, or DROP INDEX name ON table");
    }

    @Override
    public Statement visitShowIndex(SqlParser.ShowIndexContext context) {
        return new Statement.ShowIndex(table(context.tableIn()), queries.filter(context.expression(), null, null));
    }

    @Override
    public Statement visitShowJobs(SqlParser.ShowJobsContext context) {
        return new Statement.ShowJobs(
                Optional.ofNullable(context.name()).map(Tokens::name),
                queries.filter(context.expression(), context.orderBy(), context.limit()));
    }

    @Override
    public Statement visitShowJob(SqlParser.ShowJobContext context) {
        return new Statement.ShowJob(Tokens.integer(context.INTEGER().getSymbol()));
    }

    @Override
    public Statement visitWaitJob(SqlParser.WaitJobContext context) {
        return new Statement.WaitJob(Tokens.integer(context.INTEGER().getSymbol()));
    }

    @Override
    public Statement visitCancelJob(SqlParser.CancelJobContext context) {
        return new Statement.CancelJob(Tokens.integer(context.INTEGER().getSymbol()));
    }

    @Override
    public Statement visitResolveJob(SqlParser.ResolveJobContext context) {
        return new Statement.ReleaseJob(Tokens.integer(context.INTEGER().getSymbol()), Tokens.string(context.STRING()));
    }

    @Override
    public Statement visitShowBackends(SqlParser.ShowBackendsContext context) {
        return new Statement.ShowBackends();
    }

    @Override
    public Statement visitShowFrontends(SqlParser.ShowFrontendsContext context) {
        return new Statement.ShowFrontends();
    }

    @Override
    public Statement visitAlterBackends(SqlParser.AlterBackendsContext context) {
        BackendRole role = switch (context.verb.getType()) {
            case SqlParser.ADD -> BackendRole.ACTIVE;
            case SqlParser.DROP -> BackendRole.DROPPED;
            default -> BackendRole.DECOMMISSIONED;
        };
        return new Statement.AlterBackends(
                role, context.STRING().stream().map(StatementBuilder::address).toList());
    }

    @Override
    public Statement visitAlterFrontends(SqlParser.AlterFrontendsContext context) {
        return new Statement.AlterFrontends(context.ADD() != null, address(context.STRING()));
    }

    private static HostAndPort address(TerminalNode text) {
        return FeConfig.addresses()
                .parse(Tokens.string(text))
                .filter(addresses ->
                        addresses.size() == 1 && addresses.get(0).getHost().matches("[\\w.:-]{1,255}"))
                .orElseThrow(() -> SyntaxErrors.at(text.getSymbol(), "expected \"host:port\""))
                .get(0);
    }

    @Override
    public Statement visitBackUpJournal(SqlParser.BackUpJournalContext context) {
        return new Statement.BackUpJournal();
    }

    @Override
    public Statement visitSetConfig(SqlParser.SetConfigContext context) {
        return new Statement.SetConfig(Tokens.properties(context.properties()));
    }

    @Override
    public Statement visitShowConfig(SqlParser.ShowConfigContext context) {
        return new Statement.ShowConfig(queries.filter(context.rowFilter()));
    }

    @Override
    public Statement visitShowProcesslist(SqlParser.ShowProcesslistContext context) {
        return new Statement.ShowProcesslist(context.FULL() != null);
    }

    @Override
    public Statement visitKill(SqlParser.KillContext context) {
        return new Statement.Kill(Tokens.integer(context.INTEGER().getSymbol()), context.QUERY() != null);
    }

    @Override
    public Statement visitSetTransaction(SqlParser.SetTransactionContext context) {
        boolean global = ExpressionBuilder.isGlobal(context.scope());
        return new Statement.SetVariables(context.transactionMode().stream()
                .map(mode -> Assignments.of(mode, global))
                .toList());
    }

    @Override
    public Statement visitSetVariables(SqlParser.SetVariablesContext context) {
        return new Statement.SetVariables(
                context.assignment().stream().flatMap(Assignments::of).toList());
    }

    @Override
    public Statement visitPrepare(SqlParser.PrepareContext context) {
        return new Statement.Prepare(
                Tokens.identifier(context.identifier()),
                context.STRING() == null
                        ? new ExpressionBuilder().visitVariable(context.variable())
                        : new Expression.Text(Tokens.string(context.STRING())));
    }

    @Override
    public Statement visitExecute(SqlParser.ExecuteContext context) {
        return new Statement.Execute(
                Tokens.identifier(context.identifier()),
                context.expression().stream()
                        .map(new ExpressionBuilder()::visit)
                        .toList());
    }

    @Override
    public Statement visitDeallocate(SqlParser.DeallocateContext context) {
        return new Statement.Deallocate(Tokens.identifier(context.identifier()));
    }

    @Override
    public Statement visitShowVariables(SqlParser.ShowVariablesContext context) {
        return new Statement.ShowVariables(
                ExpressionBuilder.isGlobal(context.scope()), queries.filter(context.rowFilter()));
    }

    @Override
    public Statement visitShowWarnings(SqlParser.ShowWarningsContext context) {
        return new Statement.ShowWarnings(context.ERRORS() != null, queries.filter(null, null, context.limit()));
    }

    @Override
    public Statement visitTransaction(SqlParser.TransactionContext context) {
        return new Statement.Transaction(context.ROLLBACK() != null);
    }

    @Override
    public Statement visitWriteStatement(SqlParser.WriteStatementContext context) {
        return new WriteBuilder().visit(context.write());
    }

    @Override
    public Statement visitSelect(SqlParser.SelectContext context) {
        Query query = queries.query(context.query());
        return context.EXPLAIN() == null
                ? new Statement.Select(query)
                : new Statement.Explain(query, context.ANALYZE() != null);
    }

    private static Name table(SqlParser.TableInContext context) {
        Name table = Tokens.name(context.target);
        return context.database == null
                ? table
                : new Name(Stream.concat(Tokens.name(context.database).parts().stream(), table.parts().stream())
                        .toList());
    }
}

package io.squire.fe.session;

import com.google.common.collect.ImmutableList;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.service.RuleStatements;
import io.squire.fe.service.TablePolicies;
import io.squire.fe.service.TableStatements;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Scope;
import io.squire.fe.table.TableCommand;
import io.squire.thrift.TRemoval;
import java.util.List;
import java.util.Map;

/** OPTIMIZE, VACUUM, the policies that run them, and index rules. The result columns are lance-spark's. */
final class TableExecutor implements Handlers.Family {
    private static final ImmutableList<String> OPTIMIZED =
            ImmutableList.of("fragments_removed", "fragments_added", "files_removed", "files_added");
    private static final ImmutableList<String> VACUUMED = ImmutableList.of(
            "bytes_removed",
            "old_versions",
            "data_files_removed",
            "transaction_files_removed",
            "index_files_removed",
            "deletion_files_removed",
            "failed_deletes");

    private final TableStatements tables;
    private final TablePolicies policies;
    private final RuleStatements rules;

    TableExecutor(TableStatements tables, TablePolicies policies, RuleStatements rules) {
        this.rules = rules;
        this.tables = tables;
        this.policies = policies;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(
                Statement.Optimize.class,
                (statement, run) -> job(
                        new TableCommand.Optimize(
                                run.state().table(statement.table()),
                                statement.full(),
                                Property.entries(statement.options())),
                        OPTIMIZED,
                        run));
        handlers.on(Statement.Vacuum.class, this::vacuum);
        handlers.on(
                Statement.CreateRule.class,
                (rule, run) -> rules.create(
                        run.caller(), scope(rule.depth(), rule.index().table(), run), rule.index()));
        handlers.on(
                Statement.DropRule.class,
                (rule, run) -> rules.drop(
                        run.caller(),
                        scope(rule.depth(), rule.index().table(), run),
                        rule.index().index(),
                        rule.index().ifExists()));
        handlers.on(
                Statement.AlterUpkeep.class,
                (statement, run) -> policies.alter(
                        run.caller(),
                        scope(statement.depth(), statement.target(), run),
                        statement.properties().map(Property::entries),
                        statement.force(),
                        run::warn));
    }

    /** @param depth 1 for a catalog, 2 for a database and 3 for a table */
    static Scope scope(int depth, Name name, Execution run) {
        return switch (depth) {
            case 1 -> Scope.of(String.join(".", name.parts()));
            case 2 -> run.state().database(name).scope();
            default -> Scope.of(run.state().table(name));
        };
    }

    private void vacuum(Statement.Vacuum statement, Execution run) {
        TableCommand.Vacuum command = TableCommand.Vacuum.of(
                run.state().table(statement.table()),
                statement.retention(),
                statement.force() || statement.dryRun(),
                Property.entries(statement.options()));
        if (statement.dryRun()) {
            run.show(Listing.of(
                    tables.dryRun(run.caller(), command, run::warn),
                    List.of(Field.text("path", TRemoval::getPath), Field.number("bytes", TRemoval::getBytes))));
        } else {
            job(command, VACUUMED, run);
        }
    }

    private void job(TableCommand command, List<String> columns, Execution run) {
        if (run.state().get(Variable.LANCE_INDEX_ASYNC).isTrue()) {
            run.show(Listing.of(
                    List.of(tables.submit(run.caller(), command)), List.of(Field.number("JobId", id -> id))));
        } else {
            Map<String, Long> counts = tables.run(run.caller(), command, run::warn);
            run.show(Listing.of(
                    List.of(counts),
                    columns.stream()
                            .map(column -> Field.<Map<String, Long>>number(column, all -> all.getOrDefault(column, 0L)))
                            .toList()));
        }
    }
}

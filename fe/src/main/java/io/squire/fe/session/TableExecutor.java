package io.squire.fe.session;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Range;
import io.squire.common.config.ValueType;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Column;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.result.Value;
import io.squire.fe.service.Deletion;
import io.squire.fe.service.RuleStatements;
import io.squire.fe.service.TablePolicies;
import io.squire.fe.service.TableStatements;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Options;
import io.squire.fe.state.Scope;
import io.squire.fe.table.TableCommand;
import io.squire.thrift.TRemoval;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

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

    private static final String SUMMARY = "summary";
    private static final String DRY_RUN = "dry_run";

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
        handlers.on(Statement.AlterUpkeep.class, this::alterUpkeep);
    }

    /** @param depth 1 for a catalog, 2 for a database and 3 for a table */
    static Scope scope(int depth, Name name, Execution run) {
        return switch (depth) {
            case 1 -> Scope.of(String.join(".", name.parts()));
            case 2 -> run.state().database(name).scope();
            default -> Scope.of(run.state().table(name));
        };
    }

    private void alterUpkeep(Statement.AlterUpkeep statement, Execution run) {
        Scope scope = scope(statement.depth(), statement.target(), run);
        List<Map.Entry<String, String>> typed =
                Property.entries(statement.properties().orElse(List.of()));
        List<Map.Entry<String, String>> policy = without(DRY_RUN, typed);
        if (isSet(DRY_RUN, typed)) {
            show(
                    policies.dryRun(run.caller(), scope, policy, statement.force(), run::warn).stream()
                            .toList(),
                    run);
        } else {
            policies.alter(
                    run.caller(), scope, statement.properties().map(any -> policy), statement.force(), run::warn);
        }
    }

    private static boolean isSet(String flag, List<Map.Entry<String, String>> typed) {
        return new Options(
                        typed.stream()
                                .filter(option -> option.getKey().equalsIgnoreCase(flag))
                                .toList(),
                        List.of(flag))
                .find(flag, ValueType.bool())
                .orElse(false);
    }

    private static List<Map.Entry<String, String>> without(String flag, List<Map.Entry<String, String>> typed) {
        return typed.stream()
                .filter(option -> !option.getKey().equalsIgnoreCase(flag))
                .toList();
    }

    private static void show(List<Deletion> deletions, Execution run) {
        run.show(Listing.of(
                deletions,
                List.of(
                        Field.number(
                                "retain_seconds", found -> found.retention().toSeconds()),
                        Field.number("tables", Deletion::tables),
                        Field.number("tables_examined", Deletion::examined),
                        Field.number("old_versions", Deletion::versions),
                        Field.number("bytes_removed", Deletion::bytes),
                        version("oldest_version", Range::lowerEndpoint),
                        version("newest_version", Range::upperEndpoint))));
    }

    private static Field<Deletion> version(String name, Function<Range<Long>, Long> end) {
        return new Field<>(
                Column.bigint(name),
                found -> found.range().map(end).map(Value::of).orElse(Value.none()));
    }

    private void vacuum(Statement.Vacuum statement, Execution run) {
        List<Map.Entry<String, String>> options = Property.entries(statement.options());
        TableCommand.Vacuum command = TableCommand.Vacuum.of(
                run.state().table(statement.table()),
                statement.retention(),
                statement.force() || statement.dryRun(),
                without(SUMMARY, options));
        if (isSet(SUMMARY, options)) {
            if (!statement.dryRun()) {
                throw SqlException.generic("Option 'summary' belongs to a dry run; add DRY RUN, or leave it out");
            }
            show(List.of(tables.summary(run.caller(), command, run::warn)), run);
        } else if (statement.dryRun()) {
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

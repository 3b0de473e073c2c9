package io.squire.fe.service;

import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import io.squire.fe.state.Target;
import io.squire.fe.state.Upkeep;
import io.squire.fe.table.TableCommand;
import io.squire.fe.time.Budget;
import io.squire.thrift.TTableShape;
import io.squire.thrift.TVacuumReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Tells the user who puts a scope under a retention what that will delete. */
record RetentionPreview(Services services, Scope scope, Duration retention) {
    /** Counting reads a table's whole history, so a wide scope is counted in part. */
    private static final int TABLES_FOR_A_WARNING = 20;

    private static final int TABLES_FOR_A_DRY_RUN = 1000;

    /** No further table is begun after this time. */
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    Deletion dryRun(Budget budget, Consumer<String> warn) {
        return count(TABLES_FOR_A_DRY_RUN, budget, warn);
    }

    /** For before the policy takes effect. */
    String warning(Budget budget) {
        return "With this retention, Squire deletes for good each version of %s that has not been the latest for %s, and the files that only such versions use. Tagged versions stay. %sVACUUM with DRY RUN lists a table's files, and \"retain\"=\"off\" ends the deletions"
                .formatted(scope, Upkeep.spelled(retention), present(budget));
    }

    private String present(Budget budget) {
        try {
            Deletion found = count(TABLES_FOR_A_WARNING, budget, unused -> {});
            return "Now that is %d %s and %d bytes, in %s%d %s. "
                    .formatted(
                            found.versions(),
                            found.versions() == 1 ? "version" : "versions",
                            found.bytes(),
                            found.examined() < found.tables() ? "the " + found.examined() + " examined of " : "",
                            found.tables(),
                            found.tables() == 1 ? "table" : "tables");
        } catch (SqlException e) {
            // Storage that cannot be read must not keep the policy from being set.
            return "";
        }
    }

    private Deletion count(int mostTables, Budget budget, Consumer<String> warn) {
        List<TableName> tables = tables(budget);
        long endMs = services.now() + PATIENCE.toMillis();
        List<Deletion> examined = new ArrayList<>();
        for (int i = 0; i < Math.min(tables.size(), mostTables) && services.now() < endMs; i++) {
            TableName table = tables.get(i);
            try {
                examined.add(examine(table, budget, note -> warn.accept(table + ": " + note)));
            } catch (SqlException e) {
                budget.check();
                services.metadata().requireBackend(budget);
                warn.accept(e.getMessage());
            }
        }
        return Deletion.sum(retention, tables.size(), examined);
    }

    /** Those for which no nearer scope states a retention of its own. */
    private List<TableName> tables(Budget budget) {
        List<String> path = scope.path();
        if (path.size() > 2) {
            return List.of(new TableName(path.get(0), path.get(1), path.get(2)));
        }
        Optional<List<Target>> all = budget.await(
                services.metadata().targets(services.state().catalogs().get(path.get(0))));
        return all
                .orElseThrow(() ->
                        SqlException.fault("Catalog " + path.get(0) + " cannot be listed; SHOW DATABASES says why"))
                .stream()
                .map(Target::table)
                .filter(table -> services.state().upkeep().retentionFollows(table, scope))
                .toList();
    }

    /** A policy vacuums a table only once a version has expired, so the others need no dry run. */
    private Deletion examine(TableName name, Budget budget, Consumer<String> warn) {
        TableSnapshot table = services.metadata()
                .describe(name, request -> request.setManifest_only(true).setWith_shape(true), budget);
        TTableShape shape = table.described().getShape();
        TableCommand.Vacuum vacuum = new TableCommand.Vacuum(name, Optional.of(retention), Optional.empty());
        return Deletion.of(
                retention,
                shape.isSetSuperseded_ms() && shape.getSuperseded_ms() + retention.toMillis() <= services.now()
                        ? new DryRuns(services).of(vacuum, table, budget, warn).report()
                        : new TVacuumReport(Map.of()));
    }
}

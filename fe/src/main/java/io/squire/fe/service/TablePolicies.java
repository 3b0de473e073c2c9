package io.squire.fe.service;

import io.squire.fe.audit.Caller;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.cluster.Editor;
import io.squire.fe.error.SqlException;
import io.squire.fe.index.Admission;
import io.squire.fe.job.Services;
import io.squire.fe.state.Change;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import io.squire.fe.state.Upkeep;
import io.squire.fe.state.UpkeepRules;
import io.squire.fe.time.Budget;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** SET and UNSET UPKEEP. They change only the journal. Errors throw {@link SqlException}. Thread-safe. */
public final class TablePolicies {
    private final Services services;
    private final Editor editor;

    public TablePolicies(Services services, Editor editor) {
        this.services = services;
        this.editor = editor;
    }

    /** Without properties it unsets, which also works for a table that is gone. */
    public void alter(
            Caller caller,
            Scope scope,
            Optional<List<Map.Entry<String, String>>> properties,
            boolean force,
            Consumer<String> warn) {
        List<String> warnings = new ArrayList<>();
        editor.edit(
                caller,
                "ALTER " + scope
                        + properties
                                .map(typed -> " SET UPKEEP " + typed + (force ? " FORCE" : ""))
                                .orElse(" UNSET UPKEEP"),
                "information_schema.lance_tables",
                () -> {
                    UpkeepRules rules = services.state().upkeep();
                    Upkeep before = rules.stated(scope);
                    Upkeep after = checked(scope, properties, force, caller.budget());
                    if (after.equals(before)) {
                        return Optional.empty();
                    }
                    TableStatements.requireLevel(services.state(), 2);
                    if (before.equals(Upkeep.NONE) && rules.size() >= UpkeepRules.MAX_RULES) {
                        throw SqlException.generic("There are " + UpkeepRules.MAX_RULES
                                + " policies, which is the limit; set one on the database or the catalog instead");
                    }
                    newRetention(scope, after)
                            .map(preview -> preview.warning(caller.budget()))
                            .ifPresent(warnings::add);
                    return Optional.of(new Change.UpkeepSet(scope, after));
                });
        warnings.forEach(warn);
    }

    /** What the policy would delete at once. Empty if it brings no new retention into force. */
    public Optional<Deletion> dryRun(
            Caller caller,
            Scope scope,
            List<Map.Entry<String, String>> properties,
            boolean force,
            Consumer<String> warn) {
        return newRetention(scope, checked(scope, Optional.of(properties), force, caller.budget()))
                .map(preview -> preview.dryRun(caller.budget(), warn));
    }

    /** What the scope would state after the statement. */
    private Upkeep checked(
            Scope scope, Optional<List<Map.Entry<String, String>>> properties, boolean force, Budget budget) {
        Admission.requireChangeable(services.state().catalogs().get(scope.path().get(0)));
        if (properties.isEmpty()) {
            return Upkeep.NONE;
        }
        Upkeep after = services.state().upkeep().stated(scope).with(properties.get(), force);
        requireExisting(scope.path(), budget);
        return after;
    }

    /** Clearing a retention can start deletions too, by letting that of a wider scope through. */
    private Optional<RetentionPreview> newRetention(Scope scope, Upkeep after) {
        UpkeepRules rules = services.state().upkeep();
        return rules.retention(scope, after)
                .filter(retention ->
                        !rules.retention(scope, rules.stated(scope)).equals(Optional.of(retention)))
                .map(retention -> new RetentionPreview(services, scope, retention));
    }

    private void requireExisting(List<String> path, Budget budget) {
        if (path.size() == 2) {
            List<String> unused = services.metadata().tables(path.get(0), path.get(1), budget);
        } else if (path.size() > 2) {
            TableSnapshot unused = services.metadata()
                    .describe(
                            new TableName(path.get(0), path.get(1), path.get(2)),
                            request -> request.setManifest_only(true),
                            budget);
        }
    }
}

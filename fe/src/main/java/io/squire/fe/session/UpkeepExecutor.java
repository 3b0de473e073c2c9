package io.squire.fe.session;

import io.squire.fe.result.Column;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.result.Value;
import io.squire.fe.service.IndexChecks;
import io.squire.fe.service.IndexPolicies;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Statement;
import java.util.List;

/** ALTER INDEX and CHECK INDEX. */
final class UpkeepExecutor implements Handlers.Family {
    private final IndexPolicies policies;
    private final IndexChecks checks;

    UpkeepExecutor(IndexPolicies policies, IndexChecks checks) {
        this.policies = policies;
        this.checks = checks;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(
                Statement.AlterIndex.class,
                (statement, run) -> policies.alter(
                                run.caller(),
                                run.state().table(statement.table()),
                                statement.index(),
                                Property.entries(statement.properties()))
                        .ifPresent(run::warn));
        handlers.on(Statement.CheckIndex.class, this::check);
    }

    private void check(Statement.CheckIndex statement, Execution run) {
        run.admit();
        IndexChecks.Finding finding =
                checks.check(run.state().table(statement.table()), statement.index(), run.budget());
        run.show(Listing.of(
                List.of(finding),
                List.of(
                        Field.text("Status", found -> found.verdict().toString()),
                        new Field<>(Column.share("Recall"), found -> Value.ofShare(found.recall())),
                        Field.text("Detail", IndexChecks.Finding::detail))));
    }
}

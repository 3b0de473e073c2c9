package io.squire.fe.service;

import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.cluster.Request;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import io.squire.fe.state.Target;
import io.squire.fe.state.Upkeep;
import io.squire.fe.time.Budget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** What the frontends do when a write changes which tables there are. Thread-safe. */
public final class TableNames {
    private static final Duration JOURNAL_WAIT = Duration.ofSeconds(30);

    private final Services services;
    private final LeaderLink leader;

    public TableNames(Services services, LeaderLink leader) {
        this.services = services;
        this.leader = leader;
    }

    /** The URI of a table that is to be dropped or renamed; empty if there is none. Throws while a job has it. */
    public Optional<String> requireIdle(TableName table, Budget budget) {
        Optional<String> uri = services.metadata().find(table, budget);
        services.jobs().claims().holders().stream()
                .filter(holder -> uri.equals(Optional.of(holder.plan().uri())))
                .findFirst()
                .ifPresent(holder -> {
                    throw new SqlException(
                            ErrorCode.MUTATION_BUSY,
                            "Job %d on %s is not resolved; wait for it, or see SHOW LANCE INDEX JOB %1$d"
                                    .formatted(holder.jobId(), table));
                });
        return uri;
    }

    /**
     * Makes every frontend list afresh. The write stands whatever happens here, so a failure is only a warning.
     *
     * @param gone a table whose indexes and policy must not pass to a new one of its name
     */
    public void changed(String catalog, Optional<Target> gone, Consumer<String> warn) {
        services.metadata().forget(catalog);
        List<Change> changes = new ArrayList<>(List.of(new Change.ListingsChanged()));
        gone.ifPresent(table -> {
            services.state()
                    .kept()
                    .in(table.uri())
                    .forEach(index -> changes.add(new Change.IndexForgotten(index, true)));
            if (!services.state().upkeep().stated(Scope.of(table.table())).equals(Upkeep.NONE)) {
                changes.add(new Change.UpkeepSet(Scope.of(table.table()), Upkeep.NONE));
            }
        });
        Budget budget = Budget.start(services.clock(), JOURNAL_WAIT);
        if (changes.stream()
                        .filter(change -> !(leader.ask(new Request.Append(change), budget, ErrorCode.GENERIC)
                                instanceof Answer.Done))
                        .count()
                > 0) {
            warn.accept(
                    "The change is made, but the journal did not record it. Other frontends may list the old tables for a while, and a dropped table's policies may remain");
        }
    }
}

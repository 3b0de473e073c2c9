package io.squire.fe.service;

import io.squire.fe.backend.Delivery;
import io.squire.fe.backend.Replies;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.state.TablePlan;
import io.squire.fe.table.TableCommand;
import io.squire.fe.table.VacuumRun;
import io.squire.fe.time.Budget;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TVacuumReport;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Asks a backend what a vacuum would delete. That is no job, since it changes nothing. Errors throw {@link SqlException}. */
record DryRuns(Services services) {
    record Result(Duration retention, TVacuumReport report) {}

    Result of(TableCommand.Vacuum command, TableSnapshot table, Budget budget, Consumer<String> warn) {
        long now = services.now();
        TablePlan.Vacuum plan = command.plan(TableStatements.target(table), table.described(), services.state(), now);
        Delivery<TLanceIndexMutationResult> delivery = budget.await(
                new VacuumRun(plan).dryRun(services, table.described().getStamp(), budget.deadlineMs()));
        TVacuumReport report = Replies.accepted(delivery, TLanceIndexMutationResult::getStatus)
                .map(TLanceIndexMutationResult::getVacuum)
                .orElseThrow(() -> SqlException.generic("Cannot tell what would go from " + table.name() + ": "
                        + Replies.problem(delivery, TLanceIndexMutationResult::getStatus)));
        Objects.requireNonNullElse(report.getLeft_alone(), List.<String>of()).forEach(warn);
        return new Result(Duration.ofMillis(now - plan.supersededByMs()), report);
    }
}

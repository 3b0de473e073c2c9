package io.squire.fe.service;

import io.squire.fe.audit.Caller;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.index.Admission;
import io.squire.fe.job.Services;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.Job;
import io.squire.fe.state.TableWork;
import io.squire.fe.state.Target;
import io.squire.fe.table.TableCommand;
import io.squire.fe.time.Budget;
import io.squire.thrift.TRemoval;
import io.squire.thrift.TVacuumReport;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Runs OPTIMIZE and VACUUM on the statement's thread. Errors throw {@link SqlException}. Thread-safe. */
public final class TableStatements {
    private final Services services;
    private final Submissions jobs;
    private final JobWaiter waiter;

    public TableStatements(Services services, LeaderLink leader) {
        this.services = services;
        this.jobs = new Submissions(services, leader);
        this.waiter = new JobWaiter(services, leader);
    }

    /** Returns the counts of all rounds, once the last is committed. */
    public Map<String, Long> run(Caller caller, TableCommand command, Consumer<String> warn) {
        return services.audit().statement(caller, command.describe(), () -> {
            Budget budget = jobs.capped(caller);
            List<TableWork> work = waiter
                    .rounds(begin(caller, command, budget.deadlineMs()), id -> jobs.finish(id, caller, budget), warn)
                    .stream()
                    .map(Job::work)
                    .filter(Objects::nonNull)
                    .toList();
            work.stream()
                    .flatMap(round -> round.leftAlone().stream())
                    .distinct()
                    .forEach(warn);
            return work.stream()
                    .flatMap(round -> round.counts().entrySet().stream())
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum));
        });
    }

    /** Returns the id of the first round's job once it is durable. */
    public long submit(Caller caller, TableCommand command) {
        return services.audit()
                .statement(caller, command.describe(), () -> begin(caller, command, jobs.asyncDeadline()));
    }

    /** What would go, in figures. */
    public Deletion summary(Caller caller, TableCommand.Vacuum command, Consumer<String> warn) {
        DryRuns.Result found = tryOut(caller, command, warn);
        return Deletion.of(found.retention(), found.report());
    }

    /** The files that would go. */
    public List<TRemoval> dryRun(Caller caller, TableCommand.Vacuum command, Consumer<String> warn) {
        TVacuumReport report = tryOut(caller, command, warn).report();
        List<TRemoval> removals = Objects.requireNonNullElse(report.getRemovals(), List.of());
        long bytes = report.getCounts().getOrDefault("bytes_removed", 0L);
        if (removals.stream().mapToLong(TRemoval::getBytes).sum() < bytes) {
            warn.accept("Only the first " + removals.size() + " files are listed; " + bytes + " bytes would go in all");
        }
        return removals;
    }

    private DryRuns.Result tryOut(Caller caller, TableCommand.Vacuum command, Consumer<String> warn) {
        Budget budget = jobs.capped(caller);
        return new DryRuns(services).of(command, read(command, budget), budget, warn);
    }

    private long begin(Caller caller, TableCommand command, long jobDeadlineMs) {
        Budget budget = jobs.capped(caller);
        TableSnapshot table = read(command, budget);
        Admission.requireEnabled(services.config());
        requireLevel(services.state(), 2);
        return jobs.submit(
                command.plan(target(table), table.described(), services.state(), services.now()),
                caller,
                budget,
                jobDeadlineMs);
    }

    static void requireLevel(ClusterState state, int level) {
        if (state.level() < level) {
            throw new SqlException(
                    ErrorCode.MUTATION_REJECTED,
                    "Nothing was changed. This needs every frontend to be running this release; SHOW FRONTENDS has a ReadsLevel under "
                            + level + " for each that is not");
        }
    }

    private TableSnapshot read(TableCommand command, Budget budget) {
        Admission.requireChangeable(
                services.state().catalogs().get(command.table().catalog()));
        return services.metadata().describe(command.table(), request -> request.setManifest_only(true), budget);
    }

    static Target target(TableSnapshot table) {
        return new Target(table.name(), table.catalog().location(), table.uri());
    }
}

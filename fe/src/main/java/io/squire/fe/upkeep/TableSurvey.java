package io.squire.fe.upkeep;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.squire.common.Spelling;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.SqlException;
import io.squire.fe.index.Admission;
import io.squire.fe.job.Services;
import io.squire.fe.state.Change;
import io.squire.fe.state.IndexRule;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobTable;
import io.squire.fe.state.Plan;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import io.squire.fe.state.TablePlan;
import io.squire.fe.state.Upkeep;
import io.squire.fe.time.Budget;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TVersionEntry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Reads the state of whole tables from storage, for one statement. Errors throw {@link SqlException}. */
public final class TableSurvey {
    /** A smaller table is searched quickly enough without an index. */
    private static final int ROWS_WORTH_AN_INDEX = 10_000;

    private final Services services;
    private final Observations observations;
    private final Supplier<Map<String, Job>> lastJobs;
    private final Supplier<Map<String, Job>> lastCompactions;

    /** Also the refreshes of single indexes. */
    private final Supplier<Map<String, Job>> lastTasks;

    /**
     * A row of {@code information_schema.lance_tables}.
     *
     * @param table empty if it cannot be read
     */
    public record Finding(Optional<TDescribeResult> table, Upkeep upkeep, Optional<Job> lastJob, TableReport report) {}

    public TableSurvey(Services services, Observations observations) {
        this.observations = observations;
        this.services = services;
        this.lastCompactions =
                Suppliers.memoize(() -> latestByTable(services.jobs(), plan -> plan instanceof TablePlan.Optimize));
        this.lastJobs = Suppliers.memoize(() -> latestByTable(services.jobs(), plan -> plan instanceof TablePlan));
        this.lastTasks = Suppliers.memoize(() -> lastTasks(services.jobs()));
    }

    /** By dataset, for {@link TableReport#after}. */
    static Map<String, Job> lastTasks(JobTable jobs) {
        return latestByTable(jobs, plan -> plan instanceof TablePlan || plan.isAutomatic());
    }

    private static Map<String, Job> latestByTable(JobTable jobs, Predicate<Plan> counted) {
        return jobs.list().stream()
                .filter(job -> counted.test(job.plan()))
                .collect(Collectors.toMap(job -> job.plan().uri(), job -> job, (earlier, later) -> later));
    }

    /** A table that cannot be read is failing. Throws if there is no such table, or no backend to ask. */
    public Finding of(TableName name, Budget budget) {
        try {
            return read(name, budget);
        } catch (SqlException e) {
            budget.check();
            if (Admission.meansNoTable(e)) {
                throw e;
            }
            services.metadata().requireBackend(budget);
            return new Finding(
                    Optional.empty(),
                    services.state().upkeep().of(name),
                    Optional.empty(),
                    TableReport.unreadable(name, e.getMessage()));
        }
    }

    private Finding read(TableName name, Budget budget) {
        TableSnapshot table = services.metadata()
                .describe(
                        name,
                        request -> services.state()
                                .kept()
                                .expecting(request.setManifest_only(true)
                                        .setWith_health(true)
                                        .setWith_shape(true)
                                        .setWith_fields(true)
                                        .setWith_sizes(true)),
                        budget);
        Upkeep upkeep = services.state().upkeepOf(name, table.uri());
        Optional<Job> lastJob = Optional.ofNullable(lastJobs.get().get(table.uri()));
        TableReport report = TableReport.of(
                        name,
                        upkeep,
                        services.state().kept().in(table.uri()),
                        table.described(),
                        Optional.ofNullable(lastCompactions.get().get(table.uri())),
                        services.now())
                .after(Optional.ofNullable(lastTasks.get().get(table.uri())), upkeep);
        return new Finding(
                Optional.of(table.described()),
                upkeep,
                lastJob,
                report.status() == TableReport.Status.OK ? missingIndex(table).orElse(report) : report);
    }

    /** Goes by the searches that this frontend has seen since its start. */
    private Optional<TableReport> missingIndex(TableSnapshot table) {
        return FieldPath.all(table.fields()).stream()
                .filter(column -> table.described().getRow_count() >= ROWS_WORTH_AN_INDEX)
                .filter(column -> observations.wasSearched(new Observations.SearchedColumn(
                                table.uri(), column.names(), IndexKind.usualFor(column)))
                        && !RuleFinding.hasLike(IndexKind.usualFor(column), column, table.described()))
                .findFirst()
                .map(column -> new TableReport(
                        table.name(),
                        TableReport.Status.UNINDEXED,
                        "Column " + column.dotted() + " is searched, and has no index for that",
                        ("CREATE INDEX ON %s (%s)" + (IndexKind.LABEL_LIST.takes(column) ? " USING INVERTED" : ""))
                                .formatted(
                                        Scope.of(table.name()),
                                        column.names().stream()
                                                .map(Spelling::quoted)
                                                .collect(Collectors.joining(".")))));
    }

    /** Every rule, with the states of its tables as this frontend last saw them. */
    public Map<IndexRule, Multiset<RuleFinding.Status>> rules() {
        Map<IndexRule, Multiset<RuleFinding.Status>> counts = observations.ruleCounts();
        return Maps.toMap(services.state().rules().list(), rule -> counts.getOrDefault(rule, ImmutableMultiset.of()));
    }

    /** As each catalog, database and table states its own. */
    public List<Change.UpkeepSet> policies() {
        return services.state().upkeep().list();
    }

    /** Newest first. */
    public List<TVersionEntry> versions(TableName name, Budget budget) {
        return services.metadata()
                .describe(name, request -> request.setManifest_only(true).setWith_versions(true), budget)
                .described()
                .getVersions();
    }

    /** Of watched tables, as this frontend has seen them. */
    public List<TableHistory.Point> history(Predicate<TableName> wanted) {
        return observations.shapes(wanted);
    }
}

package io.squire.fe.session;

import io.squire.fe.job.JobColumn;
import io.squire.fe.job.JobView;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.service.Catalogs;
import io.squire.fe.service.JobStatements;
import io.squire.fe.session.SessionState.Database;
import io.squire.fe.sql.Statement;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** Statements on jobs. */
final class JobExecutor implements Handlers.Family {
    private final JobStatements jobs;
    private final Catalogs catalogs;
    private final JobAccess access;

    JobExecutor(JobStatements jobs, Catalogs catalogs, JobAccess access) {
        this.access = access;
        this.jobs = jobs;
        this.catalogs = catalogs;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(Statement.ShowJobs.class, this::show);
        handlers.on(
                Statement.ShowJob.class,
                (statement, run) -> run.show(listing(List.of(jobs.get(statement.id())), JobColumn.DETAIL, run)));
        handlers.on(Statement.WaitJob.class, (statement, run) -> jobs.await(run.caller(), statement.id(), run::warn));
        handlers.on(Statement.CancelJob.class, (statement, run) -> jobs.cancel(run.caller(), statement.id()));
        handlers.on(
                Statement.ReleaseJob.class,
                (statement, run) -> run.warn(jobs.forceRelease(run.caller(), statement.id(), statement.note())));
    }

    private void show(Statement.ShowJobs statement, Execution run) {
        Optional<Database> database = statement.database().map(run.state()::database);
        List<JobView> found = jobs.list(job -> access.sees(run.user(), job)
                && (database.isEmpty()
                        || database.get().equals(Database.of(job.plan().table()))));
        // Jobs outlive their catalog, so an unknown one is worth only a warning.
        database.filter(named -> run.user().sees(named.scope())
                        && catalogs.find(named.catalog()).isEmpty())
                .ifPresent(named -> run.warn("There is no catalog '" + named.catalog() + "'"));
        run.show(listing(found, JobColumn.SUMMARY, run), statement.filter());
    }

    private static Listing listing(List<JobView> views, List<JobColumn> columns, Execution run) {
        ZoneId zone = run.state().zone();
        return Listing.of(
                views,
                columns.stream()
                        .map(column -> column.name().equals("JobId")
                                ? Field.<JobView>number(
                                        column.name(), view -> view.job().id())
                                : Field.<JobView>text(
                                        column.name(), view -> column.text().apply(view, zone)))
                        .toList());
    }
}

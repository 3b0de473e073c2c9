package io.squire.fe.service;

import io.squire.common.Messages;
import io.squire.fe.audit.Caller;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.cluster.Request;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.JobAnswer;
import io.squire.fe.job.JobView;
import io.squire.fe.job.Services;
import io.squire.fe.state.Answer;
import io.squire.fe.state.ForceRelease;
import io.squire.fe.state.Job;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** SHOW, WAIT, CANCEL and RESOLVE for jobs. Errors throw {@link SqlException}. Thread-safe. */
public final class JobStatements {
    private final Services services;
    private final LeaderLink leader;
    private final JobWaiter waiter;

    public JobStatements(Services services, LeaderLink leader) {
        this.services = services;
        this.leader = leader;
        this.waiter = new JobWaiter(services, leader);
    }

    public static SqlException notFound(long id) {
        return new SqlException(
                ErrorCode.JOB_NOT_FOUND, "There is no job " + id + "; finished jobs expire. See SHOW LANCE INDEX JOBS");
    }

    /** Oldest first. */
    public List<JobView> list(Predicate<Job> filter) {
        List<BackendStatus> backends = services.link().statuses();
        return services.jobs().list().stream()
                .filter(filter)
                .map(job -> new JobView(job, backends))
                .toList();
    }

    public JobView get(long id) {
        return new JobView(waiter.get(id), services.link().statuses());
    }

    /** Ends as the synchronous statement would. If this statement ends first, that is 5104, and the job goes on. */
    public void await(Caller caller, long id, Consumer<String> warn) {
        waiter.rounds(
                id,
                round -> {
                    Job job = waiter.outcome(round, caller.budget());
                    waiter.report(job);
                    return job;
                },
                warn);
    }

    /** Returns once the job is durably NOT_COMMITTED. */
    public void cancel(Caller caller, long id) {
        services.audit().statement(caller, "CANCEL LANCE INDEX JOB " + id, () -> {
            waiter.get(id);
            Answer answer = leader.askAgainIfUnsure(new Request.Cancel(id, caller.user()), caller.budget());
            if (answer instanceof Answer.Unsure unsure) {
                throw JobAnswer.indeterminate(id, unsure.reason());
            }
            if (answer instanceof Answer.Refused refused) {
                if (refused.code() != ErrorCode.JOB_WRONG_STATE) {
                    throw new SqlException(refused.code(), refused.reason());
                }
                // This frontend's copy of the record may be behind the leader's.
                Job job = waiter.until(
                        id,
                        waiter.grace(),
                        seen -> !seen.state().isActive() || seen.commit().isPresent());
                throw new SqlException(
                        ErrorCode.JOB_WRONG_STATE,
                        job.state().isActive()
                                ? "Job %d cannot be cancelled, because its commit has been sent; WAIT LANCE INDEX JOB %d gives the outcome"
                                        .formatted(id, id)
                                : "Job %d cannot be cancelled, because it is already %s".formatted(id, job.state()));
            }
            Job job = waiter.until(id, caller.budget(), seen -> !seen.state().isActive());
            if (job.state().isActive()) {
                waiter.report(job);
            }
            return job;
        });
    }

    /** Frees the name and quota of an UNKNOWN job, and returns the warning to show. May be repeated. */
    public String forceRelease(Caller caller, long id, String note) {
        return services.audit().statement(caller, "RESOLVE LANCE INDEX JOB " + id + " AS FORCE_RELEASE", () -> {
            waiter.get(id);
            if (note.isBlank() || note.getBytes(StandardCharsets.UTF_8).length > Messages.MAX_BYTES) {
                throw new SqlException(
                        ErrorCode.INDEX_INVALID,
                        "FORCE_RELEASE needs a COMMENT that says why, of at most " + Messages.MAX_BYTES + " bytes");
            }
            leader.askAgainIfUnsure(new Request.Release(id, caller.user(), Messages.clean(note)), caller.budget())
                    .report("SHOW LANCE INDEX JOB " + id);
            Job job = waiter.get(id);
            if (job.release() == null) {
                throw new SqlException(
                        ErrorCode.JOB_WRONG_STATE,
                        "Only an UNKNOWN job can be released, and job " + id + " is " + job.state());
            }
            return ForceRelease.WARNING;
        });
    }
}

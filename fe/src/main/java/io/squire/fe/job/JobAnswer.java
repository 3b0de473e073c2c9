package io.squire.fe.job;

import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobResult;
import io.squire.fe.state.JobState;
import io.squire.fe.state.ResultCode;
import java.util.Optional;

/** What a client is told about a job, given only the job's record. */
public final class JobAnswer {
    private JobAnswer() {}

    /** Empty for success. */
    public static Optional<SqlException> of(Job job) {
        JobResult result = job.result();
        if (result == null) {
            return Optional.of(indeterminate(job.id(), "The statement ended while the job was " + job.state()));
        }
        if (result.code() == ResultCode.IF_CONDITION_NOOP) {
            return job.needsCacheDrop() ? Optional.of(noOpRefreshFailed("see SHOW BACKENDS")) : Optional.empty();
        }
        if (result.code() == ResultCode.PRE_INVOCATION_STALE_ADMISSION) {
            return Optional.of(new SqlException(ErrorCode.INDEX_INVALID, result.message()));
        }
        if (job.state() == JobState.COMMITTED) {
            return !job.needsCacheDrop()
                    ? Optional.empty()
                    : Optional.of(
                            new SqlException(
                                    ErrorCode.MUTATION_COMMITTED_REFRESH_INCOMPLETE,
                                    "Job " + job.id()
                                            + " is committed; do not run it again. Only the refresh of caches is incomplete, and it will be retried"));
        }
        if (job.state() == JobState.NOT_COMMITTED) {
            String remark = job.needsCacheDrop() ? " The refresh of caches is incomplete." : "";
            return Optional.of(new SqlException(
                    ErrorCode.MUTATION_REJECTED,
                    "Nothing was committed (job " + job.id() + ")." + remark + " " + result.message()));
        }
        return Optional.of(indeterminate(job.id(), result.message()));
    }

    /** The advice comes first, so that a long cause cannot cut it off. */
    public static SqlException indeterminate(long jobId, String cause) {
        return new SqlException(
                ErrorCode.MUTATION_INDETERMINATE,
                "The outcome of job %d is unknown: it may have been committed, or may yet be. Do not retry blindly; inspect SHOW LANCE INDEX JOB %d and SHOW INDEX. %s"
                        .formatted(jobId, jobId, cause));
    }

    public static SqlException noOpRefreshFailed(String cause) {
        return new SqlException(
                ErrorCode.MUTATION_REFRESH_FAILED,
                "There was nothing to change, but the refresh of caches is incomplete: " + cause);
    }
}

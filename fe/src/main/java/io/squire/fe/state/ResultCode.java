package io.squire.fe.state;

/** Why a job is in its final or unknown state. */
public enum ResultCode {
    NATIVE_OK(JobState.COMMITTED),
    FOUND_IN_HISTORY(JobState.COMMITTED),

    IF_CONDITION_NOOP(JobState.NOT_COMMITTED),
    /** The statement was no longer valid when its turn came. */
    PRE_INVOCATION_STALE_ADMISSION(JobState.NOT_COMMITTED),
    PRE_INVOCATION_UNREADABLE(JobState.NOT_COMMITTED),
    PRE_INVOCATION_RESOURCE_REJECTED(JobState.NOT_COMMITTED),
    CANCELLED(JobState.NOT_COMMITTED),
    DEADLINE_EXCEEDED(JobState.NOT_COMMITTED),
    STAGE_FAILED(JobState.NOT_COMMITTED),
    RECALL_NOT_REACHED(JobState.NOT_COMMITTED),
    BACKEND_REFUSED(JobState.NOT_COMMITTED),
    NATIVE_COMMIT_CONFLICT(JobState.NOT_COMMITTED),
    SEALED(JobState.NOT_COMMITTED),

    NO_TRUSTED_RESULT(JobState.UNKNOWN);

    private final JobState state;

    ResultCode(JobState state) {
        this.state = state;
    }

    public JobState state() {
        return state;
    }
}

package io.squire.fe.state;

/** Where a job stands. Invalidating caches and discarding staged files are tracked apart, and cannot change this. */
public enum JobState {
    PENDING,
    RUNNING,
    COMMITTED,
    NOT_COMMITTED,
    UNKNOWN;

    /** Whether the job may still send something. */
    public boolean isActive() {
        return this == PENDING || this == RUNNING;
    }

    boolean mayBecome(JobState next) {
        return next == this
                || switch (this) {
                    case PENDING -> next == RUNNING || next == NOT_COMMITTED;
                    case RUNNING -> !next.isActive();
                    case UNKNOWN -> next == COMMITTED || next == NOT_COMMITTED;
                    case COMMITTED, NOT_COMMITTED -> false;
                };
    }
}

package io.squire.fe.job;

/** Whether the caches have been dropped after a job. */
public enum RefreshState {
    NOT_REQUIRED,
    REQUIRED,
    DONE,
    FAILED
}

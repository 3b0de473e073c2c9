package io.squire.fe.state;

/** Whether the caches have been dropped after a job. */
public enum CacheState {
    NOT_REQUIRED,
    REQUIRED,
    DONE,
    FAILED
}

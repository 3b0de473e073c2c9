package io.squire.fe.state;

/** How it is known that a worker has ended. */
public enum TerminationProof {
    NONE,
    WORKER_REPLIED,
    CHILD_REAPED,
    BE_PROCESS_EPOCH_GONE,
    NEVER_LAUNCHED,
    BACKEND_DROPPED
}

package io.squire.fe.error;

/** Who has to act on a failed statement. */
public enum Blame {
    /** The statement, or what its user may do. */
    USER,
    /** A queue, memory or time ran out. */
    LIMIT,
    /** A job did not commit; its result says why. */
    JOB,
    /** A node, storage or Squire itself. */
    SERVER
}

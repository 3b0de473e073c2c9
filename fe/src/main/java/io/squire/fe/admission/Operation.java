package io.squire.fe.admission;

/** What a job does to its index name. */
public enum Operation {
    CREATE,
    REPLACE,
    DROP
}

package io.squire.fe.state;

/** What a job does to its index name. */
public enum Operation {
    CREATE,
    REPLACE,
    DROP,
    /** Brings an index up to date, because a user asked. */
    BUILD,
    /** The same, because of its max_lag. */
    REFRESH;

    public boolean isUpkeep() {
        return this == BUILD || this == REFRESH;
    }
}

package io.squire.fe.backend;

/** What ALTER SYSTEM has made of a backend. The names are part of the stored format. */
public enum BackendRole {
    ACTIVE,
    /** Gets no new work, and is dropped once it has none. */
    DECOMMISSIONED,
    DROPPED
}

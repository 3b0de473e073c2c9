package io.squire.fe.state;

/** Whether the files that a failed job staged have been deleted. */
public enum DiscardState {
    NOT_REQUIRED,
    REQUIRED,
    DONE,
    /** The catalog, and with it the keys to the storage, went before the files did. */
    ABANDONED
}

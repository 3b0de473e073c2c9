package io.squire.fe.audit;

import io.squire.fe.time.Budget;

/** Who runs a statement, on which connection, and with how much time. */
public record Caller(String user, long connectionId, Budget budget) {}

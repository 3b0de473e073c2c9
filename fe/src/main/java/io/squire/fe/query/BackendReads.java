package io.squire.fe.query;

import io.squire.thrift.TRead;

/** Fills in what a backend learns of the statement that a read belongs to. */
public final class BackendReads {
    private BackendReads() {}

    public static void attribute(TRead read, StatementContext statement) {
        if (read.isSetScan()) {
            read.getScan().setUser(statement.userName()).setAnalyze(statement.analyzes());
        } else {
            read.getEngine().setUser(statement.userName()).setAnalyze(statement.analyzes());
        }
    }
}

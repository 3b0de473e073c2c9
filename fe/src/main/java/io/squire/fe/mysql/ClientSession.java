package io.squire.fe.mysql;

import java.util.List;

/**
 * What serves a client after its login. Calls come one at a time, off the event loop, and report failures as {@link
 * SqlException}; only {@link #close} may come during another call.
 */
public interface ClientSession {
    void execute(String sql, RowSink rows);

    /** The name is as the client gave it, unquoted. */
    void useDatabase(String name);

    List<Column> columnsOf(String table);

    void reset();

    /** Of the last statement. */
    int warningCount();

    boolean autocommit();

    /** The connection has ended. Must not block. */
    void close();

    /** A client that has logged in, and the means to end its connection. */
    record Client(long id, String user, String address, Runnable disconnect) {}

    /** Makes sessions. Must not block. */
    @FunctionalInterface
    interface Factory {
        ClientSession open(Client client);
    }
}

package io.squire.fe.session;

import io.squire.fe.audit.QueryRecord;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Parameter;
import io.squire.fe.sql.Statement;
import io.squire.thrift.TDescribeRequest;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What serves a client after its login. Calls come one at a time, off the event loop, and report failures as {@link
 * SqlException}; only {@link #close} may come during another call.
 */
public interface ClientSession {
    /** The release of MySQL that clients are told. */
    String VERSION = "8.0.33";

    int PACKET_BYTES = 32 << 20;
    Duration IDLE_TIMEOUT = Duration.ofHours(8);
    /** Counts the connection towards its user's max_user_connections until it is closed, or refuses it. It comes first. */
    void admit();

    /** There is one parameter for each {@code ?}. */
    void execute(String sql, List<Parameter> parameters, RowSink rows);

    /** Runs a statement that a protocol has put together. The text is shown and logged, so it must hold no value. */
    void execute(Statement statement, String text, RowSink rows);

    /** Logs a request that has failed outside its statements, unless one of those has failed too. */
    void noteFailure(String text, ErrorCode error);

    /** What storage says of a table, for a user who may describe it. */
    TableSnapshot describe(Name table, UnaryOperator<TDescribeRequest> options);

    /** Checks the syntax, and counts the parameters. */
    int prepare(String sql);

    /** Those that a statement would give now; none if it is no query, or they depend on its parameters. */
    List<Column> resultColumns(String sql, int parameters);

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
    record Client(
            long id,
            String user,
            long account,
            QueryRecord.Protocol protocol,
            String address,
            boolean secure,
            Runnable disconnect) {}

    /** Makes sessions. Must not block. */
    @FunctionalInterface
    interface Factory {
        ClientSession open(Client client);
    }
}

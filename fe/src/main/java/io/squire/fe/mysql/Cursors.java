package io.squire.fe.mysql;

import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The open cursors of one connection, by the id of their prepared statement. Thread-safe. */
final class Cursors {
    private static final int MAX_CURSORS = 256;

    private final CursorQuota quota;
    private final Map<Integer, Cursor> open = new HashMap<>();
    private boolean ended;

    Cursors(CursorQuota quota) {
        this.quota = quota;
    }

    /** For a statement that has none. */
    synchronized Cursor open(int statement) {
        if (ended) {
            throw SqlException.generic("The connection has ended");
        }
        if (open.size() == MAX_CURSORS) {
            throw SqlException.generic("A connection holds at most " + MAX_CURSORS
                    + " open cursors; read results to their end, or close their statements");
        }
        Cursor cursor = new Cursor(quota);
        open.put(statement, cursor);
        return cursor;
    }

    synchronized Cursor get(int statement) {
        return Optional.ofNullable(open.get(statement))
                .orElseThrow(() -> new SqlException(
                        ErrorCode.NO_OPEN_CURSOR, "The statement has no open cursor; execute it again"));
    }

    synchronized void close(int statement) {
        Optional.ofNullable(open.remove(statement)).ifPresent(Cursor::close);
    }

    synchronized void closeAll() {
        open.values().forEach(Cursor::close);
        open.clear();
    }

    /** With the connection. A command that is still running opens no more. */
    synchronized void end() {
        ended = true;
        closeAll();
    }
}

package io.squire.fe.session;

import io.squire.common.Messages;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The warnings and the error of a session's last statement. */
final class Warnings {
    private static final int MAX_KEPT = 64;

    private final Set<Entry> entries = new LinkedHashSet<>();

    /** One row of SHOW WARNINGS. */
    record Entry(boolean error, ErrorCode code, String message) {}

    void warn(String message) {
        if (entries.size() < MAX_KEPT) {
            entries.add(new Entry(false, ErrorCode.GENERIC, Messages.clean(message)));
        }
    }

    void fail(SqlException error) {
        entries.add(new Entry(true, error.code(), error.getMessage()));
    }

    void clear() {
        entries.clear();
    }

    List<Entry> list() {
        return List.copyOf(entries);
    }
}

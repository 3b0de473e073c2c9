package io.squire.fe.service;

import com.google.common.net.HostAndPort;
import io.squire.common.Spelling;
import io.squire.fe.audit.Caller;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.backend.BackendRole;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.cluster.Editor;
import io.squire.fe.error.SqlException;
import io.squire.fe.state.Change;
import java.util.List;
import java.util.Optional;

/** ALTER SYSTEM on backends. Thread-safe. */
public final class BackendRoles {
    private static final int MAX_BACKENDS = 1024;

    private final BackendLink backends;
    private final Editor editor;

    public BackendRoles(BackendLink backends, Editor editor) {
        this.backends = backends;
        this.editor = editor;
    }

    /** Adding a decommissioned backend again calls its decommission off. */
    public void set(Caller caller, HostAndPort address, BackendRole role) {
        String verb = switch (role) {
            case ACTIVE -> "ADD";
            case DECOMMISSIONED -> "DECOMMISSION";
            case DROPPED -> "DROP";
        };
        editor.edit(caller, "ALTER SYSTEM " + verb + " BACKEND " + address, "SHOW BACKENDS", () -> {
            List<String> known =
                    backends.statuses().stream().map(BackendStatus::address).toList();
            if (!known.contains(address.toString())) {
                if (role != BackendRole.ACTIVE) {
                    throw SqlException.generic("There is no backend " + address + " (see SHOW BACKENDS)"
                            + Spelling.suggestion(address.toString(), known));
                }
                if (known.size() >= MAX_BACKENDS) {
                    throw SqlException.generic("A cluster has at most " + MAX_BACKENDS + " backends; drop one first");
                }
            }
            return Optional.of(new Change.BackendSet(address.toString(), role));
        });
    }
}

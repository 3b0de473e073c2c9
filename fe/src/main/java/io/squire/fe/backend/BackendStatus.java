package io.squire.fe.backend;

import io.squire.thrift.TTaskProgress;
import java.util.Map;

/**
 * A backend as of its last heartbeat.
 *
 * @param epoch identifies the process that last answered, by its start in milliseconds; 0 if none has
 * @param lastHeartbeatMs 0 if it has never answered
 * @param error why it is not alive; empty if it is
 * @param tasks progress by invocation id
 */
public record BackendStatus(
        String address,
        boolean alive,
        long epoch,
        String version,
        long lastHeartbeatMs,
        String error,
        Map<String, TTaskProgress> tasks,
        BackendLoad load) {
    static BackendStatus unheard(String address) {
        return new BackendStatus(address, false, 0, "", 0, "No heartbeat yet", Map.of(), BackendLoad.UNKNOWN);
    }

    BackendStatus dead(String reason) {
        return new BackendStatus(
                address, false, epoch, version, lastHeartbeatMs, reason, Map.of(), BackendLoad.UNKNOWN);
    }

    BackendStatus draining() {
        return new BackendStatus(
                address,
                alive,
                epoch,
                version,
                lastHeartbeatMs,
                error,
                tasks,
                new BackendLoad(true, load.methods(), load.gauges(), load.resident(), load.written()));
    }
}

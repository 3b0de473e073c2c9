package io.squire.fe.backend;

import io.squire.thrift.THeartbeatResult;
import java.util.Map;
import java.util.Set;

/**
 * What a backend can do and is doing.
 *
 * @param draining whether it is stopping or decommissioned, and so should get no new work
 * @param methods the calls that it really implements; empty if it does not say
 */
public record BackendLoad(boolean draining, Set<String> methods, Map<String, Long> gauges) {
    public static final BackendLoad UNKNOWN = new BackendLoad(false, Set.of(), Map.of());

    static BackendLoad of(THeartbeatResult answer) {
        return new BackendLoad(
                answer.isDraining(),
                answer.isSetMethods() ? Set.copyOf(answer.getMethods()) : Set.of(),
                answer.isSetGauges() ? Map.copyOf(answer.getGauges()) : Map.of());
    }

    public boolean isIdle() {
        return gauges.getOrDefault("open_calls", 0L) + gauges.getOrDefault("open_scans", 0L) == 0;
    }
}

package io.squire.fe.backend;

import io.squire.thrift.THeartbeatResult;
import io.squire.thrift.TResidentIndex;
import io.squire.thrift.TWrittenTable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a backend can do and is doing.
 *
 * @param draining whether it is stopping or decommissioned, and so should get no new work
 * @param methods the calls that it really implements; empty if it does not say
 */
public record BackendLoad(
        boolean draining,
        Set<String> methods,
        Map<String, Long> gauges,
        List<TResidentIndex> resident,
        List<TWrittenTable> written) {
    public static final BackendLoad UNKNOWN = new BackendLoad(false, Set.of(), Map.of(), List.of(), List.of());

    static BackendLoad of(THeartbeatResult answer) {
        return new BackendLoad(
                answer.isDraining(),
                answer.isSetMethods() ? Set.copyOf(answer.getMethods()) : Set.of(),
                answer.isSetGauges() ? Map.copyOf(answer.getGauges()) : Map.of(),
                answer.isSetResident() ? answer.getResident() : List.of(),
                answer.isSetWritten() ? answer.getWritten() : List.of());
    }

    /** Whether it has been committing many writes to the dataset. */
    public boolean writes(String uri) {
        return written.stream().anyMatch(table -> uri.equals(table.getUri()));
    }

    public boolean holds(String uri) {
        return resident.stream().anyMatch(index -> index.getUri().equals(uri));
    }

    public boolean isIdle() {
        return gauges.getOrDefault("open_calls", 0L) + gauges.getOrDefault("open_scans", 0L) == 0;
    }
}

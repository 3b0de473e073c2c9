package io.squire.fe.state;

import java.util.List;

/** The table of a job on a whole dataset. */
public record Target(TableName table, List<String> catalogLocation, String uri) {
    /** Brings one of its indexes up to date. */
    public IndexPlan index(Operation operation, String name) {
        return new IndexPlan(table, catalogLocation, uri, operation, name, false, null);
    }
}

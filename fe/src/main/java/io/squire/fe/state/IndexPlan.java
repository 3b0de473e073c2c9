package io.squire.fe.state;

import io.squire.common.index.IndexSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An admitted statement, as journalled.
 *
 * @param name the index name as typed
 * @param conditional IF EXISTS or IF NOT EXISTS; for a refresh, that a rule asks for the index if it is missing
 * @param definition absent for a drop; a build or refresh decides it again when its turn comes
 */
public record IndexPlan(
        TableName table,
        List<String> catalogLocation,
        String uri,
        Operation operation,
        String name,
        boolean conditional,
        @Nullable Definition definition)
        implements Plan {
    @Override
    public <T> T match(Cases<T> cases) {
        return cases.index(this);
    }

    @Override
    public Claim claim() {
        return Claim.onIndex(uri, name);
    }

    @Override
    public boolean isAutomatic() {
        return operation == Operation.REFRESH;
    }

    public boolean followsRule() {
        return operation == Operation.REFRESH && conditional;
    }

    @Override
    public boolean dropsCaches() {
        return !operation.isUpkeep();
    }

    @Override
    public int level() {
        // Earlier releases know no such metric.
        boolean ofBits = definition != null && definition.spec().properties().containsValue("hamming");
        return followsRule() || ofBits ? 3 : 1;
    }
    /** The column in its stored spelling, and the properties that the user stated. */
    public record Definition(List<String> column, IndexSpec spec, Policy policy) {
        public Definition(List<String> column, IndexSpec spec) {
            this(column, spec, Policy.NONE);
        }

        public Definition with(Policy changed) {
            return new Definition(column, spec, changed);
        }
    }
}

package io.squire.be.build;

import io.squire.be.lance.Snapshot;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.VectorColumn;

/**
 * An index on a whole table, whichever part of it is built.
 *
 * @param spec with all defaults filled in
 */
record BuildTarget(Snapshot snapshot, FieldPath column, IndexSpec spec, long rows) {
    int dimension() {
        return VectorColumn.dimensionOf(column);
    }
}

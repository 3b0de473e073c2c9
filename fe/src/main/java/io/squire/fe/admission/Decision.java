package io.squire.fe.admission;

import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexSpec;
import io.squire.thrift.TDescribeResult;
import java.util.Optional;

/** What a plan comes to on one version of its dataset. */
public sealed interface Decision {
    /** The IF condition holds. */
    record NoOp() implements Decision {}

    /**
     * The dataset is to change.
     *
     * @param storedName the existing index's spelling, or else the typed one
     * @param build absent for a drop
     */
    record Mutate(TDescribeResult admitted, String storedName, Optional<Build> build) implements Decision {}

    /** An index to build, with every default chosen. */
    record Build(FieldPath column, IndexSpec spec) {}
}

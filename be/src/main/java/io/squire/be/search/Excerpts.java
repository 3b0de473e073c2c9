package io.squire.be.search;

import io.squire.be.error.BackendException;
import io.squire.be.lance.Snapshot;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TTextClause;
import java.io.IOException;
import java.util.function.UnaryOperator;

/** Sets up {@code highlight} for a column, with the text analysis of that column's index. */
public final class Excerpts {
    private Excerpts() {}

    /** It marks the words that were searched for in this column, or if there are none, those searched for in any. */
    public static UnaryOperator<String> of(Snapshot snapshot, FieldPath column, TTextClause searched)
            throws IOException {
        throw BackendException.invalid("This backend has no highlighter; select the column itself");
    }
}

package io.squire.fe.state;

import io.squire.common.index.IndexSpec;
import org.jspecify.annotations.Nullable;

/**
 * What a job staged. It is journalled before the commit is sent, and counts once the job is committed.
 *
 * @param resolved the definition with every default chosen
 * @param format what a further segment has to share with these
 * @param trainedRows the table's rows when the index was last built whole
 * @param whole false if segments or training of the old index stay
 * @param work for the user
 */
public record Built(
        IndexPlan.Definition definition,
        IndexSpec resolved,
        String format,
        long trainedRows,
        boolean whole,
        @Nullable Tuning tuning,
        String work) {

    public Built noting(String clause) {
        return new Built(definition, resolved, format, trainedRows, whole, tuning, work + "; " + clause);
    }
}

package io.squire.be.search;

import io.squire.be.exec.Hits;
import io.squire.be.filter.Prefilter;
import java.io.IOException;

/** A part of a text search. A higher score is better. */
interface TextClause extends Ranking {
    /** The scores that {@link #best} would give these live rows; NaN for one that does not match. */
    float[] scores(long[] addresses) throws IOException;

    /** Gives every row that matches, in any order. A row may come several times, and its highest score counts. */
    void each(Prefilter filter, Hits.Sink sink) throws IOException;

    /** Whether it has no word but those that are too common to search for. Beside other clauses it then says nothing. */
    boolean isEmpty();
}

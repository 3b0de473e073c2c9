package io.squire.be.search;

import java.io.IOException;

/** A part of a text search. A higher score is better. */
interface TextClause extends Ranking {
    /** The scores that {@link #best} would give these live rows; NaN for one that does not match. */
    float[] scores(long[] addresses) throws IOException;

    /** Whether it has no word but those that are too common to search for. Beside other clauses it then says nothing. */
    boolean isEmpty();
}

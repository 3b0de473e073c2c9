package io.squire.regression.model;

import java.sql.SQLException;
import java.util.List;

/** A program that answers the model's questions, in the order in which it ranks the rows. */
interface Reader {
    List<Long> rows(FilterQuestion question) throws SQLException;

    long count(Condition where) throws SQLException;

    List<Hit> text(TextQuestion question) throws SQLException;

    List<Hit> nearest(VectorQuestion question) throws SQLException;

    /** Whether too few hits only count against the recall. */
    boolean mayFindFewer(VectorQuestion question);
}

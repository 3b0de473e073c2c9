package io.squire.regression.search;

import java.sql.SQLException;
import java.util.List;

/** One client's way to the ten nearest rows. */
interface Searcher extends AutoCloseable {
    int K = 10;

    record Hit(long id, float distance) {}

    /** Searches for the run's query vector of this number. */
    List<Hit> nearest(int query) throws Exception;

    @Override
    void close() throws SQLException;
}

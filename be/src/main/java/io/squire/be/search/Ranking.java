package io.squire.be.search;

import java.io.IOException;
import java.util.List;

/** Finds the best rows of a table. An index only proposes them: each is read, checked and ranked here. */
interface Ranking {
    /** Best first, each live and there once. */
    Hits best(int wanted, Prefilter filter) throws IOException;

    /** For EXPLAIN: the kind of search, what serves it, and its settings. */
    String describe();

    /** Complete once it has run. */
    List<String> warnings();
}

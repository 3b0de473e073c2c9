package io.squire.be.search;

import io.squire.be.exec.Hits;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.IndexEligibility;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** One way to find the nearest rows. Each compares the rows that its index lacks, and reports exact distances. */
sealed interface VectorStrategy permits ResidentSearch, LanceIndexSearch, ExactSearch {
    /**
     * Nearest first.
     *
     * @param drifted whether the query lies among rows that are unlike the index's training
     */
    Hits nearest(int wanted, Prefilter filter, boolean drifted) throws IOException;

    /** Empty for an exact search. */
    Optional<IndexEligibility> usedIndex();

    /** Its line in EXPLAIN. */
    String describe();

    /** Complete once it has run. */
    List<String> warnings();
}

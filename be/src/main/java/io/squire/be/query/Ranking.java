package io.squire.be.query;

import io.squire.be.dataset.Batches;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A checked search: it gives the best rows of a table, with a column that ranks them. */
interface Ranking {
    /** The most candidates that a search may rank, as they are all held in memory. */
    int MAX_CANDIDATES = 1_000_000;

    /** The table's columns have no part in this: {@link Columns#DISTANCE} or {@link Columns#SCORE}. */
    String rankColumn();

    /** Whether {@link #hits} come best first. */
    boolean isOrdered();

    /** How many hits there can be. */
    long mostHits();

    /** The hits, before {@link #conditions} are applied. The columns include the rank. */
    Batches hits(List<String> columns) throws IOException;

    /** Predicates that the hits must still pass. */
    Stream<String> conditions();

    /** The search's line in EXPLAIN. */
    String describe();

    Optional<String> warning();
}

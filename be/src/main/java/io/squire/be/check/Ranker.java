package io.squire.be.check;

import java.io.IOException;
import java.util.List;

/** Tells how far down its own ranking an index puts the true neighbours, which is what refining has to make up for. */
interface Ranker {
    /**
     * One query's result.
     *
     * @param query its position in the {@link Placement}
     * @param ahead for each true neighbour that was found, how many candidates come before it
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Ranks(int query, int[] ahead) {}

    /**
     * For a sample of the queries.
     *
     * @param width so many candidates are looked at; in a graph, this is also {@code ef}
     */
    List<Ranks> rank(int nprobes, int width) throws IOException;
}

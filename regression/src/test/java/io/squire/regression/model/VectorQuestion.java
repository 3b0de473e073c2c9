package io.squire.regression.model;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A vector search. Only which rows it finds may be approximate, and {@link Recall} judges that over many searches.
 *
 * @param freshRow the row that the last step gave this vector, which no index holds yet
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record VectorQuestion(
        float[] vector, @Nullable Index index, Condition filter, int topK, int offset, OptionalLong freshRow)
        implements Question {
    private static final double ROUNDING = 1e-4;

    String metric() {
        return index == null ? "l2" : index.metric();
    }

    @Override
    public String family() {
        return "vector";
    }

    @Override
    public void check(Reader reader, State state, Recall recall) throws WrongAnswer, SQLException {
        List<Item> eligible = state.where(row -> row.vector() != null && filter.holds(row));
        List<Hit> hits = reader.nearest(this);
        int due = WrongAnswer.pageSize(eligible.size(), topK, offset);
        WrongAnswer.requireRows(Hit.ids(hits), eligible, reader.mayFindFewer(this) ? Math.min(due, hits.size()) : due);
        double previous = Double.NEGATIVE_INFINITY;
        for (Hit hit : hits) {
            double exact = distance(state.rows().get(hit.id()));
            WrongAnswer.require(Math.abs(hit.rank() - exact) <= ROUNDING, "wrong distance", hit, exact);
            WrongAnswer.require(exact >= previous - ROUNDING, "out of order", hits, "ascending distances");
            previous = exact;
        }
        if (due == 0) {
            return;
        }
        double[] nearest =
                eligible.stream().mapToDouble(this::distance).sorted().toArray();
        double farthest = nearest[offset + due - 1] + ROUNDING;
        WrongAnswer.require(
                hits.isEmpty() || hits.get(0).rank() >= nearest[offset] - ROUNDING || wereMissedBefore(hits, reader),
                "offset not skipped",
                hits,
                "none nearer than " + nearest[offset]);
        if (freshRow.isPresent() && distance(state.rows().get(freshRow.getAsLong())) < farthest - 2 * ROUNDING) {
            WrongAnswer.require(
                    Hit.ids(hits).contains(freshRow.getAsLong()), "a fresh vector is not found", hits, freshRow);
        }
        long found = hits.stream().filter(hit -> hit.rank() <= farthest).count();
        if (index == null) {
            WrongAnswer.require(found == due, "not the nearest without an index", hits, "at most " + farthest);
        } else {
            recall.add(index.label(), found, due);
        }
    }

    /** A neighbour that an index missed on the first page comes on a later one, and is not skipped. */
    private boolean wereMissedBefore(List<Hit> hits, Reader reader) throws WrongAnswer, SQLException {
        return index != null
                && offset > 0
                && Collections.disjoint(
                        Hit.ids(hits),
                        Hit.ids(reader.nearest(
                                new VectorQuestion(vector, index, filter, offset, 0, OptionalLong.empty()))));
    }

    private double distance(Item row) {
        float[] other = row.vector();
        double product = 0;
        double ours = 0;
        double theirs = 0;
        for (int d = 0; d < vector.length; d++) {
            product += vector[d] * other[d];
            ours += vector[d] * vector[d];
            theirs += other[d] * other[d];
        }
        return switch (metric()) {
            case "cosine" -> 1 - product / Math.sqrt(ours * theirs);
            case "dot" -> 1 - product;
            default -> ours + theirs - 2 * product;
        };
    }

    @Override
    public String toString() {
        return "nearest %d after %d in %s to %s, filter %s"
                .formatted(topK, offset, metric(), Arrays.toString(vector), filter);
    }
}

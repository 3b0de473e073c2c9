package io.squire.be.check;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import io.squire.be.arrow.VectorBatch;
import io.squire.be.dataset.VectorSampler;
import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.train.Metric;
import io.squire.be.train.NearestRows;
import io.squire.be.train.Vectors;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TNeighbour;
import io.squire.thrift.TNeighbours;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.Dataset;
import org.lance.Fragment;

/** Finds the true neighbours of some queries in one pass over a table, which backends can share. Lance would take a pass for each. */
final class Neighbours {
    static final int K = 10;

    /** Two more: the query's own row, and one to see a tie. */
    private static final int KEPT = K + 2;

    private static final long NO_ROW = -1;

    /**
     * One query.
     *
     * @param vector prepared for its metric
     * @param row the query's own row, which is not among its neighbours
     * @param distances of up to K rows, and fewer only in a smaller table
     * @param reach the distance of the last of them
     * @param tied whether a further row is as near as that
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Probe(float[] vector, long row, Map<Long, Float> distances, float reach, boolean tied) {
        Set<Long> nearest() {
            return distances.keySet();
        }

        boolean isOfTheTable() {
            return row != NO_ROW;
        }
    }

    private final Dataset dataset;
    private final FieldPath column;
    private final Metric metric;
    private final Vectors queries;
    private final long queriesHash;

    /** It overwrites the queries. */
    Neighbours(Dataset dataset, FieldPath column, Metric metric, Vectors queries) {
        this.dataset = dataset;
        this.column = column;
        this.metric = metric;
        this.queries = queries;
        metric.prepare(queries);
        this.queriesHash = queries.fingerprint().asLong();
    }

    /** At most so many usable vectors, in random order. */
    static Vectors sample(Dataset dataset, FieldPath column, Metric metric, int count) throws IOException {
        long rows = dataset.countRows();
        return rows == 0
                ? new Vectors(new float[0], column.leaf().getDimension())
                : new VectorSampler(dataset, column, rows, metric != Metric.COSINE).sample(count, done -> {});
    }

    /**
     * None if the table has fewer than two usable vectors.
     *
     * @param known what others have found, in fragments that do not overlap
     */
    List<Probe> probes(List<TNeighbours> known) throws IOException {
        List<TNeighbours> parts = known.stream()
                .filter(part -> part.getQueries_hash() == queriesHash)
                .collect(Collectors.toCollection(ArrayList::new));
        Set<Integer> rest = new LinkedHashSet<>(Lists.transform(dataset.getFragments(), Fragment::getId));
        parts.forEach(part -> part.getFragment_ids().forEach(rest::remove));
        parts.add(in(List.copyOf(rest)));
        return IntStream.range(0, queries.count())
                .mapToObj(query -> probe(
                        vector(query),
                        parts.stream()
                                .flatMap(part -> part.getBy_query().get(query).stream())
                                .collect(Comparators.least(KEPT, Comparator.comparingDouble(TNeighbour::getDistance)))))
                .flatMap(Optional::stream)
                .toList();
    }

    TNeighbours in(List<Integer> fragments) throws IOException {
        if (fragments.isEmpty() || queries.count() == 0) {
            return new TNeighbours(fragments, queriesHash, Collections.nCopies(queries.count(), List.of()));
        }
        long rows = Math.max(1, dataset.countRows());
        NearestRows nearest = new NearestRows(queries, metric, KEPT, rows);
        int batchRows = (int) Math.min(rows, VectorBatch.batchRows(queries.dimension()));
        Vectors vectors = new Vectors(new float[batchRows * queries.dimension()], queries.dimension());
        try (Batches batches = LanceScan.of(column)
                .inFragments(fragments)
                .withRowIds(true)
                .batchRows(batchRows)
                .open(dataset)) {
            while (batches.next()) {
                nearest.offer(vectors, read(batches, vectors));
            }
        }
        return new TNeighbours(
                fragments,
                queriesHash,
                IntStream.range(0, queries.count())
                        .mapToObj(query -> nearest.of(query).stream()
                                .map(hit -> new TNeighbour(
                                        hit.row(), hit.distance(), Arrays.equals(hit.vector(), vector(query))))
                                .toList())
                        .toList());
    }

    private float[] vector(int query) {
        return queries.range(query, query + 1).values();
    }

    /** Returns the row ids. A row without a whole vector gets NaN. */
    private static long[] read(Batches batch, Vectors into) throws IOException {
        VectorBatch column = new VectorBatch(batch.column(0));
        UInt8Vector rowIds = batch.rowIds();
        long[] ids = new long[batch.rows()];
        for (int row = 0; row < ids.length; row++) {
            ids[row] = rowIds.get(row);
            if (!column.read(row, into.values(), row * into.dimension())) {
                into.values()[row * into.dimension()] = Float.NaN;
            }
        }
        return ids;
    }

    private static Optional<Probe> probe(float[] query, List<TNeighbour> hits) {
        Optional<TNeighbour> own =
                hits.stream().filter(TNeighbour::isEquals_query).findFirst();
        List<TNeighbour> others = new ArrayList<>(hits);
        own.ifPresent(others::remove);
        if (others.isEmpty()) {
            return Optional.empty();
        }
        List<TNeighbour> nearest = others.subList(0, Math.min(K, others.size()));
        float reach = (float) nearest.get(nearest.size() - 1).getDistance();
        return Optional.of(new Probe(
                query,
                own.map(TNeighbour::getRow_id).orElse(NO_ROW),
                nearest.stream().collect(Collectors.toMap(TNeighbour::getRow_id, hit -> (float) hit.getDistance())),
                reach,
                others.size() > K && others.get(K).getDistance() <= reach));
    }
}

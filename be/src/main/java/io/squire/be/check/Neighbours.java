package io.squire.be.check;

import com.google.common.collect.Lists;
import io.squire.be.build.VectorColumn;
import io.squire.be.dataset.Batches;
import io.squire.be.train.Vectors;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.Dataset;
import org.lance.index.DistanceType;
import org.lance.ipc.ScanOptions;

/** Finds the true neighbours of some of a table's own vectors in one pass over it. Lance would take a pass for each. */
final class Neighbours {
    static final int K = 10;

    /** So many queries stay in the processor's cache while the rows pass by. */
    private static final int BLOCK = 128;

    private static final long NO_ROW = -1;

    private final DistanceType metric;
    private final int dimension;

    /**
     * One query.
     *
     * @param row the query's own row, which is not among its neighbours
     * @param nearest up to K, and fewer only in a smaller table
     * @param reach the distance of the last of them
     * @param tied whether a further row is as near as that
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Probe(float[] vector, long row, Set<Long> nearest, float reach, boolean tied) {}

    private record Hit(long row, float distance) {}

    Neighbours(DistanceType metric, int dimension) {
        this.metric = metric;
        this.dimension = dimension;
    }

    List<Probe> of(Dataset dataset, FieldPath column, Vectors queries) throws IOException {
        List<float[]> vectors = IntStream.range(0, queries.count())
                .mapToObj(i -> Arrays.copyOfRange(queries.values(), i * dimension, (i + 1) * dimension))
                .toList();
        List<Block> blocks =
                Lists.partition(vectors, BLOCK).stream().map(Block::new).toList();
        ScanOptions.Builder options = new ScanOptions.Builder()
                .columns(List.of(column.dotted()))
                .withRowId(true)
                .batchSize(VectorColumn.batchRows(dimension));
        try (Batches batches = Batches.scan(dataset, options)) {
            while (batches.next()) {
                Map<Long, float[]> rows = read(batches);
                blocks.parallelStream().forEach(block -> rows.forEach(block::offer));
            }
        }
        return blocks.stream().flatMap(Block::probes).toList();
    }

    /** The usable vectors of a batch that has them first and the row ids last. */
    Map<Long, float[]> read(Batches batch) throws IOException {
        VectorColumn column = new VectorColumn(batch.column(0));
        UInt8Vector ids = batch.rowIds();
        Map<Long, float[]> rows = new LinkedHashMap<>();
        for (int row = 0; row < batch.rows(); row++) {
            float[] vector = new float[dimension];
            if (!column.isNull(row) && column.read(row, vector, 0)) {
                rows.put(ids.get(row), vector);
            }
        }
        return rows;
    }

    /** On the scale of {@link Probe#reach}. */
    float distance(float[] query, float[] row) {
        return new Block(List.of(query)).distances(row)[0];
    }

    private final class Block {
        private final List<float[]> queries;
        /** By dimension, then query, so that the compiler can run the inner loop across SIMD lanes. */
        private final float[][] across;

        private final float[] sums;
        private final float[] bars;
        private final long[] own;
        private final List<PriorityQueue<Hit>> kept = new ArrayList<>();

        Block(List<float[]> queries) {
            this.queries = queries;
            across = new float[dimension][queries.size()];
            sums = new float[queries.size()];
            bars = new float[queries.size()];
            own = new long[queries.size()];
            Arrays.fill(bars, Float.POSITIVE_INFINITY);
            Arrays.fill(own, NO_ROW);
            for (int q = 0; q < queries.size(); q++) {
                kept.add(new PriorityQueue<>(
                        Comparator.comparingDouble(Hit::distance).reversed()));
                for (int d = 0; d < dimension; d++) {
                    across[d][q] = queries.get(q)[d];
                }
            }
        }

        void offer(long row, float[] vector) {
            float[] distances = distances(vector);
            for (int q = 0; q < distances.length; q++) {
                if (across[0][q] == vector[0] && own[q] == NO_ROW && Arrays.equals(queries.get(q), vector)) {
                    own[q] = row;
                } else if (distances[q] < bars[q] && Float.isFinite(distances[q])) {
                    PriorityQueue<Hit> hits = kept.get(q);
                    hits.add(new Hit(row, distances[q]));
                    // One more than K, to see a tie.
                    if (hits.size() > K + 1) {
                        hits.remove();
                        bars[q] = hits.element().distance();
                    }
                }
            }
        }

        /** They rank rows as the metric does. Valid until the next call. */
        float[] distances(float[] vector) {
            Arrays.fill(sums, 0);
            float scale = metric == DistanceType.Cosine
                    ? (float) (1 / Math.sqrt(new Vectors(vector, dimension).squaredLength(0)))
                    : 1;
            for (int d = 0; d < dimension; d++) {
                if (metric == DistanceType.L2) {
                    addSquares(sums, across[d], vector[d]);
                } else {
                    addProducts(sums, across[d], -scale * vector[d]);
                }
            }
            return sums;
        }

        Stream<Probe> probes() {
            return IntStream.range(0, queries.size())
                    .filter(q -> !kept.get(q).isEmpty())
                    .mapToObj(q -> {
                        List<Hit> hits = kept.get(q).stream()
                                .sorted(Comparator.comparingDouble(Hit::distance))
                                .toList();
                        List<Hit> nearest = hits.subList(0, Math.min(K, hits.size()));
                        float reach = nearest.get(nearest.size() - 1).distance();
                        return new Probe(
                                queries.get(q),
                                own[q],
                                nearest.stream().map(Hit::row).collect(Collectors.toSet()),
                                reach,
                                hits.size() > K && hits.get(K).distance() <= reach);
                    });
        }
    }

    private static void addSquares(float[] sums, float[] queries, float value) {
        for (int q = 0; q < sums.length; q++) {
            float difference = queries[q] - value;
            sums[q] += difference * difference;
        }
    }

    private static void addProducts(float[] sums, float[] queries, float value) {
        for (int q = 0; q < sums.length; q++) {
            sums[q] += queries[q] * value;
        }
    }
}

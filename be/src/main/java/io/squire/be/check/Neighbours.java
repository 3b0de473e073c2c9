package io.squire.be.check;

import io.squire.be.dataset.Batches;
import io.squire.be.dataset.VectorColumn;
import io.squire.be.dataset.VectorSampler;
import io.squire.be.train.Measure;
import io.squire.be.train.NearestRows;
import io.squire.be.train.NearestRows.Hit;
import io.squire.be.train.Vectors;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.Dataset;
import org.lance.ipc.ScanOptions;

/** Finds the true neighbours of some of a table's own vectors in one pass over it. Lance would take a pass for each. */
final class Neighbours {
    static final int K = 10;

    private static final long NO_ROW = -1;

    /**
     * One query.
     *
     * @param vector prepared for its measure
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

    private Neighbours() {}

    /** At most so many, in random order, and none if the table has fewer than two usable vectors. */
    static List<Probe> of(Dataset dataset, FieldPath column, Measure measure, int count) throws IOException {
        return of(dataset, column, measure, sample(dataset, column, measure, count));
    }

    /** At most so many usable vectors, in random order. */
    static Vectors sample(Dataset dataset, FieldPath column, Measure measure, int count) throws IOException {
        long rows = dataset.countRows();
        return rows == 0
                ? new Vectors(new float[0], column.leaf().getDimension())
                : new VectorSampler(dataset, column, rows, measure != Measure.COSINE).sample(count, done -> {});
    }

    /** For any queries, which it overwrites. */
    static List<Probe> of(Dataset dataset, FieldPath column, Measure measure, Vectors queries) throws IOException {
        long rows = dataset.countRows();
        if (rows == 0 || queries.count() == 0) {
            return List.of();
        }
        measure.prepare(queries);
        // Two more: the query's own row, and one to see a tie.
        NearestRows nearest = new NearestRows(queries, measure, K + 2, rows);
        int batchRows = (int) Math.min(rows, VectorColumn.batchRows(queries.dimension()));
        Vectors vectors = new Vectors(new float[batchRows * queries.dimension()], queries.dimension());
        ScanOptions.Builder options = new ScanOptions.Builder()
                .columns(List.of(column.dotted()))
                .withRowId(true)
                .batchSize(batchRows);
        try (Batches batches = Batches.scan(dataset, options)) {
            while (batches.next()) {
                nearest.offer(vectors, read(batches, vectors));
            }
        }
        return IntStream.range(0, queries.count())
                .mapToObj(query -> probe(queries.range(query, query + 1).values(), nearest.of(query)))
                .flatMap(Optional::stream)
                .toList();
    }

    /** Returns the row ids. A row without a whole vector gets NaN. */
    private static long[] read(Batches batch, Vectors into) throws IOException {
        VectorColumn column = new VectorColumn(batch.column(0));
        UInt8Vector rowIds = batch.rowIds();
        long[] ids = new long[batch.rows()];
        for (int row = 0; row < ids.length; row++) {
            ids[row] = rowIds.get(row);
            if (column.isNull(row) || !column.read(row, into.values(), row * into.dimension())) {
                into.values()[row * into.dimension()] = Float.NaN;
            }
        }
        return ids;
    }

    private static Optional<Probe> probe(float[] query, List<Hit> hits) {
        Optional<Hit> own =
                hits.stream().filter(hit -> Arrays.equals(hit.vector(), query)).findFirst();
        List<Hit> others = new ArrayList<>(hits);
        own.ifPresent(others::remove);
        if (others.isEmpty()) {
            return Optional.empty();
        }
        List<Hit> nearest = others.subList(0, Math.min(K, others.size()));
        float reach = nearest.get(nearest.size() - 1).distance();
        return Optional.of(new Probe(
                query,
                own.map(Hit::row).orElse(NO_ROW),
                nearest.stream().collect(Collectors.toMap(Hit::row, Hit::distance)),
                reach,
                others.size() > K && others.get(K).distance() <= reach));
    }
}

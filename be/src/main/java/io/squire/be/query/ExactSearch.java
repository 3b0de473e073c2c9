package io.squire.be.query;

import com.google.common.base.Joiner;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Metrics;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.common.Messages;
import io.squire.common.index.VectorColumn;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ValueVector;
import org.lance.ipc.ScanOptions;

/** A nearest-neighbour search of bytes, or of several vectors a row. It compares every row here, outside Lance. */
final class ExactSearch implements Ranking {
    /** The hits are fetched by a list of their ids, which Lance has to parse. */
    private static final int MAX_HITS = 100_000;

    private static final Comparator<Hit> NEAREST =
            Comparator.comparingDouble(Hit::distance).thenComparingLong(Hit::rowId);

    private final Snapshot snapshot;
    private final TVectorSearch asked;
    private final VectorColumn column;
    private final Distances distances;
    private final Allowance allowance;
    private final long skipped;

    private record Hit(float distance, long rowId) {}

    ExactSearch(Snapshot snapshot, TVectorSearch asked, VectorColumn column, float[] key, Allowance allowance) {
        this.snapshot = snapshot;
        this.asked = asked;
        this.column = column;
        this.distances = new Distances(Metrics.named(asked.getMetric()), key, column.dimension());
        this.allowance = allowance;
        this.skipped = Math.min(asked.getOffset(), snapshot.rows());
        if (Math.min(skipped + mostHits(), snapshot.rows()) > MAX_HITS) {
            throw BackendException.invalid(
                    "A search of bytes or multi-vectors ranks at most " + MAX_HITS + " rows; lower top_k or offset");
        }
    }

    @Override
    public String rankColumn() {
        return Columns.DISTANCE;
    }

    @Override
    public boolean isOrdered() {
        return false;
    }

    @Override
    public long mostHits() {
        return Math.min(asked.getTop_k(), snapshot.rows());
    }

    @Override
    public Batches hits(List<String> columns) throws IOException {
        Map<Long, Float> hits =
                nearest().stream().sorted(NEAREST).skip(skipped).collect(Collectors.toMap(Hit::rowId, Hit::distance));
        ScanOptions.Builder options = new ScanOptions.Builder()
                .batchSize(QueryPlan.BATCH_ROWS)
                .columns(columns.stream()
                        .filter(name -> !name.equals(Columns.DISTANCE))
                        .toList())
                .withRowId(true)
                .filter(
                        hits.isEmpty()
                                ? "false"
                                : "_rowid IN (" + Joiner.on(',').join(hits.keySet()) + ")");
        return Batches.scan(snapshot.dataset(), options).withRanks(Columns.DISTANCE, hits);
    }

    @Override
    public Stream<String> conditions() {
        return Stream.ofNullable(asked.isPrefilter() ? null : asked.getFilter());
    }

    @Override
    public String describe() {
        return VectorSearches.describe("no index, exact", column.path(), asked);
    }

    @Override
    public Optional<String> warning() {
        return snapshot.indexesOn(column.path().leaf().getId()).stream()
                .filter(name -> asked.isUse_index())
                .findFirst()
                .map(
                        name -> Messages.clean(
                                "Index '" + name
                                        + "' was not used, so every row was compared: Lance's Java API searches only single vectors of floats"));
    }

    private Collection<Hit> nearest() throws IOException {
        PriorityQueue<Hit> kept = new PriorityQueue<>(NEAREST.reversed());
        long wanted = skipped + mostHits();
        Columns read = new Columns(snapshot.schema(), Optional.empty());
        Columns.Output vectors = read.read(new TColumnRef(column.path().names()));
        ScanOptions.Builder options = new ScanOptions.Builder()
                .batchSize(QueryPlan.BATCH_ROWS)
                .columns(read.names())
                .withRowId(true);
        if (asked.isSetFilter() && asked.isPrefilter()) {
            options.filter(asked.getFilter());
        }
        try (Batches batches = Batches.scan(snapshot.dataset(), options)) {
            while (batches.next()) {
                allowance.check().run();
                UInt8Vector ids = (UInt8Vector) batches.column(1);
                for (int row = 0; row < batches.rows(); row++) {
                    ValueVector values = vectors.in(batches, row);
                    float distance = values == null ? Float.NaN : distances.to(values, row);
                    if (isWithinBounds(distance)) {
                        keep(kept, new Hit(distance, ids.get(row)), wanted);
                    }
                }
            }
        }
        return kept;
    }

    private static void keep(PriorityQueue<Hit> kept, Hit hit, long wanted) {
        if (kept.size() < wanted) {
            kept.add(hit);
        } else if (NEAREST.compare(hit, kept.element()) < 0) {
            kept.remove();
            kept.add(hit);
        }
    }

    private boolean isWithinBounds(float distance) {
        return !Float.isNaN(distance)
                && (!asked.isSetDistance_lower_bound() || distance >= (float) asked.getDistance_lower_bound())
                && (!asked.isSetDistance_upper_bound() || distance < (float) asked.getDistance_upper_bound());
    }
}

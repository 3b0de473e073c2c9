package io.squire.be.search;

import com.google.common.primitives.Floats;
import io.squire.be.dataset.Metrics;
import io.squire.be.dataset.Snapshot;
import io.squire.be.dataset.Trust;
import io.squire.be.error.BackendException;
import io.squire.be.segment.SegmentFormat;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.VectorColumn;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.lance.index.DistanceType;
import org.lance.ipc.Query;
import org.roaringbitmap.RoaringBitmap;

/** The nearest rows by exact distances. An index proposes some of the rows that it covers, and all others are compared. */
final class VectorSearch implements Ranking {
    /** So many rows are fetched about as soon as an index has answered. */
    private static final int FEW_ROWS = 512;

    private final Snapshot snapshot;
    private final TVectorSearch asked;
    private final FieldPath column;
    private final IndexChoice choice;
    private final DistanceType metric;
    private final float[] key;
    private final VectorScan scan;
    private final List<String> warnings = new ArrayList<>();

    VectorSearch(Snapshot snapshot, TVectorSearch asked, FieldPath column, IndexChoice choice, Allowance allowance) {
        VectorColumn vectors = VectorColumn.of(column, choice.metric());
        this.snapshot = snapshot;
        this.asked = asked;
        this.column = column;
        this.choice = choice;
        this.metric = Metrics.named(choice.metric());
        this.key = Floats.toArray(asked.getQuery_vector());
        checkVector(vectors);
        checkSettings();
        float least =
                asked.isSetDistance_lower_bound() ? (float) asked.getDistance_lower_bound() : Float.NEGATIVE_INFINITY;
        this.scan =
                new VectorScan(snapshot, vectors, new Distances(metric, key, vectors.dimension()), least, allowance);
        choice.passedOver().ifPresent(warnings::add);
    }

    @Override
    public Hits best(int wanted, Prefilter filter) throws IOException {
        Best best = Best.lowest(wanted);
        Optional<long[]> few = filter.few();
        if (few.isPresent() && isSoonerFetched(few.get().length, wanted, filter.share())) {
            scan.rows(few.get(), best::offer);
        } else {
            RoaringBitmap answered = new RoaringBitmap();
            if (choice.index().isPresent()) {
                Trust index = choice.index().get();
                probe(index, wanted, filter).ifPresent(hits -> {
                    best.offer(hits);
                    answered.or(index.covered());
                });
            }
            scan.fragments(snapshot.layout().fragmentsBeside(answered), filter, best::offer);
        }
        Hits hits = best.hits();
        return asked.isSetDistance_upper_bound()
                ? hits.where(i -> hits.ranks()[i] < (float) asked.getDistance_upper_bound())
                : hits;
    }

    @Override
    public List<String> describe() {
        String search = "Vector search (%s): column=%s, metric=%s, top_k=%d, offset=%d"
                .formatted(
                        choice.index().map(index -> "index=" + index.name()).orElse("no index, exact"),
                        column.dotted(),
                        choice.metric(),
                        asked.getTop_k(),
                        asked.getOffset());
        if (choice.index().isEmpty()) {
            return List.of(
                    search + choice.passedOver().map(reason -> ". " + reason).orElse(""));
        }
        Trust index = choice.index().get();
        int scanned = snapshot.layout().fragmentsBeside(index.covered()).getCardinality();
        boolean graph =
                ((SegmentFormat.Vector) index.format()).kind().properties().contains(IndexProperty.HNSW_M);
        return List.of(search + ", " + effort(index).describe(graph)
                + (scanned == 0 ? "" : ", unindexed_fragments=" + scanned));
    }

    @Override
    public List<String> warnings() {
        return warnings;
    }

    /** The rarer the rows that pass a filter, the more candidates it takes to find them through the index. */
    private boolean isSoonerFetched(int passing, int wanted, double share) {
        return passing <= FEW_ROWS
                || choice.index()
                        .map(this::effort)
                        .map(effort -> passing <= effort.candidates(effort.rows(wanted)) / share / 2)
                        .orElse(share < 0.25);
    }

    private Optional<Hits> probe(Trust index, int wanted, Prefilter filter) throws IOException {
        Query.Builder query = new Query.Builder()
                .setColumn(column.dotted())
                .setKey(key)
                .setDistanceType(metric)
                .setUseIndex(true);
        try {
            return new Probing(snapshot, index, effort(index), query, scan).best(wanted, filter);
        } catch (Proposer.Failure e) {
            warnings.add(index.failureWarning());
            return Optional.empty();
        }
    }

    private Effort effort(Trust index) {
        return Effort.of(
                asked,
                index.name(),
                (SegmentFormat.Vector) index.format(),
                key.length,
                snapshot.layout().rowsIn(index.covered()));
    }

    private void checkVector(VectorColumn vectors) {
        int count = key.length / vectors.dimension();
        int most = vectors.multiple() ? VectorColumn.MAX_QUERY_VECTORS : 1;
        if (key.length % vectors.dimension() != 0 || count < 1 || count > most) {
            throw BackendException.invalid("query_vector has %d numbers, but column %s has dimension %d"
                    .formatted(key.length, column.dotted(), vectors.dimension()));
        }
        for (int start = 0; start < key.length; start += vectors.dimension()) {
            boolean finite = true;
            boolean zero = true;
            for (int i = start; i < start + vectors.dimension(); i++) {
                finite &= Float.isFinite(key[i]);
                zero &= key[i] == 0;
            }
            require(finite, "query_vector must hold finite numbers that fit a float");
            require(
                    metric != DistanceType.Cosine || !zero,
                    "A zero query_vector has no cosine distance to anything; use another vector or metric");
        }
    }

    private void checkSettings() {
        require(
                (!asked.isSetNprobes() || asked.getNprobes() >= 1)
                        && (!asked.isSetRefine_factor() || asked.getRefine_factor() >= 1)
                        && (!asked.isSetEf() || asked.getEf() >= 1),
                "nprobes, refine_factor and ef must be at least 1");
        require(
                Double.isFinite(asked.getDistance_lower_bound()) && Double.isFinite(asked.getDistance_upper_bound()),
                "Distance bounds must be finite");
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw BackendException.invalid(complaint);
        }
    }
}

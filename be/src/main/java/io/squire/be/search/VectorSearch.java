package io.squire.be.search;

import com.google.common.primitives.Ints;
import io.squire.be.dataset.DistanceMetrics;
import io.squire.be.dataset.IndexEligibility;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.RowAddress;
import io.squire.be.resident.ResidentColumn;
import io.squire.be.resident.ResidentIndex;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.VectorColumn;
import io.squire.common.plan.PackedFloats;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lance.index.DistanceType;
import org.lance.ipc.Query;
import org.roaringbitmap.RoaringBitmap;

/** The nearest rows by exact distances. An index proposes some of the rows that it covers, and all others are compared. */
final class VectorSearch implements Ranking {
    /** So many rows are fetched about as soon as an index has answered. */
    private static final int FEW_ROWS = 512;

    /** Rows like those of the training are seldom so many times as far from a centroid as from their neighbours. */
    private static final int DRIFT_RATIO = 2;

    /** A graph in a few large partitions is quicker than more bytes of codes than these. */
    private static final long MOST_CODES_BESIDE_A_GRAPH = 32 << 20;

    private final Snapshot snapshot;
    private final TVectorSearch asked;
    private final FieldPath column;
    private final IndexChoice choice;
    private final DistanceType metric;
    private final float[] key;
    private final VectorScan scan;
    private final Share share;
    private final QueryContext context;
    /** The index that would serve if it were resident. */
    private final Optional<IndexEligibility> holdable;

    private final Optional<ResidentIndex> held;
    private final List<String> warnings = new ArrayList<>();
    private boolean drifted;

    VectorSearch(
            Snapshot snapshot,
            TVectorSearch asked,
            FieldPath column,
            IndexChoice choice,
            Share share,
            QueryContext context)
            throws IOException {
        VectorColumn vectors = VectorColumn.of(column, choice.metric());
        this.snapshot = snapshot;
        this.asked = asked;
        this.column = column;
        this.choice = choice;
        this.metric = DistanceMetrics.named(choice.metric());
        this.key = PackedFloats.unpack(asked.getQuery_floats());
        checkVector(vectors);
        checkSettings();
        float least =
                asked.isSetDistance_lower_bound() ? (float) asked.getDistance_lower_bound() : Float.NEGATIVE_INFINITY;
        this.scan = new VectorScan(snapshot, vectors, metric, key, least, context);
        this.share = share;
        this.context = context;
        this.holdable = choice.fitting().filter(this::suitsCodes);
        this.held = holdable.isPresent()
                ? context.resident().index(snapshot, holdable.get(), column, share)
                : Optional.empty();
        choice.passedOver().filter(reason -> held.isEmpty()).ifPresent(warnings::add);
    }

    /** The same with one order for all pages. Without an index it is exact, and so has that already. */
    Ranking paged(long firstPage) {
        if (choice.fitting().isEmpty()) {
            return this;
        }
        TVectorSearch identity = asked.deepCopy().setTop_k(0).setOffset(0).setTuned(null);
        return new PageOrder(snapshot, this, identity, share, firstPage);
    }

    /** Over how many backends the index must be split to be resident; zero if none will do. */
    int shares() throws IOException {
        if (held.isPresent() && share.equals(Share.WHOLE)) {
            return 1;
        }

        return holdable.isPresent() ? context.resident().sharesFor(snapshot, holdable.get(), column) : 0;
    }

    @Override
    public Hits best(int wanted, Prefilter filter) throws IOException {
        context.noteSearch(
                asked.isUse_index() && held.isEmpty() && choice.index().isEmpty());
        Optional<IndexEligibility> mayHaveDrifted =
                used().filter(index -> parameters(index).mayDrift());
        Hits nearest =
                nearest(mayHaveDrifted.isPresent() ? Math.max(wanted, SearchParameters.USUAL_ROWS) : wanted, filter);
        if (mayHaveDrifted.isPresent() && isUnlikeTheTraining(mayHaveDrifted.get(), nearest)) {
            drifted = true;
            nearest = nearest(wanted, filter);
        }
        Hits hits = nearest.slice(0, wanted);
        return asked.isSetDistance_upper_bound()
                ? hits.where(i -> hits.ranks()[i] < (float) asked.getDistance_upper_bound())
                : hits;
    }

    @Override
    public Hits page(int from, int to, Prefilter filter) throws IOException {
        // SQL cuts small pages from the first ten hits.
        Hits order =
                paged(Math.max(asked.getTop_k(), SearchParameters.USUAL_ROWS)).best(to, filter);
        // The frontend merges the orders of all shares, and cuts the page from that.
        return share.equals(Share.WHOLE) ? order.slice(from, to).ascending() : order;
    }

    /** Lance knows no shares, so it is asked for more until enough of its rows lie in this one. */
    private Hits nearest(int wanted, Prefilter filter) throws IOException {
        TopK resident = TopK.lowest(wanted);
        if (fromMemory(wanted, filter, resident)) {
            return resident.hits();
        }
        for (int depth = wanted; ; depth = Math.min(Search.MAX_ROWS, 4 * depth)) {
            TopK best = TopK.lowest(depth);
            throughLance(depth, filter, best);
            Hits all = best.hits();
            Hits own = all.where(i -> share.holds(RowAddress.fragment(all.addresses()[i])));
            if (own.size() >= wanted || all.size() < depth || depth == Search.MAX_ROWS) {
                return own;
            }
        }
    }

    /** A cluster that no centroid stands for is cut up among many partitions, and its codes rank badly. */
    private boolean isUnlikeTheTraining(IndexEligibility index, Hits nearest) throws IOException {
        return metric != DistanceType.Dot
                && nearest.size() >= SearchParameters.USUAL_ROWS
                && context.resident()
                        .hasNoCentroidWithin(
                                snapshot,
                                index,
                                column,
                                key,
                                DRIFT_RATIO * nearest.ranks()[SearchParameters.USUAL_ROWS - 1]);
    }

    private Optional<IndexEligibility> used() {
        return held.isPresent() ? choice.fitting() : choice.index();
    }

    /** False, and nothing is offered, unless the index is resident, or without one the column. */
    private boolean fromMemory(int wanted, Prefilter filter, TopK best) throws IOException {
        Map<Integer, ResidentColumn> vectors = Map.of();
        if (held.isPresent()) {
            IndexEligibility index = choice.fitting().orElseThrow();
            Optional<Hits> hits = new ResidentSearch(
                            snapshot, held.get(), format(index).partitions(), parameters(index), key, scan, context)
                    .best(wanted, filter);
            if (hits.isEmpty()) {
                return false;
            }
            best.offer(hits.get());
            vectors = held.get().vectors();
        } else if (choice.index().isEmpty() && ResidentColumn.isOfFloats(column.leaf())) {
            vectors = context.resident().column(snapshot, column, share);
            if (!vectors.isEmpty()) {
                scan.held(vectors, filter.all(), best);
            }
        }
        if (vectors.isEmpty()) {
            return false;
        }
        RoaringBitmap rest =
                snapshot.layout().fragmentsBeside(RoaringBitmap.bitmapOfUnordered(Ints.toArray(vectors.keySet())));
        scan.fragments(RoaringBitmap.bitmapOf(rest.stream().filter(share::holds).toArray()), filter, best);
        return true;
    }

    private void throughLance(int wanted, Prefilter filter, TopK best) throws IOException {
        Optional<long[]> few = filter.few();
        if (few.isPresent() && isSoonerFetched(few.get().length, wanted, filter.share())) {
            scan.rows(few.get(), best::offer);
            return;
        }
        RoaringBitmap answered = new RoaringBitmap();
        if (choice.index().isPresent()) {
            IndexEligibility index = choice.index().get();
            probe(index, wanted, filter).ifPresent(hits -> {
                best.offer(hits);
                answered.or(index.covered());
            });
        }
        context.noteSearch(asked.isUse_index() && answered.isEmpty());
        scan.fragments(snapshot.layout().fragmentsBeside(answered), filter, best);
    }

    /** Codes tell which rows are nearest, and not which lie just beyond a lower bound. */
    private boolean suitsCodes(IndexEligibility index) {
        return index.format() instanceof SegmentFormat.Vector format
                && !asked.isSetDistance_lower_bound()
                && (!isGraph(index)
                        || choice.index().isEmpty()
                        || snapshot.rows()
                                        * key.length
                                        / 2.0
                                        * Math.min(1, (double) parameters(index).probes() / format.partitions())
                                <= MOST_CODES_BESIDE_A_GRAPH);
    }

    private static boolean isGraph(IndexEligibility index) {
        return format(index).kind().properties().contains(IndexProperty.HNSW_M);
    }

    private static SegmentFormat.Vector format(IndexEligibility index) {
        return (SegmentFormat.Vector) index.format();
    }

    @Override
    public List<String> describe() {
        Optional<IndexEligibility> used = used();
        String search = "Vector search (%s): column=%s, metric=%s, top_k=%d, offset=%d"
                .formatted(
                        used.map(index -> "index=" + index.name() + (held.isPresent() ? ", resident" : ""))
                                .orElse("no index, exact"),
                        column.dotted(),
                        choice.metric(),
                        asked.getTop_k(),
                        asked.getOffset());
        if (used.isEmpty()) {
            return List.of(
                    search + choice.passedOver().map(reason -> ". " + reason).orElse(""));
        }
        IndexEligibility index = used.get();
        int scanned = snapshot.layout().fragmentsBeside(index.covered()).getCardinality();
        return List.of(search + ", "
                + (held.isPresent()
                        ? parameters(index).origin() + ": nprobes="
                                + parameters(index).probes()
                        : parameters(index).describe(isGraph(index)))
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
                        .map(this::parameters)
                        .map(parameters -> passing <= parameters.candidates(parameters.rows(wanted)) / share / 2)
                        .orElse(share < 0.25);
    }

    private Optional<Hits> probe(IndexEligibility index, int wanted, Prefilter filter) throws IOException {
        Query.Builder query = new Query.Builder()
                .setColumn(column.dotted())
                .setKey(key)
                .setDistanceType(metric)
                .setUseIndex(true);
        try {
            return new Probing(snapshot, index, parameters(index), query, scan).best(wanted, filter);
        } catch (CandidateSource.Failure e) {
            warnings.add(index.failureWarning());
            return Optional.empty();
        }
    }

    private SearchParameters parameters(IndexEligibility index) {
        return SearchParameters.of(
                asked,
                index.name(),
                format(index),
                key.length,
                snapshot.layout().rowsIn(index.covered()),
                drifted);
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

package io.squire.be.query;

import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Floats;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Metrics;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.Float4Vector;
import org.lance.index.DistanceType;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** A checked nearest-neighbour search. */
final class VectorSearch {
    /** The most candidates that a search may rank, as they are all held in memory. */
    static final int MAX_CANDIDATES = 1_000_000;

    /** Lance's Java API takes a query of floats only, and silently drops the search on any other column. */
    private static final ImmutableSet<String> ELEMENTS = ImmutableSet.of("float16", "float32", "float64");

    private final Snapshot snapshot;
    private final TVectorSearch asked;
    private final FieldPath column;
    private final DistanceType metric;
    private final float[] key;
    private final long rows;
    private final IndexChoice choice;

    VectorSearch(Snapshot snapshot, TVectorSearch asked, FieldPath column) {
        this.snapshot = snapshot;
        this.asked = asked;
        this.column = column;
        this.metric = Metrics.named(asked.getMetric());
        this.key = Floats.toArray(asked.getQuery_vector());
        checkVector();
        checkSettings();
        this.rows = snapshot.dataset().countRows();
        this.choice = IndexChoice.of(snapshot, column, asked);
    }

    FieldPath column() {
        return column;
    }

    IndexChoice choice() {
        return choice;
    }

    /** The scan that returns the hits, nearest first, before {@link #bounds} are applied. */
    ScanOptions.Builder options() throws IOException {
        long skipped = Math.min(rows, tooNear() + Math.min(asked.getOffset(), rows));
        ScanOptions.Builder options = nearest(skipped + Math.min(asked.getTop_k(), rows));
        return skipped == 0 ? options : options.offset(skipped);
    }

    /** The distance bounds as predicates on the hits. */
    Stream<String> bounds() {
        return Stream.concat(
                asked.isSetDistance_lower_bound()
                        ? Stream.of(bound(">=", asked.getDistance_lower_bound()))
                        : Stream.empty(),
                asked.isSetDistance_upper_bound()
                        ? Stream.of(bound("<", asked.getDistance_upper_bound()))
                        : Stream.empty());
    }

    /** How many rows are nearer than the lower bound. Lance's Java API has no bounds, so the search widens until it passes. */
    private long tooNear() throws IOException {
        if (!asked.isSetDistance_lower_bound()) {
            return 0;
        }
        for (long k = 64; ; k *= 4) {
            long nearer = 0;
            try (Batches hits =
                    Batches.scan(snapshot.dataset(), nearest(k).prefilter(true).columns(List.of(Columns.DISTANCE)))) {
                while (hits.next()) {
                    Float4Vector distances = (Float4Vector) hits.column(0);
                    nearer += IntStream.range(0, hits.rows())
                            .filter(i ->
                                    !distances.isNull(i) && distances.get(i) < (float) asked.getDistance_lower_bound())
                            .count();
                }
            }
            if (nearer < k) {
                return nearer;
            }
        }
    }

    private ScanOptions.Builder nearest(long wanted) {
        long k = Math.max(1, Math.min(wanted, rows));
        // Beyond the table's size these change nothing, yet Lance would allocate for them.
        long refine = asked.isSetRefine_factor() ? Math.min(asked.getRefine_factor(), rows / k + 1) : 1;
        if (k * refine > MAX_CANDIDATES) {
            throw BackendException.invalid("The search would rank more than " + MAX_CANDIDATES
                    + " rows; lower top_k, offset, refine_factor or distance_lower_bound");
        }
        Query.Builder query = new Query.Builder()
                .setColumn(column.dotted())
                .setKey(key)
                .setK((int) k)
                .setDistanceType(metric)
                .setUseIndex(choice.useIndex());
        if (asked.isSetNprobes()) {
            query.setNprobes(asked.getNprobes());
        }
        if (asked.isSetRefine_factor()) {
            query.setRefineFactor((int) refine);
        }
        if (asked.isSetEf()) {
            query.setEf((int) Math.max(k * refine, Math.min(asked.getEf(), Math.min(rows, MAX_CANDIDATES))));
        }
        ScanOptions.Builder options = new ScanOptions.Builder().nearest(query.build());
        return asked.isSetFilter() ? options.filter(asked.getFilter()).prefilter(asked.isPrefilter()) : options;
    }

    private void checkVector() {
        TField field = column.leaf();
        String element = field.isSetDimension() ? field.getChildren().get(0).getNative_type() : "";
        require(
                ELEMENTS.contains(element),
                "Column %s of type %s cannot be searched; it must be a fixed-size list of float16, float32 or float64"
                        .formatted(column.dotted(), field.getSql_type()));
        require(
                key.length == field.getDimension(),
                "query_vector has %d numbers, but column %s has dimension %d"
                        .formatted(key.length, column.dotted(), field.getDimension()));
        require(
                Floats.asList(key).stream().allMatch(Float::isFinite),
                "query_vector must hold finite numbers that fit a float");
        require(metric != DistanceType.Hamming, "The metric hamming is for vectors of uint8; use l2, cosine or dot");
        require(
                metric != DistanceType.Cosine || Floats.asList(key).stream().anyMatch(value -> value != 0),
                "A zero query_vector has no cosine distance to anything; use another vector or metric");
    }

    private void checkSettings() {
        Filters.check(asked.getFilter());
        require(asked.getTop_k() >= 1 && asked.getOffset() >= 0, "top_k must be at least 1, and offset at least 0");
        require(
                (!asked.isSetNprobes() || asked.getNprobes() >= 1)
                        && (!asked.isSetRefine_factor() || asked.getRefine_factor() >= 1)
                        && (!asked.isSetEf() || asked.getEf() >= 1),
                "nprobes, refine_factor and ef must be at least 1");
        require(
                Double.isFinite(asked.getDistance_lower_bound()) && Double.isFinite(asked.getDistance_upper_bound()),
                "Distance bounds must be finite");
    }

    private static String bound(String comparison, double value) {
        return "`%s` %s CAST('%s' AS FLOAT)".formatted(Columns.DISTANCE, comparison, (float) value);
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw BackendException.invalid(complaint);
        }
    }
}

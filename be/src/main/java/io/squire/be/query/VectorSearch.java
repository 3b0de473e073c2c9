package io.squire.be.query;

import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Metrics;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexName;
import io.squire.common.index.SearchSettings;
import io.squire.thrift.TSearchSettings;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.Float4Vector;
import org.lance.index.DistanceType;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** A nearest-neighbour search that Lance makes. */
final class VectorSearch implements Ranking {
    private static final int TUNED_ROWS = 10;
    private static final int TUNED_CANDIDATES = 10_000;

    private final Snapshot snapshot;
    private final TVectorSearch asked;
    private final FieldPath column;
    private final DistanceType metric;
    private final float[] key;
    private final Allowance allowance;
    private final long rows;
    private final IndexChoice choice;
    private final Optional<TSearchSettings> tuned;

    VectorSearch(Snapshot snapshot, TVectorSearch asked, FieldPath column, float[] key, Allowance allowance) {
        this.snapshot = snapshot;
        this.column = column;
        this.metric = Metrics.named(asked.getMetric());
        this.key = key;
        this.allowance = allowance;
        this.rows = snapshot.rows();
        this.choice = IndexChoice.of(snapshot, column, asked);
        this.tuned = choice.name()
                .filter(index ->
                        asked.isSetTuned() && !asked.isSetNprobes() && !asked.isSetRefine_factor() && !asked.isSetEf())
                .map(index -> asked.getTuned().get(IndexName.normalise(index)));
        this.asked = tuned.map(settings -> with(asked, settings)).orElse(asked);
    }

    private static TVectorSearch with(TVectorSearch asked, TSearchSettings settings) {
        TVectorSearch search = asked.deepCopy().setNprobes(settings.getNprobes());
        // The factor was measured for ten rows. A long result needs less, and must not fail for it.
        long refine = Math.min(settings.getRefine_factor(), TUNED_CANDIDATES / (asked.getTop_k() + asked.getOffset()));
        if (refine > 1) {
            search.setRefine_factor((int) refine);
        }
        return settings.isSetEf() ? search.setEf(settings.getEf()) : search;
    }

    @Override
    public String rankColumn() {
        return Columns.DISTANCE;
    }

    @Override
    public boolean isOrdered() {
        return true;
    }

    @Override
    public long mostHits() {
        return Math.min(asked.getTop_k(), rows);
    }

    @Override
    public Batches hits(List<String> columns) throws IOException {
        long skipped = Math.min(rows, tooNear() + Math.min(asked.getOffset(), rows));
        ScanOptions.Builder options =
                nearest(skipped + mostHits()).batchSize(QueryPlan.BATCH_ROWS).columns(columns);
        return Batches.scan(snapshot.dataset(), skipped == 0 ? options : options.offset(skipped));
    }

    @Override
    public String describe() {
        if (choice.name().isEmpty()) {
            return VectorSearches.describe("no index, exact", column, asked);
        }
        int scanned = snapshot.coverage(choice.name().get()).missing().size();
        return VectorSearches.describe("index=" + choice.name().get(), column, asked)
                + (tuned.isEmpty()
                        ? ""
                        : ", tuned: " + new SearchSettings(asked.getNprobes(), asked.getRefine_factor(), asked.getEf()))
                + (scanned == 0 ? "" : ", unindexed_fragments=" + scanned);
    }

    @Override
    public Optional<String> warning() {
        return choice.warning();
    }

    @Override
    public Stream<String> conditions() {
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
            allowance.check().run();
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
        // Refining and exact searches both hold their candidates' vectors.
        if ((asked.isSetRefine_factor() || !choice.useIndex()) && !allowance.fits(k * refine, List.of(column.leaf()))) {
            throw allowance.exceeded("The search's candidates", "lower top_k, offset or refine_factor");
        }
        Query.Builder query = new Query.Builder()
                .setColumn(column.dotted())
                .setKey(key)
                .setK((int) k)
                .setDistanceType(metric)
                .setUseIndex(choice.useIndex());
        if (tuned.isPresent() && (asked.isSetFilter() || k > TUNED_ROWS)) {
            // A fixed number of partitions might not hold enough rows.
            query.setMinimumNprobes(asked.getNprobes());
        } else if (asked.isSetNprobes()) {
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

    private static String bound(String comparison, double value) {
        return "`%s` %s CAST('%s' AS FLOAT)".formatted(Columns.DISTANCE, comparison, (float) value);
    }
}

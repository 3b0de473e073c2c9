package io.squire.be.check;

import com.google.common.math.Stats;
import io.squire.be.build.VectorSampler;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Metrics;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TSearchSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.lance.Dataset;
import org.lance.index.DistanceType;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** Measures recall@10 of a column's vector index, with a sample of the table's own vectors as queries. */
public final class RecallMeter {
    private final Dataset dataset;
    private final FieldPath column;
    private final DistanceType metric;
    private final Neighbours neighbours;
    private final List<Neighbours.Probe> probes;
    private final Map<TSearchSettings, List<Double>> scores = new HashMap<>();

    /** A mean, and its standard error. */
    record Estimate(double recall, double error) {}

    /** Reads the whole column once. */
    public RecallMeter(Dataset dataset, FieldPath column, String metric, int queries) throws IOException {
        this.dataset = dataset;
        this.column = column;
        this.metric = Metrics.named(metric);
        this.neighbours = new Neighbours(this.metric, column.leaf().getDimension());
        long rows = dataset.countRows();
        this.probes = rows == 0
                ? List.of()
                : neighbours.of(
                        dataset,
                        column,
                        new VectorSampler(dataset, column, rows, this.metric != DistanceType.Cosine)
                                .sample(queries, done -> {}));
    }

    /** Zero if the table has fewer than two usable vectors. */
    int queries() {
        return probes.size();
    }

    /** Over the first queries, at most so many. No search is made twice. */
    Estimate measure(TSearchSettings settings, int queries) {
        List<Double> known = scores.computeIfAbsent(settings, first -> new ArrayList<>());
        int count = Math.min(queries, probes.size());
        if (known.size() < count) {
            known.addAll(probes.subList(known.size(), count).parallelStream()
                    .map(probe -> score(probe, settings))
                    .toList());
        }
        if (count == 0) {
            return new Estimate(1, 0);
        }
        Stats stats = Stats.of(known.subList(0, count));
        return new Estimate(stats.mean(), stats.populationStandardDeviation() / Math.sqrt(count));
    }

    /** How many queries do not find their own row. One with ten copies in the table is excused. */
    long lostRows(TSearchSettings settings) {
        return probes.parallelStream()
                .filter(probe -> !probe.tied() && !search(probe, settings).containsKey(probe.row()))
                .count();
    }

    private double score(Neighbours.Probe probe, TSearchSettings settings) {
        long found = search(probe, settings).entrySet().stream()
                .filter(hit -> hit.getKey() != probe.row())
                .limit(probe.nearest().size())
                .filter(Map.Entry::getValue)
                .count();
        return (double) found / probe.nearest().size();
    }

    /** Each hit's row, best first, and whether it is a true neighbour. */
    private Map<Long, Boolean> search(Neighbours.Probe probe, TSearchSettings settings) {
        // One more, since the query's own row takes a place.
        int k = Neighbours.K + 1;
        Query.Builder query = new Query.Builder()
                .setColumn(column.dotted())
                .setKey(probe.vector())
                .setK(k)
                .setDistanceType(metric)
                .setUseIndex(true);
        if (settings.isSetNprobes()) {
            query.setNprobes(settings.getNprobes());
        }
        if (settings.isSetRefine_factor()) {
            query.setRefineFactor(settings.getRefine_factor());
        }
        if (settings.isSetEf()) {
            query.setEf(Math.max(settings.getEf(), k * settings.getRefine_factor()));
        }
        ScanOptions.Builder options = new ScanOptions.Builder()
                .nearest(query.build())
                .withRowId(true)
                .columns(probe.tied() ? List.of(column.dotted(), "_distance") : List.of("_distance"));
        Map<Long, Boolean> hits = new LinkedHashMap<>();
        try (Batches batches = Batches.scan(dataset, options)) {
            while (batches.next()) {
                Map<Long, float[]> vectors = probe.tied() ? neighbours.read(batches) : Map.of();
                for (int i = 0; i < batches.rows(); i++) {
                    long row = batches.rowIds().get(i);
                    float[] vector = vectors.get(row);
                    hits.put(
                            row,
                            probe.nearest().contains(row)
                                    || (vector != null
                                            && neighbours.distance(probe.vector(), vector) <= probe.reach()));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return hits;
    }
}

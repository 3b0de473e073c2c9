package io.squire.be.check;

import com.google.common.collect.ImmutableList;
import io.squire.be.check.Neighbours.Probe;
import io.squire.be.error.BackendException;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.Versions;
import io.squire.be.segment.VectorFiles;
import io.squire.be.storage.Storage;
import io.squire.be.train.Metric;
import io.squire.be.train.Vectors;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TNeighbours;
import io.squire.thrift.TSearchSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;

/** Finds search settings for a staged vector index, from where it has put the true neighbours of some of its rows. */
public final class Tuner {
    private static final int QUERIES = 500;
    // The ranking's loss varies less between queries than that of the partitions, and costs more to metric.
    private static final int CODE_QUERIES = 256;
    private static final int LEAST_SEARCHES = 48;
    private static final int MOST_SEARCHES = 200;
    /** A search costs about as much as indexing so many rows. */
    private static final int ROWS_PER_SEARCH = 512;
    /** So many neighbours of the ranked queries may be lost within the target, or a loss could not be seen. */
    private static final int VISIBLE_LOSS = 20;

    /**
     * Questions lie further from their neighbours than the table's own rows do, and so lose more of them. Without a query_table,
     * the rows may lose only this share of what the target allows.
     */
    private static final double LOSS_LEFT_TO_ROWS = 0.5;

    private static final double LEAST_UNTIED = 0.9;
    private static final ImmutableList<Integer> WIDTHS = ImmutableList.of(160, SettingsChoice.MAX_WIDTH);
    private static final ImmutableList<Integer> GRAPH_WIDTHS =
            ImmutableList.of(20, 40, 80, 160, 320, 640, SettingsChoice.MAX_WIDTH);

    private final Snapshot snapshot;
    private final FieldPath column;
    private final IndexSpec spec;
    private final Metric metric;

    /** If the recall is below the target, no settings give more. */
    public record Tuned(TSearchSettings settings, double recall) {}

    /** @param spec with all defaults filled in */
    public Tuner(Snapshot snapshot, FieldPath column, IndexSpec spec) {
        this.snapshot = snapshot;
        this.column = column;
        this.spec = spec;
        this.metric = Metric.named(spec.get(IndexProperty.METRIC));
    }

    /** The part of tuning that needs no index, and so can be shared like the build. */
    public TNeighbours neighboursIn(List<Integer> fragments) throws IOException {
        return neighbours().in(fragments);
    }

    public Tuned tune(List<TIndexSegment> segments, double target, List<TNeighbours> known) throws IOException {
        List<Probe> probes = neighbours().probes(known);
        if (probes.isEmpty()) {
            return new Tuned(new TSearchSettings().setNprobes(spec.get(IndexProperty.NUM_PARTITIONS)), 1);
        }
        List<VectorFiles> files = new ArrayList<>();
        for (TIndexSegment segment : segments) {
            files.add(new VectorFiles(snapshot.storage(), segment.getUuid()));
        }
        List<Integer> untied = IntStream.range(0, probes.size())
                .filter(query -> !probes.get(query).tied())
                .boxed()
                .toList();
        Optional<Vectors> codebook =
                untied.size() < LEAST_UNTIED * probes.size() ? Optional.empty() : readableCodebook(files);
        BufferAllocator allocator = snapshot.dataset().allocator();
        Placement placement = new Placement(probes, metric, files, codebook.isPresent(), allocator);
        long rows = files.stream().mapToLong(VectorFiles::rows).sum();
        Optional<Ranker> byCodes = codebook.isEmpty()
                ? Optional.empty()
                : Optional.of(new CodeRanker(
                        placement, first(untied, CODE_QUERIES, target), metric, codebook.get(), files, allocator));
        if (spec.find(IndexProperty.QUERY_TABLE).isEmpty()) {
            double aim = 1 - (1 - target) * LOSS_LEFT_TO_ROWS;
            Tuned withMargin = choose(segments, placement, rows, byCodes, aim);
            if (withMargin.recall() >= aim || withMargin.recall() < target) {
                return withMargin;
            }
        }
        return choose(segments, placement, rows, byCodes, target);
    }

    private Tuned choose(
            List<TIndexSegment> segments, Placement placement, long rows, Optional<Ranker> byCodes, double target)
            throws IOException {
        boolean graph = spec.find(IndexProperty.HNSW_M).isPresent();
        SettingsChoice choice = new SettingsChoice(placement, target, rows, graph);
        if (spec.kind() == IndexKind.IVF_FLAT) {
            return choice.exact();
        }
        if (byCodes.isPresent()) {
            return choice.among(byCodes.get(), List.of(SettingsChoice.MAX_WIDTH));
        }
        int searches = (int) Math.max(LEAST_SEARCHES, Math.min(MOST_SEARCHES, rows / ROWS_PER_SEARCH));
        try (Rehearsal rehearsal = new Rehearsal(snapshot, segments)) {
            ProbeSearch search = new ProbeSearch(rehearsal.dataset(), column, metric);
            return choice.among(
                    new SearchRanker(search, first(placement.probes(), searches, target)),
                    graph ? GRAPH_WIDTHS : WIDTHS);
        }
    }

    private Neighbours neighbours() throws IOException {
        Optional<String> table = spec.find(IndexProperty.QUERY_TABLE);
        return new Neighbours(
                snapshot.dataset(),
                column,
                metric,
                table.isPresent()
                        ? queriesIn(table.get())
                        : Neighbours.sample(snapshot.dataset(), column, metric, QUERIES));
    }

    private Vectors queriesIn(String table) throws IOException {
        String uri = snapshot.storage().uri();
        Storage folder = snapshot.storage().sibling(uri.substring(0, uri.lastIndexOf('/')));
        Storage queries = folder.child(table + ".lance");
        BackendException unfit = BackendException.invalid(
                "query_table must name a table in the same folder with at least %d vectors of dimension %d in a column %s"
                        .formatted(LEAST_SEARCHES, column.leaf().getDimension(), column.dotted()));
        if (!queries.isInside(folder) || new Versions(queries).latestNumber() == 0) {
            throw unfit;
        }
        try (Snapshot other = Datasets.alone(queries, new Versions(queries).latest(), snapshot.allocator())) {
            FieldPath same = FieldPath.matching(other.schema(), column.names()).stream()
                    .filter(path -> path.leaf().getDimension() == column.leaf().getDimension()
                            && path.leaf().getChildren().get(0).getNative_type().startsWith("float"))
                    .findFirst()
                    .orElseThrow(() -> unfit);
            return Optional.of(Neighbours.sample(other.unindexed(), same, metric, QUERIES))
                    .filter(sample -> sample.count() >= LEAST_SEARCHES)
                    .orElseThrow(() -> unfit);
        }
    }

    /** Empty unless the codes of every segment can be read. */
    private Optional<Vectors> readableCodebook(List<VectorFiles> files) throws IOException {
        if (spec.kind() != IndexKind.IVF_PQ) {
            return Optional.empty();
        }
        Optional<Vectors> codebook = Optional.empty();
        for (VectorFiles file : files) {
            codebook = file.codebook();
            if (codebook.isEmpty()) {
                break;
            }
        }
        return codebook;
    }

    /** So many, or more for a high target. */
    private static <T> List<T> first(List<T> queries, int count, double target) {
        double needed = Math.max(count, VISIBLE_LOSS / (Neighbours.K * (1 - target)));
        return queries.subList(0, (int) Math.min(queries.size(), needed));
    }
}

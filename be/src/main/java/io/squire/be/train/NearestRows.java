package io.squire.be.train;

import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/**
 * Keeps the nearest rows of many queries while a table's rows pass by, on all cores. The kernel only rules rows out. The
 * few that it lets through are measured from their differences, so that its rounding decides nothing.
 */
public final class NearestRows {
    /** More than rounding takes from a score, as a share of the squared lengths involved. */
    private static final float SLACK = 1e-5f;
    /** A kernel is compiled for training's many passes, and this makes one. */
    private static final int PASSES_OF_TRAINING = 16;
    /** A prime. Taken in their own order, sorted rows would each be nearer than the last. */
    private static final long STRIDE = 1_000_003;

    private final Metric metric;
    private final int keep;
    private final Kernel kernel;
    private final KernelLayout layout;
    private final List<Query> queries = new ArrayList<>();
    private final List<Block> blocks = new ArrayList<>();
    private final List<float[]> tiles = new ArrayList<>();

    /** The vector is a prepared one. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Hit(long row, float distance, float[] vector) {}

    /**
     * Takes at least one prepared query.
     *
     * @param rows about how many will be offered
     */
    public NearestRows(Vectors queries, Metric metric, int keep, long rows) {
        this(queries, metric, keep, Kernel.forWork(rows * queries.values().length / PASSES_OF_TRAINING));
    }

    NearestRows(Vectors queries, Metric metric, int keep, Kernel kernel) {
        this.metric = metric;
        this.keep = keep;
        this.kernel = kernel;
        layout = metric == Metric.DOT
                ? KernelLayout.forProducts(queries.dimension())
                : KernelLayout.forDistancesAround(queries);
        for (int first = 0; first < queries.count(); first += kernel.width()) {
            Block block = new Block(queries.range(first, Math.min(queries.count(), first + kernel.width())));
            blocks.add(block);
            this.queries.addAll(block.lanes);
        }
    }

    /** Takes as many rows as there are ids, and may overwrite them. Those that are not finite are nobody's neighbour. */
    public void offer(Vectors rows, long[] ids) {
        int count = IntMath.divide(ids.length, Kernel.TILE, RoundingMode.CEILING);
        while (tiles.size() < count) {
            tiles.add(new float[Kernel.TILE * (rows.dimension() + 1)]);
        }
        IntStream.range(0, count).parallel().forEach(tile -> fill(tile, rows, ids.length));
        blocks.parallelStream().forEach(block -> block.offer(rows, ids, count));
    }

    private void fill(int tile, Vectors rows, int count) {
        int end = Math.min(count, (tile + 1) * Kernel.TILE);
        for (int row = tile * Kernel.TILE; row < end; row++) {
            metric.prepare(rows, row);
        }
        float[] values = tiles.get(tile);
        layout.fill(values, rows, tile * Kernel.TILE, end);
        // A score of NaN would hide those of the tile's other rows.
        for (int place = 0; place < Kernel.TILE; place++) {
            if (!Float.isFinite(values[place])) {
                values[place] = Float.NEGATIVE_INFINITY;
                for (int at = place + Kernel.TILE; at < values.length; at += Kernel.TILE) {
                    values[at] = 0;
                }
            }
        }
    }

    /** Nearest first. */
    public List<Hit> of(int query) {
        return queries.get(query).hits.stream()
                .sorted(Comparator.comparingDouble(Hit::distance))
                .toList();
    }

    /** As many queries as the kernel takes at a time. */
    private final class Block {
        private final List<Query> lanes = new ArrayList<>();
        private final float[] packed;
        /** The score that a row has to beat. */
        private final float[] bars = new float[kernel.width()];

        Block(Vectors queries) {
            packed = new float[bars.length * queries.dimension()];
            Arrays.fill(bars, Float.POSITIVE_INFINITY);
            for (int lane = 0; lane < queries.count(); lane++) {
                float[] vector = queries.range(lane, lane + 1).values();
                lanes.add(new Query(vector, layout.pack(vector, 0, packed, lane, bars.length)));
                bars[lane] = Float.NEGATIVE_INFINITY;
            }
        }

        void offer(Vectors rows, long[] ids, int count) {
            float[] scores = bars.clone();
            float[] labels = new float[bars.length];
            for (int step = 0; step < count; step++) {
                int tile = (int) (step * STRIDE % count);
                kernel.scan(packed, 0, rows.dimension(), tiles.get(tile), 0, scores, labels);
                for (int lane; (lane = Arrays.mismatch(scores, bars)) >= 0; scores[lane] = bars[lane]) {
                    bars[lane] = lanes.get(lane).offer(rows, ids, tile * Kernel.TILE);
                }
            }
        }
    }

    private final class Query {
        private final PriorityQueue<Hit> hits =
                new PriorityQueue<>(Comparator.comparingDouble(Hit::distance).reversed());
        private final float[] vector;
        private final float squares;

        Query(float[] vector, float squares) {
            this.vector = vector;
            this.squares = squares;
        }

        /** Takes the rows of a tile, and returns the new threshold. */
        float offer(Vectors rows, long[] ids, int first) {
            for (int row = first; row < Math.min(ids.length, first + Kernel.TILE); row++) {
                offer(ids[row], rows.values(), row * vector.length);
            }
            if (hits.size() < keep) {
                return Float.NEGATIVE_INFINITY;
            }
            float reach = hits.element().distance();
            if (metric == Metric.DOT) {
                return -reach - SLACK * Math.abs(reach);
            }
            return reach == 0 ? Float.POSITIVE_INFINITY : (squares - reach) / 2 - SLACK * (squares + reach);
        }

        private void offer(long id, float[] values, int at) {
            Hit last = hits.size() < keep ? null : hits.element();
            // Every copy of it passes the threshold, and a table may hold little else.
            if (last != null && Arrays.equals(last.vector(), 0, vector.length, values, at, at + vector.length)) {
                return;
            }
            float distance = metric.between(vector, values, at);
            if (Float.isFinite(distance) && (last == null || distance < last.distance())) {
                float[] copy =
                        last == null ? new float[vector.length] : hits.remove().vector();
                System.arraycopy(values, at, copy, 0, copy.length);
                hits.add(new Hit(id, distance, copy));
            }
        }
    }
}

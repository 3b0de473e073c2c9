package io.squire.regression.bench;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The true nearest rows, found by comparing with all of them, without Lance or the trainer. */
final class ExactSearch {
    static final int K = 10;

    /** So many queries stay in the processor's cache while the rows pass by. */
    private static final int BLOCK = 250;

    private static final ImmutableList<Metric> METRICS = ImmutableList.copyOf(Metric.values());

    private record Neighbour(int row, float rank) {}

    private ExactSearch() {}

    /** For each metric and query, the numbers of the nearest rows. */
    static Map<Metric, List<List<Integer>>> of(Points points) {
        List<float[]> rows =
                IntStream.range(0, points.rows()).mapToObj(points.row()).toList();
        List<Neighbour[][][]> blocks = Lists.partition(points.queries(), BLOCK).parallelStream()
                .map(queries -> search(rows, queries))
                .toList();
        Map<Metric, List<List<Integer>>> nearest = new EnumMap<>(Metric.class);
        for (int m = 0; m < METRICS.size(); m++) {
            int metric = m;
            nearest.put(
                    METRICS.get(m),
                    blocks.stream()
                            .flatMap(block -> Stream.of(block[metric]))
                            .map(best -> Stream.of(best).map(Neighbour::row).toList())
                            .toList());
        }
        return nearest;
    }

    private static Neighbour[][][] search(List<float[]> rows, List<float[]> queries) {
        Neighbour[][][] best = new Neighbour[METRICS.size()][queries.size()][K];
        Stream.of(best).flatMap(Stream::of).forEach(list -> Arrays.fill(list, new Neighbour(-1, Float.MAX_VALUE)));
        // Transposed, the queries make an inner loop that the compiler vectorises.
        float[][] columns = new float[queries.get(0).length][queries.size()];
        for (int q = 0; q < queries.size(); q++) {
            for (int d = 0; d < columns.length; d++) {
                columns[d][q] = queries.get(q)[d];
            }
        }
        float[] dots = new float[queries.size()];
        for (int row = 0; row < rows.size(); row++) {
            float norm = multiply(rows.get(row), columns, dots);
            for (int m = 0; m < METRICS.size(); m++) {
                for (int q = 0; q < dots.length; q++) {
                    offer(best[m][q], row, METRICS.get(m).rank(dots[q], norm));
                }
            }
        }
        return best;
    }

    /** Fills {@code dots}, and gives the row's norm. */
    private static float multiply(float[] row, float[][] columns, float[] dots) {
        Arrays.fill(dots, 0);
        float squares = 0;
        for (int d = 0; d < row.length; d++) {
            float value = row[d];
            float[] column = columns[d];
            squares += value * value;
            for (int q = 0; q < dots.length; q++) {
                dots[q] += value * column[q];
            }
        }
        return (float) Math.sqrt(squares);
    }

    private static void offer(Neighbour[] best, int row, float rank) {
        if (rank < best[K - 1].rank()) {
            best[K - 1] = new Neighbour(row, rank);
            Arrays.sort(best, Comparator.comparingDouble(Neighbour::rank));
        }
    }
}

package io.squire.be.train;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NearestRowsTest {
    private static final int ROWS = 301;
    private static final int QUERIES = 70;
    private static final int KEEP = 12;

    @ParameterizedTest
    @EnumSource
    void findsWhatMeasuringEveryRowFinds(Metric metric) {
        for (int seed = 0; seed < 6; seed++) {
            Vectors rows = awkward(new SplittableRandom(seed));
            Vectors prepared = rows.range(0, ROWS);
            metric.prepare(prepared);
            Vectors queries = prepared.first(QUERIES);
            NearestRows nearest =
                    new NearestRows(queries, metric, KEEP, seed % 2 == 0 ? Kernel.fastest() : new ScalarKernel());

            for (int from = 0; from < ROWS; from += 99) {
                int to = Math.min(ROWS, from + 99);
                nearest.offer(rows.range(from, to), LongStream.range(from, to).toArray());
            }

            for (int query = 0; query < QUERIES; query++) {
                float[] vector = queries.range(query, query + 1).values();
                List<Float> all = IntStream.range(0, ROWS)
                        .mapToObj(row -> metric.between(vector, prepared.values(), row * vector.length))
                        .toList();
                assertThat(nearest.of(query))
                        .as("seed %d, query %d", seed, query)
                        .allMatch(hit -> all.get((int) hit.row()) == hit.distance())
                        .map(NearestRows.Hit::distance)
                        .isEqualTo(all.stream()
                                .filter(Float::isFinite)
                                .sorted()
                                .limit(KEEP)
                                .toList());
            }
        }
    }

    /** Two tight clusters far apart, in which the kernel cannot tell rows apart; then copies, zeros and no numbers. */
    private static Vectors awkward(SplittableRandom random) {
        int dimension = 1 + random.nextInt(20);
        Vectors rows = Points.of(ROWS, dimension, random::nextGaussian);
        for (int row = 0; row < ROWS; row++) {
            rows.values()[row * dimension] += row % 3 == 0 ? 1e4f : 0;
            switch (row < QUERIES ? -1 : random.nextInt(10)) {
                case 0 -> rows.values()[row * dimension] = Float.NaN;
                case 1 -> rows.values()[row * dimension] = Float.POSITIVE_INFINITY;
                case 2 -> rows.set(row, Vectors.zeros(1, dimension), 0);
                case 3 -> rows.set(row, rows, 1);
                default -> {}
            }
        }
        return rows;
    }
}

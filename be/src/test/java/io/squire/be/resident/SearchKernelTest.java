package io.squire.be.resident;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.primitives.Floats;
import com.google.common.primitives.Shorts;
import io.squire.be.train.KernelJvm;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SearchKernelTest {
    private final Random random = new Random(1);

    static Stream<SearchKernel> kinds() {
        return Stream.of(
                new ScalarSearchKernel(),
                KernelJvm.simd("io.squire.be.resident.SimdSearchKernel", SearchKernel.class)
                        .orElseThrow());
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void productsAreThoseOfTheCodes(SearchKernel kernel) {
        for (int round = 0; round < 50; round++) {
            int words = 1 + random.nextInt(30);
            int rows = 1 + random.nextInt(70);
            int[] query = random.ints(4L * words, -200, 200).toArray();
            short[] weights = new short[query.length];
            IntStream.range(0, query.length)
                    .forEach(d -> weights[d] = (short) (query[d] - (d % 4 == 0 ? 0 : 16 * query[d - 1])));
            short[] codes = Shorts.toArray(random.ints((long) words * rows + SearchKernel.LANES)
                    .boxed()
                    .toList());
            short[] sums = new short[rows + SearchKernel.LANES];
            kernel.products(codes, rows, weights, (short) 7, sums);
            IntStream.range(0, rows)
                    .forEach(row -> assertThat(sums[row]).isEqualTo((short) (7
                            + IntStream.range(0, query.length)
                                    .map(d -> query[d] * ((codes[d / 4 * rows + row] >> (4 * (d % 4))) & 15))
                                    .sum())));
        }
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void anEstimateTakesEachOfARowsTerms(SearchKernel kernel) {
        int rows = 37;
        short[] codes = new short[3 + Codes.TERMS * rows + SearchKernel.LANES];
        short[] sums = Shorts.toArray(
                random.ints(rows + SearchKernel.LANES, -999, 999).boxed().toList());
        for (int row = 0; row < rows; row++) {
            int squares = Float.floatToIntBits(row + 0.3f);
            codes[3 + row] = (short) (squares >>> 16);
            codes[3 + rows + row] = (short) squares;
            codes[3 + 2 * rows + row] = (short) (Float.floatToIntBits(row / 4f) >>> 16);
            codes[3 + 3 * rows + row] = (short) (Float.floatToIntBits(row * 2f) >>> 16);
        }
        float[] estimates = new float[sums.length];
        kernel.estimate(codes, 3, rows, sums, 0.5f, 3, estimates);
        IntStream.range(0, rows)
                .forEach(row ->
                        assertThat(estimates[row]).isEqualTo(row + 0.3f - 0.5f * (row / 4f) * sums[row] - 6 * row));
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void sumsOfFloatsLeaveNoDimensionOut(SearchKernel kernel) {
        for (int dimension = 1; dimension < 70; dimension++) {
            float[] query = Floats.toArray(random.ints(dimension, -9, 9).boxed().toList());
            float[] values =
                    Floats.toArray(random.ints(dimension + 3, -9, 9).boxed().toList());
            assertThat(kernel.product(query, values, 3))
                    .isCloseTo(
                            (float) IntStream.range(0, dimension)
                                    .mapToDouble(d -> query[d] * values[3 + d])
                                    .sum(),
                            within(0.01f));
            assertThat(kernel.squaredDistance(query, values, 3)).isEqualTo((float) IntStream.range(0, dimension)
                    .mapToDouble(d -> Math.pow(query[d] - values[3 + d], 2))
                    .sum());
        }
    }
}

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

class ArithmeticTest {
    private final Random random = new Random(1);

    static Stream<Arithmetic> kinds() {
        return Stream.of(
                new ScalarArithmetic(),
                KernelJvm.simd("io.squire.be.resident.SimdArithmetic", Arithmetic.class)
                        .orElseThrow());
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void productsAreThoseOfTheCodes(Arithmetic arithmetic) {
        for (int round = 0; round < 50; round++) {
            int words = 1 + random.nextInt(30);
            int rows = 1 + random.nextInt(70);
            int[] query = random.ints(4L * words, -200, 200).toArray();
            short[] weights = new short[query.length];
            IntStream.range(0, query.length)
                    .forEach(d -> weights[d] = (short) (query[d] - (d % 4 == 0 ? 0 : 16 * query[d - 1])));
            short[] codes = Shorts.toArray(
                    random.ints((long) words * rows + Arithmetic.LANES).boxed().toList());
            short[] sums = new short[rows + Arithmetic.LANES];
            arithmetic.products(codes, rows, weights, (short) 7, sums);
            IntStream.range(0, rows)
                    .forEach(row -> assertThat(sums[row]).isEqualTo((short) (7
                            + IntStream.range(0, query.length)
                                    .map(d -> query[d] * ((codes[d / 4 * rows + row] >> (4 * (d % 4))) & 15))
                                    .sum())));
        }
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void anEstimateTakesEachOfARowsTerms(Arithmetic arithmetic) {
        int rows = 37;
        short[] codes = new short[3 + Codes.TERMS * rows + Arithmetic.LANES];
        short[] sums = Shorts.toArray(
                random.ints(rows + Arithmetic.LANES, -999, 999).boxed().toList());
        for (int row = 0; row < rows; row++) {
            int squares = Float.floatToIntBits(row + 0.3f);
            codes[3 + row] = (short) (squares >>> 16);
            codes[3 + rows + row] = (short) squares;
            codes[3 + 2 * rows + row] = (short) (Float.floatToIntBits(row / 4f) >>> 16);
            codes[3 + 3 * rows + row] = (short) (Float.floatToIntBits(row * 2f) >>> 16);
        }
        float[] estimates = new float[sums.length];
        arithmetic.estimate(codes, 3, rows, sums, 0.5f, 3, estimates);
        IntStream.range(0, rows)
                .forEach(row ->
                        assertThat(estimates[row]).isEqualTo(row + 0.3f - 0.5f * (row / 4f) * sums[row] - 6 * row));
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void sumsOfFloatsLeaveNoDimensionOut(Arithmetic arithmetic) {
        for (int dimension = 1; dimension < 70; dimension++) {
            float[] query = Floats.toArray(random.ints(dimension, -9, 9).boxed().toList());
            float[] values =
                    Floats.toArray(random.ints(dimension + 3, -9, 9).boxed().toList());
            assertThat(arithmetic.product(query, values, 3))
                    .isCloseTo(
                            (float) IntStream.range(0, dimension)
                                    .mapToDouble(d -> query[d] * values[3 + d])
                                    .sum(),
                            within(0.01f));
            assertThat(arithmetic.squaredDistance(query, values, 3)).isEqualTo((float) IntStream.range(0, dimension)
                    .mapToDouble(d -> Math.pow(query[d] - values[3 + d], 2))
                    .sum());
        }
    }
}

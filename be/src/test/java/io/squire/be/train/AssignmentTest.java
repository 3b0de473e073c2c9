package io.squire.be.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AssignmentTest {
    @Test
    void aJvmWithTheVectorApiGetsTheSimdKernel() {
        assertThat(Kernel.fastest().getClass().getSimpleName()).isEqualTo("SimdKernel");
    }

    @Property(tries = 150, seed = "1")
    void simdEqualsScalarToTheLastBit(
            @ForAll long seed,
            @ForAll @IntRange(min = 1, max = 150) int count,
            @ForAll @IntRange(min = 1, max = 40) int k,
            @ForAll @IntRange(min = 1, max = 70) int dimension,
            @ForAll boolean ties) {
        SplittableRandom random = new SplittableRandom(seed);
        DoubleSupplier values = ties ? () -> random.nextInt(2) : random::nextGaussian;
        Vectors points = Points.of(count, dimension, values);
        Vectors centroids = Points.of(k, dimension, values);
        Assignment simd = new Assignment(points, Kernel.fastest());
        Assignment scalar = new Assignment(points, new ScalarKernel());

        simd.assign(centroids);
        scalar.assign(centroids);

        for (int point = 0; point < count; point++) {
            assertThat(simd.nearest(point)).isEqualTo(scalar.nearest(point));
            assertThat(simd.squaredDistance(point)).isEqualTo(scalar.squaredDistance(point));
        }
    }

    @ParameterizedTest
    @CsvSource({"3000, 7, 3, 0", "70, 101, 1000, 0", "500, 30, 8, 100000"})
    void theChosenCentroidIsTheNearest(int count, int k, int dimension, double offset) {
        SplittableRandom random = new SplittableRandom(1);
        Vectors points = Points.of(count, dimension, () -> offset + random.nextGaussian());
        Vectors centroids = Points.of(k, dimension, () -> offset + random.nextGaussian());
        Assignment assignment = new Assignment(points);

        assignment.assign(centroids);

        for (int point = 0; point < count; point++) {
            double least = Points.leastDistance(points, point, centroids);
            assertThat(Points.distance(points, point, centroids, assignment.nearest(point)))
                    .isCloseTo(least, withinPercentage(0.01));
            assertThat(assignment.squaredDistance(point)).isCloseTo(least, withinPercentage(1));
        }
    }
}

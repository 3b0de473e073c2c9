package io.squire.be.train;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KMeansTest {
    private final SplittableRandom random = new SplittableRandom(1);

    @Test
    void theSeedDecidesTheResultAndThreadsAndKernelDoNot() throws Exception {
        Vectors points = Points.of(5000, 12, random::nextGaussian);
        float[] expected = onThreads(1, new KMeans(points, 37, 5, new ScalarKernel()));

        assertThat(onThreads(7, new KMeans(points, 37, 5, new ScalarKernel()))).isEqualTo(expected);
        assertThat(onThreads(3, new KMeans(points, 37, 5, Kernel.fastest()))).isEqualTo(expected);
        assertThat(onThreads(1, new KMeans(points, 37, 6, new ScalarKernel()))).isNotEqualTo(expected);
    }

    @Test
    void moreRoundsLowerTheErrorUntilTrainingStopsByItself() {
        Vectors points = Points.of(4000, 4, random::nextGaussian);
        List<Double> rounds = new ArrayList<>();

        Vectors converged = new KMeans(points, 32, 1, new ScalarKernel()).run(1000, rounds::add);

        assertThat(rounds).hasSizeBetween(3, 40);
        assertThat(Points.meanError(points, converged))
                .isLessThan(0.95 * Points.meanError(points, cluster(points, 32, 1)));
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "1, 16", "5, 16", "16, 16", "64, 64"})
    void rarePointsAmongManyDuplicatesEachGetACentroid(int distinct, int k) {
        Vectors points = Vectors.zeros(2000, 3);
        for (int rare = 1; rare < distinct; rare++) {
            points.values()[3 * (1000 + rare)] = rare;
        }

        Vectors centroids = cluster(points, k, 50);

        assertThat(centroids.count()).isEqualTo(k);
        assertThat(Points.meanError(points, centroids)).isZero();
    }

    @Test
    void noClusterStaysEmptyWhileThereArePointsToFillIt() {
        Vectors points = Points.of(400, 2, random::nextGaussian);
        // The first centroids are the first points.
        Arrays.fill(points.values(), 0, 2 * 100, 0);
        Assignment assignment = new Assignment(points);

        assignment.assign(cluster(points, 100, 20));

        assertThat(IntStream.range(0, 400).map(assignment::nearest).distinct()).hasSize(100);
    }

    @Test
    void balancingSplitsTheClustersOfADenseCore() {
        Vectors points = Points.of(4000, 8, random::nextGaussian);
        for (int i = 0; i < points.values().length; i++) {
            points.values()[i] *= i / 8 % 4 == 0 ? 10 : 1;
        }

        Vectors balanced = new KMeans(points, 40, 1, new ScalarKernel()).runBalanced(16, done -> {});

        assertThat(largestCluster(points, balanced)).isLessThan(largestCluster(points, cluster(points, 40, 16)) / 4);
    }

    private static long largestCluster(Vectors points, Vectors centroids) {
        Assignment assignment = new Assignment(points);
        assignment.assign(centroids);
        return Collections.max(IntStream.range(0, points.count())
                .boxed()
                .collect(Collectors.groupingBy(assignment::nearest, Collectors.counting()))
                .values());
    }

    private static Vectors cluster(Vectors points, int k, int rounds) {
        return new KMeans(points, k, 1, new ScalarKernel()).run(rounds, done -> {});
    }

    private static float[] onThreads(int threads, KMeans kmeans) throws Exception {
        ForkJoinPool pool = new ForkJoinPool(threads);
        try {
            return pool.submit(() -> kmeans.run(5, done -> {})).get().values();
        } finally {
            pool.shutdown();
        }
    }
}

package io.squire.regression.bench;

import com.google.common.base.Splitter;
import io.squire.be.train.Assignment;
import io.squire.be.train.Vectors;
import io.squire.regression.data.Column;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongToDoubleFunction;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The search for nearest centroids beside a plain FMA loop, both on all cores. They take turns at the same number of
 * operations, because a virtual core's speed changes from second to second with the load on its host.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 2, time = 2)
@Measurement(iterations = 1, time = 4)
@Fork(1)
@State(Scope.Benchmark)
public class KernelBenchmark {
    /** Every shape divides it into a whole number of points. */
    static final long OPERATIONS = 75L << 26;

    private static final int FMA_TASKS = 2048;

    /** Centroids and dimensions: GloVe's partitions, the wide set's, and one of GloVe's sub-vectors. */
    @Param({"512 x 100", "128 x 768", "256 x 4"})
    public String shape = "";

    private Assignment points;
    private Vectors centroids;
    private LongToDoubleFunction loop;

    /** JMH reports each field's sum. */
    @AuxCounters(AuxCounters.Type.EVENTS)
    @State(Scope.Thread)
    public static class Totals {
        public long operations;
        public long kernelNanos;
        public long fmaNanos;
    }

    @Setup
    @Initializer
    public void fill() throws ReflectiveOperationException {
        List<Integer> sizes =
                Splitter.on(" x ").splitToStream(shape).map(Integer::valueOf).toList();
        centroids = new Vectors(Column.vectorAt(0, sizes.get(0) * sizes.get(1)), sizes.get(1));
        points = new Assignment(new Vectors(Column.vectorAt(1, (int) (OPERATIONS / 2 / sizes.get(0))), sizes.get(1)));
        loop = Class.forName(KernelBenchmark.class.getPackageName() + ".FmaLoop")
                .asSubclass(LongToDoubleFunction.class)
                .getDeclaredConstructor()
                .newInstance();
    }

    @Benchmark
    public double takeTurns(Totals totals) {
        long start = System.nanoTime();
        points.assign(centroids);
        long between = System.nanoTime();
        double sum = IntStream.range(0, FMA_TASKS)
                .parallel()
                .mapToDouble(task -> loop.applyAsDouble(OPERATIONS / FMA_TASKS))
                .sum();
        totals.fmaNanos += System.nanoTime() - between;
        totals.kernelNanos += between - start;
        totals.operations += OPERATIONS;
        return sum + points.nearest(0);
    }
}

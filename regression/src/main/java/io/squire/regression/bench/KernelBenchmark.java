package io.squire.regression.bench;

import com.google.common.base.Splitter;
import io.squire.be.train.Assignment;
import io.squire.be.train.Vectors;
import io.squire.regression.data.Column;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongToDoubleFunction;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The trainer's search for nearest centroids, beside a plain FMA loop, both on all cores. Scores are in GFLOP/s. */
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(KernelBenchmark.OPERATIONS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 4, time = 1)
@Fork(value = 1, jvmArgsAppend = "--add-modules=" + Assignment.VECTOR_MODULE)
public class KernelBenchmark {
    /** Every shape divides it into a whole number of points. */
    static final int OPERATIONS = 75 << 24;

    private static final int FMA_TASKS = 512;

    @State(Scope.Benchmark)
    public static class Pass {
        /** Centroids and dimensions: GloVe's partitions, the wide set's, and one of GloVe's sub-vectors. */
        @Param({"512 x 100", "128 x 768", "256 x 4"})
        public String shape = "";

        private Assignment points;
        private Vectors centroids;

        @Setup
        @Initializer
        public void fill() {
            List<Integer> sizes = Splitter.on(" x ")
                    .splitToStream(shape)
                    .map(Integer::valueOf)
                    .toList();
            int values = sizes.get(0) * sizes.get(1);
            centroids = new Vectors(Column.vectorAt(0, values), sizes.get(1));
            points = new Assignment(new Vectors(Column.vectorAt(1, OPERATIONS / 2 / sizes.get(0)), sizes.get(1)));
        }
    }

    @State(Scope.Benchmark)
    public static class Peak {
        private LongToDoubleFunction loop;

        @Setup
        @Initializer
        public void load() throws ReflectiveOperationException {
            loop = Class.forName(Peak.class.getPackageName() + ".FmaLoop")
                    .asSubclass(LongToDoubleFunction.class)
                    .getDeclaredConstructor()
                    .newInstance();
        }
    }

    @Benchmark
    public int assign(Pass pass) {
        pass.points.assign(pass.centroids);
        return pass.points.nearest(0);
    }

    @Benchmark
    public double fma(Peak peak) {
        return IntStream.range(0, FMA_TASKS)
                .parallel()
                .mapToDouble(task -> peak.loop.applyAsDouble(OPERATIONS / FMA_TASKS))
                .sum();
    }
}

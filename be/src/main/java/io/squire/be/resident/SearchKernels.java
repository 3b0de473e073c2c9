package io.squire.be.resident;

import com.google.common.base.Stopwatch;
import com.google.common.primitives.ImmutableIntArray;
import io.squire.be.train.KernelJvm;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Until the JIT has compiled it, the SIMD kernel is far slower than the scalar one. So it is warmed up in the background, and is used once it is the faster. Thread-safe. */
final class SearchKernels {
    /** Of the thread's own time: on a busy machine, the compiler waits for its turn as long as this thread does. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    /** Compiled code that meets a shape it has never seen is thrown away. */
    private static final ImmutableIntArray DIMENSIONS = ImmutableIntArray.of(4, 20, 64, 100, 384, 772);

    private static final int ROUNDS = 120;

    /** Less than the least that compiled vectors gain, and more than chance does. */
    private static final double WINNING_SHARE = 0.7;

    private final AtomicBoolean tried = new AtomicBoolean();
    private volatile SearchKernel best = new ScalarSearchKernel();

    SearchKernel best() {
        return best;
    }

    /** True for only one caller, who then has {@link #warmUpKernel} run. */
    boolean claimWarmUp() {
        return !tried.get() && !tried.getAndSet(true);
    }

    void warmUpKernel() {
        KernelJvm.simd("io.squire.be.resident.SimdSearchKernel", SearchKernel.class)
                .ifPresent(simd -> {
                    while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < PATIENCE.toNanos()) {
                        long[] plain = nanos(best);
                        long[] wide = nanos(simd);
                        if (IntStream.range(0, wide.length).allMatch(i -> wide[i] < WINNING_SHARE * plain[i])) {
                            best = simd;
                            return;
                        }
                    }
                });
    }

    /** For each method. */
    private static long[] nanos(SearchKernel kernel) {
        short[] codes = new short[ROUNDS * 200];
        short[] sums = new short[ROUNDS + SearchKernel.LANES];
        float[] values = new float[1024];
        List<short[]> weights = DIMENSIONS.stream().mapToObj(short[]::new).toList();
        List<float[]> queries = DIMENSIONS.stream().mapToObj(float[]::new).toList();
        return Stream.<IntConsumer>of(
                        round -> kernel.products(
                                codes, 1 + round, weights.get(round % weights.size()), (short) round, sums),
                        round -> kernel.estimate(codes, round, 1 + round, sums, 1, 1, values),
                        round -> sums[0] =
                                (short) kernel.squaredDistance(queries.get(round % queries.size()), values, round),
                        round -> sums[0] = (short) kernel.product(queries.get(round % queries.size()), values, round))
                .mapToLong(method -> {
                    Stopwatch time = Stopwatch.createStarted();
                    IntStream.range(0, ROUNDS).forEach(method);
                    return time.elapsed().toNanos();
                })
                .toArray();
    }
}

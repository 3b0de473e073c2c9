package io.squire.regression.bench;

import io.squire.fe.state.Claims;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.Operation;
import io.squire.fe.state.TableName;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The same-name guard, holding as many names as the default quota allows. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public class GuardBenchmark {
    private static final int HELD = 256;

    private final Claims guard = new Claims();
    private final IndexPlan free = plan("free");
    private final IndexPlan taken = plan("index_0");

    @Setup
    public void fill() {
        for (int job = 0; job < HELD; job++) {
            guard.take(job, plan("index_" + job));
        }
    }

    @Benchmark
    public Optional<Claims.Holder> acquireAndRelease() {
        Optional<Claims.Holder> other = guard.holder(free.claim());
        guard.take(HELD, free);
        guard.release(HELD);
        return other;
    }

    @Benchmark
    public Claims.Holder refuse() {
        return guard.holder(taken.claim()).orElseThrow();
    }

    private static IndexPlan plan(String index) {
        return new IndexPlan(
                new TableName("lance", "default", "t"),
                List.of("/lake"),
                "/lake/t.lance",
                Operation.DROP,
                index,
                false,
                null);
    }
}

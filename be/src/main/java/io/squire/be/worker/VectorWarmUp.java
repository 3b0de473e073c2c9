package io.squire.be.worker;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.train.Encoder;
import io.squire.be.train.Trainer;
import io.squire.be.train.Training;
import io.squire.be.train.Vectors;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexSpec;
import java.time.Duration;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Trains and encodes random vectors while a worker is idle, so that its first vector build runs compiled code. */
final class VectorWarmUp {
    /** A worker that is used at once has better things to do. */
    static final Duration QUIET = Duration.ofSeconds(2);

    private static final int ROUNDS = 9;
    private static final int ROWS = 2048;
    private static final int DIMENSION = 48;
    private static final ImmutableList<String> METRICS = ImmutableList.of("l2", "cosine", "dot");

    private VectorWarmUp() {}

    /** Takes a thread of its own, so that no order waits for it, and begins no round while one is being carried out. */
    static void run(BooleanSupplier busy) {
        for (int round = 0; round < ROUNDS; round++) {
            for (boolean wait = round == 0; wait || busy.getAsBoolean(); wait = false) {
                Uninterruptibles.sleepUninterruptibly(QUIET);
            }
            round(METRICS.get(round % METRICS.size()));
        }
    }

    @CanIgnoreReturnValue
    static Encoder.Codes round(String metric) {
        IndexSpec spec = new IndexSpec(
                IndexKind.IVF_PQ,
                Map.of(
                        "metric",
                        metric,
                        "num_partitions",
                        "32",
                        "num_sub_vectors",
                        "4",
                        "num_bits",
                        "8",
                        "max_iterations",
                        "6"));
        Training training = new Trainer(spec, DIMENSION).train(vectors(), done -> {});
        return new Encoder(training, metric, ROWS).encode(vectors(), ROWS).orElseThrow();
    }

    private static Vectors vectors() {
        SplittableRandom random = new SplittableRandom(1);
        float[] values = new float[ROWS * DIMENSION];
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextFloat() - 0.5f;
        }
        return new Vectors(values, DIMENSION);
    }
}

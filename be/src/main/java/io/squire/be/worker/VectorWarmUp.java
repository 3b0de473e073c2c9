package io.squire.be.worker;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.build.Progress;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.common.Messages;
import io.squire.common.index.IndexKind;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Builds and tunes an index of random vectors while a worker is idle, so that its first real one runs compiled code. */
final class VectorWarmUp {
    /** A round starts only after the worker and its backend have been idle for so long. */
    private static final Duration QUIET = Duration.ofSeconds(1);

    private static final Duration IDLE_CPU_TIME = QUIET.dividedBy(10);

    private static final int ROWS = 30_000;
    private static final int DIMENSION = 100;
    private static final ImmutableList<String> METRICS = ImmutableList.of("l2", "cosine", "dot", "l2");

    private VectorWarmUp() {}

    /** Takes a thread of its own, so that no order waits for it, and begins no round while the worker or its backend is busy. */
    static void run(Path scratch, InstantSource clock, BooleanSupplier busy) {
        try {
            for (String metric : METRICS) {
                Duration before;
                do {
                    before = backendCpuTime();
                    Uninterruptibles.sleepUninterruptibly(QUIET);
                } while (busy.getAsBoolean() || backendCpuTime().minus(before).compareTo(IDLE_CPU_TIME) > 0);
                round(scratch, clock, metric);
            }
        } catch (IOException | RuntimeException e) {
            System.err.println("The warm-up ended early: " + Messages.of(e));
        }
    }

    private static Duration backendCpuTime() {
        return ProcessHandle.current()
                .parent()
                .flatMap(backend -> backend.info().totalCpuDuration())
                .orElse(Duration.ZERO);
    }

    /** Gives the result of the tuning. */
    @CanIgnoreReturnValue
    static TLanceIndexStageResult round(Path scratch, InstantSource clock, String metric) throws IOException {
        Storage storage = new LocalStorage(scratch).child("vectors.lance");
        try {
            RandomVectors.write(storage, ROWS, DIMENSION);
            TLanceIndexMutationRequest request = WarmUp.indexRequest(
                    storage, IndexKind.IVF_PQ, "{\"metric\": \"" + metric + "\", \"max_iterations\": \"6\"}");
            WorkerTasks tasks = new WorkerTasks(clock, Optional.empty(), () -> false);
            TLanceIndexStageResult staged =
                    tasks.stage(new TLanceIndexStageRequest(request), new Progress(WarmUp.NAME));
            return staged.isSetSegments()
                    ? tasks.stage(
                            new TLanceIndexStageRequest(request.setStaged_segments(staged.getSegments()))
                                    .setTarget_recall(0.5),
                            new Progress(WarmUp.NAME))
                    : staged;
        } finally {
            storage.delete("");
        }
    }
}

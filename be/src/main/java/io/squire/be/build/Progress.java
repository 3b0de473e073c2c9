package io.squire.be.build;

import io.squire.thrift.TTaskProgress;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;

/** How far a task has come. The task's thread sets it, and another reports it. */
public final class Progress {
    /** The share of a task that is done once its files are written. */
    public static final double BUILT = 0.98;

    private final String invocationId;
    private final Consumer<TTaskProgress> listener;
    private volatile Step step = new Step("starting", () -> 0);

    private record Step(String phase, DoubleSupplier done) {}

    public Progress(String invocationId) {
        this(invocationId, report -> {});
    }

    /** Tells the listener of each new phase as it begins. */
    public Progress(String invocationId, Consumer<TTaskProgress> listener) {
        this.invocationId = invocationId;
        this.listener = listener;
    }

    public void at(String phase, double done) {
        take(new Step(phase, () -> done));
    }

    /**
     * For one long call into Lance, which has no callback. Progress follows the processor time that the call uses, so it
     * stands still when the work does. It nears the end without reaching it should the estimate be low.
     */
    public void whileComputing(String phase, double from, double expectedNanos) {
        long before = processorNanos();
        take(new Step(phase, () -> {
            double share = Math.max(0, processorNanos() - before) / Math.max(1, expectedNanos);
            return from + (BUILT - from) * (share <= 1 ? 0.8 * share : 1 - 0.2 / share);
        }));
    }

    double done() {
        return step.done().getAsDouble();
    }

    public TTaskProgress report() {
        Step current = step;
        return new TTaskProgress(invocationId, current.phase(), current.done().getAsDouble());
    }

    private void take(Step next) {
        boolean begins = !next.phase().equals(step.phase());
        step = next;
        if (begins) {
            listener.accept(report());
        }
    }

    private static long processorNanos() {
        return ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .map(Duration::toNanos)
                .orElse(0L);
    }
}

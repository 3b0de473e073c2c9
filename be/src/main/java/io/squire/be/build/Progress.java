package io.squire.be.build;

import io.squire.thrift.TTaskProgress;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;

/** How far a task has come. The task's thread sets it, and another reports it. */
public final class Progress {
    /** The share of a task that is done once its files are written. */
    public static final double BUILT = 0.98;

    private static final double ESTIMATED = 0.8;
    private static final double LEEWAY_NANOS = 10e9;

    private final String invocationId;
    private final Consumer<TTaskProgress> listener;
    private volatile Step step = new Step("starting", () -> 0);

    /** @param overdue whether it has outrun its estimate by enough to say so */
    private record Step(String phase, DoubleSupplier done, BooleanSupplier overdue) {
        Step(String phase, DoubleSupplier done) {
            this(phase, done, () -> false);
        }
    }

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
     * stands still when the work does. Should the estimate be low, it stops well before the end, and the phase says so.
     */
    public void whileComputing(String phase, double from, double expectedNanos) {
        long before = processorNanos();
        DoubleSupplier used = () -> Math.max(0, processorNanos() - before);
        take(new Step(
                phase,
                () -> from + (BUILT - from) * ESTIMATED * Math.min(1, used.getAsDouble() / Math.max(1, expectedNanos)),
                () -> used.getAsDouble() > 1.5 * expectedNanos + LEEWAY_NANOS));
    }

    double done() {
        return step.done().getAsDouble();
    }

    public TTaskProgress report() {
        Step current = step;
        return new TTaskProgress(
                invocationId,
                current.phase() + (current.overdue().getAsBoolean() ? ", longer than estimated" : ""),
                current.done().getAsDouble());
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

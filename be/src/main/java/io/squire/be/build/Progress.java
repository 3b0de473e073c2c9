package io.squire.be.build;

import com.google.common.primitives.Longs;
import io.squire.thrift.TTaskProgress;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.DoubleSupplier;

/** How far a task has come. The task's thread sets it, and another reports it. */
public final class Progress {
    /** The share of a task that is done once its files are written. */
    public static final double BUILT = 0.98;

    private static final Path IO_COUNTERS = Path.of("/proc/self/io");

    private final String invocationId;
    private volatile Step step = new Step("starting", () -> 0);

    private record Step(String phase, DoubleSupplier done) {}

    public Progress(String invocationId) {
        this.invocationId = invocationId;
    }

    public void at(String phase, double done) {
        step = new Step(phase, () -> done);
    }

    /**
     * For one long call into Lance, which has no callback. Progress follows the bytes that this process reads, where
     * the system counts them, and nears the end without reaching it should the estimate be low.
     */
    void whileReading(String phase, double from, long expectedBytes) {
        long before = bytesRead();
        step = new Step(phase, () -> {
            double share = (double) Math.max(0, bytesRead() - before) / Math.max(1, expectedBytes);
            return from + (BUILT - from) * (share <= 1 ? 0.8 * share : 1 - 0.2 / share);
        });
    }

    public TTaskProgress report() {
        Step current = step;
        return new TTaskProgress(invocationId, current.phase(), current.done().getAsDouble());
    }

    private static long bytesRead() {
        try (BufferedReader counters = Files.newBufferedReader(IO_COUNTERS)) {
            Long bytes = Longs.tryParse(
                    String.valueOf(counters.readLine()).replace("rchar:", "").strip());
            return bytes == null ? 0 : bytes;
        } catch (IOException e) {
            return 0;
        }
    }
}

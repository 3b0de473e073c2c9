package io.squire.regression.cluster;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Holds every thread that reaches one debug point, until closed. */
public final class Hold implements AutoCloseable {
    private final String step;
    private final Path hold;
    private final Path reached;

    Hold(Path dir, String step) throws IOException {
        this.step = step;
        this.hold = dir.resolve(step + ".hold");
        this.reached = dir.resolve(step + ".reached");
        Files.deleteIfExists(reached);
        Files.createFile(hold);
    }

    public boolean isReached() {
        return Files.exists(reached);
    }

    /** Waits for a process to reach the point. */
    @CanIgnoreReturnValue
    public ProcessHandle awaitReached() throws IOException {
        Waiting.forThe("debug point " + step).until(this::isReached);
        return holder().orElseThrow(() -> new IllegalStateException("the process held at " + step + " has ended"));
    }

    /** The process that last reached the point, unless it has ended. */
    public Optional<ProcessHandle> holder() throws IOException {
        return ProcessHandle.of(Long.parseLong(Files.readString(reached)));
    }

    public void release() throws IOException {
        Files.deleteIfExists(hold);
    }

    @Override
    public void close() throws IOException {
        release();
    }
}

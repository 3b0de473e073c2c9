package io.squire.be.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Holds whoever reaches a debug point, until closed. */
public final class Hold implements AutoCloseable {
    public static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Path hold;
    private final Path reached;

    public Hold(Path points, String step) throws IOException {
        hold = Files.createFile(points.resolve(step + ".hold"));
        reached = points.resolve(step + ".reached");
    }

    public static void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(5)).until(condition);
    }

    public static void freeze(ProcessHandle process) throws Exception {
        assertThat(new ProcessBuilder("/bin/sh", "-c", "kill -STOP " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Waits for a process to arrive. */
    @CanIgnoreReturnValue
    public ProcessHandle awaitArrival() throws IOException {
        until(() -> Files.exists(reached));
        long pid = Long.parseLong(Files.readString(reached));
        Files.delete(reached);
        return ProcessHandle.of(pid).orElseThrow();
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(hold);
        Files.deleteIfExists(reached);
    }
}

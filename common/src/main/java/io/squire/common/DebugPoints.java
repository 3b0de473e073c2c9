package io.squire.common;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Optional;

/**
 * Named steps at which a fault test can hold a process. While {@code <dir>/<step>.hold} exists, a thread that reaches
 * the step writes its process id to {@code <step>.reached} and waits. Without a directory, which is the default, steps
 * cost nothing.
 */
@FunctionalInterface
public interface DebugPoints {
    DebugPoints NONE = step -> {};

    void reach(String step);

    static DebugPoints in(Optional<Path> directory) {
        return directory.<DebugPoints>map(dir -> step -> hold(dir, step)).orElse(NONE);
    }

    private static void hold(Path dir, String step) {
        Path hold = dir.resolve(step + ".hold");
        if (!Files.exists(hold)) {
            return;
        }
        try {
            Path draft = Files.createTempFile(dir, step, ".tmp");
            Files.writeString(draft, Long.toString(ProcessHandle.current().pid()));
            Files.move(draft, dir.resolve(step + ".reached"), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        while (Files.exists(hold)) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5));
        }
    }
}

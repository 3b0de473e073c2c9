package io.squire.be.engine;

import com.sun.jna.Function;
import com.sun.jna.Platform;
import io.squire.common.Messages;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lowers the priority of threads on Linux, and does nothing elsewhere. Without privileges a priority cannot be raised
 * again, and every thread that a lowered one starts inherits it.
 */
final class ThreadPriority {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadPriority.class);
    private static final int SCHED_IDLE = 5;

    private ThreadPriority() {}

    /** The kernel's id of the calling thread. */
    static Optional<Integer> currentThread() {
        try {
            return Optional.of(id(Files.readSymbolicLink(Path.of("/proc/thread-self"))));
        } catch (IOException notLinux) {
            return Optional.empty();
        }
    }

    /** The ids of this process's threads that have a name of at most 15 characters. A native thread has that of its parent. */
    static List<Integer> threadsNamed(String name) {
        try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
            return threads.filter(thread -> hasName(thread, name))
                    .map(ThreadPriority::id)
                    .toList();
        } catch (IOException notLinux) {
            return List.of();
        }
    }

    /** From now on the thread gets hardly any time on a core that another thread wants. */
    static void lower(int thread) {
        try {
            int status = Function.getFunction(Platform.C_LIBRARY_NAME, "sched_setscheduler")
                    .invokeInt(new Object[] {thread, SCHED_IDLE, new int[] {0}});
            if (status != 0) {
                LOG.warn(
                        "The system refused to lower the priority of a long query, which may slow other users' searches");
            }
        } catch (LinkageError e) {
            LOG.warn(
                    "Cannot lower the priority of a long query, which may slow other users' searches: {}",
                    Messages.of(e));
        }
    }

    private static boolean hasName(Path thread, String name) {
        try {
            return Files.readString(thread.resolve("comm"), StandardCharsets.ISO_8859_1)
                    .strip()
                    .equals(name);
        } catch (IOException ended) {
            return false;
        }
    }

    private static int id(Path thread) {
        return Integer.parseInt(String.valueOf(thread.getFileName()));
    }
}

package io.squire.be.guard;

import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.squire.common.Messages;
import java.io.Closeable;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds a backend within its memory by ever harsher remedies. Thread-safe. */
public final class MemoryWatch implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(MemoryWatch.class);
    private static final long SHORTEST_PAUSE_MS = 100;
    private static final long LONGEST_PAUSE_MS = 1000;
    /** About as fast as a process can touch new pages on many cores. */
    private static final long FASTEST_GROWTH_PER_MS = 8 << 20;

    private final long limit;
    private final LongSupplier used;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setDaemon(true)
                    .setNameFormat("memory-watch")
                    .build());

    /**
     * One way to free memory.
     *
     * @param attempt false if there was nothing to free
     */
    public record Remedy(String description, BooleanSupplier attempt) {}

    public MemoryWatch(long limit, LongSupplier used) {
        this.limit = limit;
        this.used = used;
    }

    public long limit() {
        return limit;
    }

    public long used() {
        return used.getAsLong();
    }

    public boolean hasRoomFor(long bytes) {
        return bytes <= limit - used();
    }

    /**
     * Looks from now on.
     *
     * @param remedies the mildest first
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Only a watch that is closed refuses the next look.
    public void start(List<Remedy> remedies) {
        thread.schedule(
                () -> {
                    look(remedies);
                    start(remedies);
                },
                pauseMs(),
                TimeUnit.MILLISECONDS);
    }

    /** Until the next look. A backend that is far below its limit cannot reach it sooner. */
    long pauseMs() {
        return Longs.constrainToRange((limit - used()) / FASTEST_GROWTH_PER_MS, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
    }

    /** It stops after the first remedy that is enough. */
    void look(List<Remedy> remedies) {
        for (Remedy remedy : remedies) {
            long bytes = used();
            if (bytes <= limit) {
                return;
            }
            try {
                if (remedy.attempt().getAsBoolean()) {
                    LOG.warn(
                            "At {} MiB, over its memory_limit of {}, the backend {}",
                            bytes >> 20,
                            limit >> 20,
                            remedy.description());
                    ProcessMemory.trim();
                }
            } catch (RuntimeException e) {
                LOG.warn("Freeing memory failed: {}", Messages.of(e));
            }
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}

package io.squire.be.guard;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.squire.common.Messages;
import java.io.Closeable;
import java.time.Duration;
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
    private static final Duration LOOK = Duration.ofMillis(100);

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
    @SuppressWarnings("FutureReturnValueIgnored") // A look throws nothing.
    public void start(List<Remedy> remedies) {
        thread.scheduleWithFixedDelay(() -> look(remedies), LOOK.toMillis(), LOOK.toMillis(), TimeUnit.MILLISECONDS);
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

package io.squire.regression.fault;

import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.common.Messages;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OldHandle;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Scans;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.lance.Dataset;

/**
 * Appends, deletes and sometimes compacts at seeded intervals until closed, and remembers which rows there must be. It
 * writes through new handles and through one that stays open. A second open one sleeps until the end.
 */
final class BusyWriter implements AutoCloseable {
    private static final int APPEND_ROWS = 5;
    private static final int MAX_PAUSE_MILLIS = 1500;

    private final OutsideWriter outside;
    private final RandomGenerator random;
    private final boolean compacts;
    private final Set<Long> ids = new HashSet<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final CompletableFuture<Void> writing;
    private final OldHandle awake;
    private final OldHandle asleep;
    private final long firstRows;
    private long next;

    BusyWriter(OutsideWriter outside, long rows, long seed) {
        this.outside = outside;
        this.random = new SplittableRandom(seed);
        this.compacts = random.nextInt(5) == 0;
        this.next = rows;
        this.firstRows = rows;
        this.awake = new OldHandle(outside);
        this.asleep = new OldHandle(outside);
        LongStream.range(0, rows).forEach(ids::add);
        this.writing = CompletableFuture.runAsync(this::write, task -> new Thread(task, "outside-writer").start());
    }

    /**
     * Writes through the old handles once more, and tells whether the dataset then holds exactly the rows that were
     * acknowledged. Lance's own clean-up comes before the appends, since that makes a stale version hint lose rows.
     * Call it once, after closing.
     */
    boolean rowsAreIntact() throws IOException {
        try (awake;
                asleep) {
            if (random.nextBoolean()) {
                delete(asleep);
            }
            outside.cleanUp();
            append(awake::append);
            append(asleep::append);
        }
        try (Dataset latest = Datasets.open(outside.storage())) {
            List<Object> stored = Scans.column(latest, "id");
            return stored.size() == ids.size() && Set.copyOf(stored).equals(ids);
        }
    }

    @Override
    public void close() {
        closed.countDown();
        writing.join();
    }

    private void write() {
        // The first write comes soon, so that even the shortest trial has one.
        Duration pause = Duration.ofMillis(random.nextInt(50));
        while (!Uninterruptibles.awaitUninterruptibly(closed, pause)) {
            try {
                writeOnce();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            pause = Duration.ofMillis(random.nextInt(MAX_PAUSE_MILLIS));
        }
    }

    private void writeOnce() throws IOException {
        int choice = random.nextInt(4);
        if (choice == 0 && compacts) {
            compact();
        } else if (choice == 1 && random.nextBoolean()) {
            delete(awake);
        } else if (choice == 1) {
            long id = random.nextLong(next);
            outside.delete("id = " + id);
            ids.remove(id);
        } else {
            append(random.nextBoolean() ? awake::append : outside::append);
        }
    }

    /** Of a row that every handle has seen. */
    private void delete(OldHandle handle) {
        long id = random.nextLong(firstRows - APPEND_ROWS);
        if (handle.delete("id = " + id)) {
            ids.remove(id);
        }
    }

    private void append(Appender appender) throws IOException {
        appender.append(next, next + APPEND_ROWS);
        LongStream.range(next, next + APPEND_ROWS).forEach(ids::add);
        next += APPEND_ROWS;
    }

    private interface Appender {
        void append(long from, long to) throws IOException;
    }

    private void compact() {
        try {
            outside.compact();
        } catch (RuntimeException e) {
            // Lance lets a compaction lose to an index commit.
            if (!Messages.of(e).contains("commit conflict")) {
                throw e;
            }
        }
    }
}

package io.squire.regression.bench;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.common.Messages;
import io.squire.regression.cluster.Row;
import io.squire.regression.data.OutsideWriter;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** An index with a max_lag of 10 s, on a table that another program appends to, compacts and cleans up for ten minutes. */
final class Soak {
    private static final int SECONDS = 600;
    private static final int FIRST_ROWS = 100_000;
    private static final int STEP_ROWS = 100;
    private static final int COMPACT_EVERY = 23;
    private static final int CLEAN_UP_EVERY = 61;

    private final Words words;

    /** When each append had returned. */
    private final List<Long> appendNanos = new CopyOnWriteArrayList<>();

    private final Multiset<String> tries = HashMultiset.create();
    private final Multiset<String> failures = HashMultiset.create();
    private final List<Double> diskRatios = new ArrayList<>();

    private interface Write {
        void run() throws IOException;
    }

    Soak(Words words) {
        this.words = words;
    }

    Markdown measure() throws IOException, SQLException, InterruptedException {
        OutsideWriter outside = words.create("soak", FIRST_ROWS);
        words.sql().run("CREATE INDEX i ON soak (vector) USING ANN PROPERTIES ('max_lag'='10s')");
        CompletableFuture<Void> writing =
                CompletableFuture.runAsync(() -> write(outside), task -> new Thread(task, "writer").start());
        double longestLag = 0;
        long longestReported = 0;
        long mostSegments = 0;
        while (!writing.isDone()) {
            Row health = words.health("soak");
            // The rows are indexed in order, so the count tells which append has waited longest.
            int oldest = (int) Math.max(0, (health.number("INDEXED_ROWS") - FIRST_ROWS) / STEP_ROWS);
            if (oldest < appendNanos.size()) {
                longestLag = Math.max(longestLag, (System.nanoTime() - appendNanos.get(oldest)) / 1e9);
            }
            longestReported = Math.max(longestReported, health.number("LAG_SECONDS"));
            mostSegments = Math.max(mostSegments, health.number("SEGMENTS"));
            Thread.sleep(250);
        }
        writing.join();

        Markdown table = new Markdown("max_lag", "Measure", "Result");
        table.row("Longest lag | %.1f s (%d s by Squire's own account)", longestLag, longestReported);
        tries.forEachEntry((kind, count) -> table.row("Failed %s | %d of %d", kind, failures.count(kind), count));
        String refreshes = "SHOW LANCE INDEX JOBS WHERE TableName = 'soak' AND Operation = 'REFRESH'";
        table.row("Refreshes | %s", HashMultiset.create(words.sql().column("State", refreshes)));
        words.sql()
                .column("Message", refreshes + " AND State = 'NOT_COMMITTED'")
                .forEach(System.out::println);
        table.row("Most segments | %d", mostSegments);
        table.row(
                "Disk over raw vectors, after each clean-up | %s",
                diskRatios.stream()
                        .map(ratio -> String.format(Locale.ROOT, "%.2f", ratio))
                        .toList());
        table.row("CHECK INDEX | %s", words.sql().row("CHECK INDEX i ON soak").get("Status"));
        return table;
    }

    private void write(OutsideWriter outside) {
        long start = System.nanoTime();
        for (int second = 1; second <= SECONDS; second++) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(second).minusNanos(System.nanoTime() - start));
            long rows = FIRST_ROWS + (long) STEP_ROWS * appendNanos.size();
            attempt("appends", () -> {
                outside.append(rows, rows + STEP_ROWS);
                appendNanos.add(System.nanoTime());
            });
            if (second % COMPACT_EVERY == 0) {
                attempt("compactions", outside::compact);
            }
            if (second % CLEAN_UP_EVERY == 0) {
                attempt("clean-ups", () -> {
                    outside.cleanUp();
                    long bytes = outside.storage().sizes("").values().stream()
                            .mapToLong(Long::longValue)
                            .sum();
                    diskRatios.add((double) bytes / (rows * words.vectorBytes()));
                });
            }
        }
    }

    private void attempt(String kind, Write write) {
        tries.add(kind);
        try {
            write.run();
        } catch (IOException | RuntimeException e) {
            failures.add(kind);
            System.out.println("One of the " + kind + " failed: " + Messages.of(e));
        }
    }
}

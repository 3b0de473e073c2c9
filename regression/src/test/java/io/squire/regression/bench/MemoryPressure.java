package io.squire.regression.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import com.google.common.io.Closer;
import io.squire.be.guard.ProcessMemory;
import io.squire.common.Messages;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Puts a backend under each kind of pressure on its memory, while a bystander searches. It needs Linux. */
final class MemoryPressure {
    private static final int TEXT_BYTES = 20_000;
    private static final String WIDE = "SELECT id, t FROM lance.default.wide";
    private static final String GROUP_CONCAT =
            "SELECT max(length(concat(s, (SELECT group_concat(s) FROM lance.default.big)))) FROM lance.default.big";
    /** 4.8 million rows of 1,060 bytes. */
    private static final String SORT =
            "SELECT max(length(t)) FROM (SELECT concat(md5(s), repeat(md5(concat(s, id)), 32)) t FROM lance.default.big, lance.default.items WHERE id < 4 ORDER BY t LIMIT 100000000 OFFSET 1) sorted";

    private final LocalProcess squire;
    private final Closer stalled = Closer.create();

    private MemoryPressure(LocalProcess squire) {
        this.squire = squire;
    }

    static void run(Path root, int wideRows) throws Exception {
        Path warehouse = Files.createDirectory(root.resolve("warehouse"));
        Table.of(Column.bigint("id", row -> row), Column.text("t", row -> Column.noise(row, TEXT_BYTES)))
                .inFragmentsOf(10_000)
                .create(warehouse.resolve("wide.lance"), wideRows);
        Table.of(Column.text("s", row -> "s" + row)).create(warehouse.resolve("big.lance"), 1_200_000);
        Table.items().create(warehouse.resolve("items.lance"), 20_000);
        System.out.println(
                "| Budget | Load | Outcome | Time | Before | Peak | Frontend's peak | Searches | Failed |\n|---|---|---|---|---|---|---|---|---|");
        for (String budget : List.of("", "2G")) {
            Path dir = root.resolve("cluster" + budget);
            Files.writeString(
                    Files.createDirectories(dir.resolve("conf")).resolve("be.conf"), "memory_limit = " + budget);
            try (LocalProcess squire = LocalProcess.start(Optional.empty(), dir, warehouse, 1, "");
                    Sql sql = squire.connect()) {
                sql.run("CREATE OR REPLACE INDEX i ON lance.default.items (embedding) USING ANN");
                MemoryPressure benchmark = new MemoryPressure(squire);
                int readers = budget.isEmpty() ? 16 : 64;
                benchmark.measure(budget, readers + " stalled readers", () -> benchmark.stall(readers));
                if (!budget.isEmpty()) {
                    benchmark.measure(budget, "And group_concat", () -> outcome(sql, GROUP_CONCAT));
                    benchmark.measure(budget, "And a sort of 5 GB", () -> outcome(sql, SORT));
                    benchmark.measure(budget, "And a sort by the wide text", () -> outcome(sql, WIDE + " ORDER BY t"));
                    benchmark.measure(budget, "And the wide table read backwards", () -> readSorted(sql));
                }
                benchmark.stalled.close();
            }
        }
    }

    private String stall(int readers) throws Exception {
        for (int i = 0; i < readers; i++) {
            Sql reader = squire.connect();
            stalled.register(() -> {
                try {
                    reader.abort();
                } catch (SQLException e) {
                    throw new IOException(e);
                }
            });
            streamed(reader, WIDE).next();
        }
        Thread.sleep(5000);
        return "open";
    }

    private static String outcome(Sql sql, String query) {
        Answer answer = sql.attempt(query);
        return answer.code() == Answer.OK ? "answered" : answer.message();
    }

    private static String readSorted(Sql sql) {
        try (ResultSet rows = streamed(sql, WIDE + " ORDER BY id DESC")) {
            long count = 0;
            for (long last = Long.MAX_VALUE; rows.next(); count++) {
                checkState(rows.getLong(1) < last, "Row %s is out of order", count);
                last = rows.getLong(1);
            }
            return count + " rows in order";
        } catch (SQLException e) {
            return Messages.of(e);
        }
    }

    private static ResultSet streamed(Sql sql, String query) throws SQLException {
        Statement statement = sql.connection().createStatement();
        statement.setFetchSize(Integer.MIN_VALUE);
        return statement.executeQuery(query);
    }

    private void measure(String budget, String name, Callable<String> load) throws Exception {
        String search = "SELECT id FROM lance.default.items ORDER BY embedding <-> '"
                + Arrays.toString(Column.vectorAt(7, Table.ITEMS_DIMENSION)) + "' LIMIT 10";
        AtomicLong peak = new AtomicLong(resident("be"));
        AtomicLong frontend = new AtomicLong();
        long before = peak.get();
        ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);
        try (Sql bystander = squire.connect()) {
            Future<?> sampling = threads.scheduleWithFixedDelay(
                    () -> {
                        peak.accumulateAndGet(resident("be"), Math::max);
                        frontend.accumulateAndGet(resident("fe"), Math::max);
                    },
                    0,
                    50,
                    TimeUnit.MILLISECONDS);
            Stopwatch time = Stopwatch.createStarted();
            Future<String> outcome = threads.submit(load);
            int searches = 0;
            int failed = 0;
            for (; !outcome.isDone(); searches++) {
                failed += bystander.attempt(search).code() == Answer.OK ? 0 : 1;
                Thread.sleep(50);
            }
            checkState(sampling.cancel(false), "Sampling failed");
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %s | %s | %.1f s | %d MiB | %d MiB | %d MiB | %d | %d |%n",
                    budget.isEmpty() ? "Default" : budget,
                    name,
                    outcome.get(),
                    time.elapsed().toMillis() / 1e3,
                    before >> 20,
                    peak.get() >> 20,
                    frontend.get() >> 20,
                    searches,
                    failed);
        } finally {
            threads.shutdownNow();
        }
    }

    /** With its workers. */
    private long resident(String role) {
        return squire.process()
                .children()
                .filter(node -> node.info().commandLine().orElse("").contains("Main " + role + " "))
                .flatMap(node -> Stream.concat(Stream.of(node), node.children()))
                .mapToLong(node -> ProcessMemory.resident(node.pid()))
                .sum();
    }
}

package io.squire.regression.linear;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.cli.local.LocalCluster;
import io.squire.regression.cluster.Sql;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Clients that read and write a few keys of one table at once, and record what they are told. */
final class Clients implements AutoCloseable {
    private static final int KEYS = 12;
    private static final int CLIENTS = 6;
    private static final int DUPLICATE = 1062;
    private static final List<Call.Kind> MIX = Lists.asList(Call.Kind.READ, Call.Kind.values());
    /** The errors that promise that nothing was written. */
    private static final Set<Integer> REFUSED = Set.of(1105, 3024, 5111);

    private final String table;
    private final List<Integer> ports;
    private final String readSuffix;
    private final List<Queue<Call>> calls =
            Stream.<Queue<Call>>generate(ConcurrentLinkedQueue::new).limit(KEYS).toList();
    private final Multiset<String> endings = ConcurrentHashMultiset.create();
    private final AtomicLong values = new AtomicLong();
    private final ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
    private final List<Future<?>> running = new ArrayList<>();
    private volatile boolean stopped;

    /** @param readSuffix follows the table's name in the reads, which can so be made wrong */
    Clients(String table, List<Integer> ports, String readSuffix) {
        this.table = table;
        this.ports = ports;
        this.readSuffix = readSuffix;
        IntStream.range(0, CLIENTS).forEach(client -> running.add(threads.submit(() -> work(new Random(client)))));
    }

    int acknowledged() {
        return endings.count("written");
    }

    Multiset<String> endings() {
        return endings;
    }

    /** Stops the clients, reads each key once more, and gives the keys whose histories no order explains. */
    List<Integer> finish(Sql sql) throws Exception {
        stopped = true;
        for (Future<?> client : running) {
            client.get();
        }
        for (int key = 0; key < KEYS; key++) {
            calls.get(key).add(read(sql, key));
        }
        return IntStream.range(0, KEYS)
                .filter(key -> !Linearizability.holds(List.copyOf(calls.get(key))))
                .boxed()
                .toList();
    }

    @Override
    public void close() {
        stopped = true;
        threads.shutdownNow();
    }

    private void work(Random random) {
        long[] lastSeen = new long[KEYS];
        while (!stopped) {
            try (Sql sql = Sql.connect(LocalCluster.HOST, ports.get(random.nextInt(ports.size())))) {
                sql.run("SET query_timeout = 3");
                for (int step = 0; step < 50 && !stopped; step++) {
                    int key = random.nextInt(KEYS);
                    Call.Kind kind = MIX.get(random.nextInt(MIX.size()));
                    Call call =
                            kind == Call.Kind.READ ? read(sql, key) : write(sql, kind, key, Math.max(1, lastSeen[key]));
                    calls.get(key).add(call);
                    lastSeen[key] = kind == Call.Kind.READ ? call.expected() : call.value();
                }
            } catch (SQLException e) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
            }
        }
    }

    /** Two rows of a key give a value that nobody wrote. */
    private Call read(Sql sql, int key) throws SQLException {
        long start = System.nanoTime();
        List<String> found = sql.column("v", "SELECT v FROM " + table + readSuffix + " WHERE id = " + key);
        endings.add("read");
        return new Call(
                Call.Kind.READ,
                found.isEmpty() ? Call.ABSENT : found.size() > 1 ? -1 : Long.parseLong(found.get(0)),
                0,
                true,
                start,
                System.nanoTime());
    }

    /** A refused write is left out of the history, so a read of its value cannot be explained. */
    private Call write(Sql sql, Call.Kind kind, int key, long expected) throws SQLException {
        long value = values.incrementAndGet();
        String text = switch (kind) {
            case SWAP -> "UPDATE %s SET v = %d WHERE id = %d AND v = %d".formatted(table, value, key, expected);
            case DELETE -> "DELETE FROM %s WHERE id = %d".formatted(table, key);
            default -> "%s INTO %s VALUES (%d, %d)".formatted(kind, table, key, value);
        };
        long start = System.nanoTime();
        try (Statement statement = sql.connection().createStatement()) {
            boolean hit = statement.executeUpdate(text) > 0;
            endings.add("written");
            return new Call(kind, expected, value, hit, start, System.nanoTime());
        } catch (SQLException e) {
            if (e.getErrorCode() == DUPLICATE) {
                endings.add("duplicate");
                return new Call(kind, expected, value, false, start, System.nanoTime());
            }
            endings.add(REFUSED.contains(e.getErrorCode()) ? "refused" : "unknown");
            if (!REFUSED.contains(e.getErrorCode())) {
                calls.get(key).add(new Call(kind, expected, value, true, start, Call.NEVER));
            }
            throw e;
        }
    }
}

package io.squire.regression.ha;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Collections2;
import com.google.common.collect.TreeMultiset;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Deployment;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Clients that create indexes and read, through all frontends in turn, and the check of what they were told. */
final class Load implements AutoCloseable {
    private static final int ROWS = 100;
    private static final int UNKNOWN = 5104;
    private static final Duration PAUSE = Duration.ofMillis(600);

    private final Deployment cluster;
    private final String table;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> clients = new ArrayList<>();
    private final AtomicInteger names = new AtomicInteger();
    private final Map<String, Answer> answers = new ConcurrentHashMap<>();
    private final AtomicInteger latestSuccess = new AtomicInteger();
    private final AtomicInteger reads = new AtomicInteger();
    private final Queue<String> failedReads = new ConcurrentLinkedQueue<>();
    private volatile boolean stopping;

    Load(Deployment cluster, String table) throws IOException {
        this.cluster = cluster;
        this.table = table;
        Table.numbers().create(cluster.dataset(table), ROWS);
    }

    /** One client for each frontend, so that a frozen one holds up only its own. */
    void startDdl() {
        IntStream.range(0, cluster.frontends().size()).forEach(k -> repeat(() -> createIndex(k)));
    }

    /** Like any client of a cluster, it goes to the next frontend when it loses one. An error is a failed read. */
    void startReads() {
        AtomicInteger turn = new AtomicInteger();
        repeat(() -> {
            try (Sql sql =
                    cluster.connect(turn.incrementAndGet() % cluster.frontends().size())) {
                for (int i = 0; i < 5; i++) {
                    assertThat(sql.column("id", "SELECT id FROM " + table + " WHERE x < 50"))
                            .hasSize(50);
                    assertThat(sql.column("n", "SELECT count(*) AS n FROM " + table + " WHERE x < 50 GROUP BY y"))
                            .hasSize(10)
                            .containsOnly("5");
                    reads.incrementAndGet();
                }
            } catch (SQLException e) {
                if (e.getErrorCode() != 0) {
                    failedReads.add(e.getErrorCode() + " " + e.getMessage());
                }
            }
        });
    }

    /** Waits until a statement that starts after this call succeeds. */
    @CanIgnoreReturnValue
    Duration awaitDdl() {
        Stopwatch time = Stopwatch.createStarted();
        int started = names.get();
        Waiting.forThe("DDL to succeed").until(() -> latestSuccess.get() > started);
        return time.elapsed();
    }

    /** Stops the clients, and holds every answer and every job against the dataset. Gives a summary. */
    String verify() throws Exception {
        stopping = true;
        for (Future<?> client : clients) {
            client.get();
        }
        cluster.awaitWhole();
        try (Sql sql = cluster.connect(0)) {
            String listing = "SHOW LANCE INDEX JOBS WHERE TableName = '" + table + "'";
            List<Row> jobs = Waiting.forThe("jobs to be decided")
                    .until(
                            () -> sql.rows(listing),
                            rows -> rows.stream()
                                    .allMatch(job -> job.get("State").endsWith("COMMITTED")));
            Set<String> present = new HashSet<>(Datasets.indexNames(cluster.dataset(table)));
            assertThat(jobs.stream().map(job -> job.get("IndexName"))).doesNotHaveDuplicates();
            assertThat(jobs.stream()
                            .filter(job -> job.get("State").equals("COMMITTED"))
                            .map(job -> job.get("IndexName")))
                    .containsExactlyInAnyOrderElementsOf(present);
            answers.forEach((name, answer) -> {
                if (answer.code() != UNKNOWN && answer.code() != Answer.CONNECTION_LOST) {
                    assertThat(answer.code()).as(answer.message()).isIn(Answer.OK, 5105, 5106, 5108);
                    assertThat(present.contains(name))
                            .as("%s after %s", name, answer)
                            .isEqualTo(answer.code() == Answer.OK || answer.code() == 5105);
                }
            });
        }
        assertThat(failedReads).isEmpty();
        assertThat(Damage.in(cluster.dataset(table))).isEmpty();
        return reads + " reads; DDL answers by number: "
                + TreeMultiset.create(Collections2.transform(answers.values(), Answer::code));
    }

    int reads() {
        return reads.get();
    }

    @Override
    public void close() {
        stopping = true;
        threads.shutdown();
    }

    private void createIndex(int frontend) {
        try (Sql sql = cluster.connect(frontend)) {
            int number = names.incrementAndGet();
            Answer answer = sql.attempt("CREATE INDEX i" + number + " ON " + table + " (x) USING BTREE");
            answers.put("i" + number, answer);
            if (answer.code() == Answer.OK) {
                latestSuccess.accumulateAndGet(number, Math::max);
            }
        } catch (SQLException down) {
            // Nothing was sent.
        }
    }

    private void repeat(Runnable step) {
        clients.add(threads.submit(() -> {
            while (!stopping) {
                step.run();
                Uninterruptibles.sleepUninterruptibly(PAUSE);
            }
        }));
    }
}

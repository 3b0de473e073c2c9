package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A build that is lost before its commit is a proven failure, and leaves nothing behind. */
class LostBuildTest extends SharedClusterTest {
    @Override
    boolean killsNodes() {
        return true;
    }

    @Test
    void aFrozenBackendIsNoticedByItsHeartbeat() throws Exception {
        Table.numbers().create(dataset, 1000);
        ProcessHandle backend = cluster.backends().get(0).process();

        try (Hold hold = cluster.hold("worker.stage.built")) {
            CompletableFuture<Answer> answer = cluster.submit(btree("CREATE"));
            hold.awaitReached();
            Signals.freeze(backend);

            // The statement's own budget is an hour.
            Waiting.forThe("answer").until(answer::isDone);
            assertRejected(answer.get());
            assertThat(answer.get().message()).contains("heartbeat");
            assertThat(sql.column("Alive", "SHOW BACKENDS")).containsExactly("false");
        } finally {
            Signals.thaw(backend);
        }

        jobs.await("DiscardState", "DONE");
        assertThat(Datasets.version(dataset)).isEqualTo(1);
        assertThat(Datasets.indexDirectories(dataset)).isEmpty();
    }

    @Test
    void noWorkerOutlivesAKilledBackendAndItsBuildResumes() throws Exception {
        Table.numbers().create(dataset, 1000);
        ProcessHandle backend = cluster.backends().get(0).process();
        String started = sql.row("SHOW BACKENDS").get("LastStartTime");
        CompletableFuture<Answer> answer;

        try (Hold hold = cluster.hold("worker.stage.built")) {
            answer = cluster.submit(btree("CREATE"));
            ProcessHandle held = hold.awaitReached();
            List<ProcessHandle> workers = backend.descendants().toList();
            assertThat(workers).contains(held);

            Signals.kill(backend);

            workers.forEach(Signals::awaitEnd);
        }
        assertThat(answer.get().code()).isZero();
        assertThat(sql.row("SHOW BACKENDS").get("LastStartTime")).isGreaterThan(started);
        assertThat(Datasets.indexNames(dataset)).hasSize(1);
        jobs.await("DiscardState", "DONE");
        assertThat(Datasets.indexDirectories(dataset))
                .as("the lost attempt's files are gone")
                .hasSize(1);
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void deadAttemptsAreListedAndRemovedAndNothingElseIs() throws Exception {
        OutsideWriter outside = Table.numbers().with(Column.vector("v", 8)).create(dataset, 2000);
        outside.createIndex("retained", "x");
        outside.dropIndex("retained");
        outside.stageIndex("unfinished", "y");
        Set<String> others = Datasets.indexDirectories(dataset);
        assertThat(others).hasSize(2);

        for (int attempt = 0; attempt < 10; attempt++) {
            String ours;
            try (Hold hold = cluster.hold("worker.stage.built")) {
                CompletableFuture<Answer> answer = cluster.submit(
                        "CREATE INDEX i ON " + table + " (v) USING ANN PROPERTIES ('index_type'='IVF_PQ')");
                ProcessHandle worker = hold.awaitReached();
                ours = Iterables.getOnlyElement(Sets.difference(Datasets.indexDirectories(dataset), others));
                Signals.kill(worker);
                assertRejected(answer.get());
            }

            assertThat(jobs.await("DiscardState", "DONE").get("StagedSegments"))
                    .containsPattern(ours + "\\D+[1-9]\\d*");
            assertThat(Datasets.indexDirectories(dataset)).isEqualTo(others);
        }
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void aLongBuildShowsItsProgressAfterADisconnectAndCanBeCancelled() throws Exception {
        Table.of(Column.bigint("id", row -> row), Column.vector("v", 64)).create(dataset, 200_000);
        ProcessHandle worker;
        // The last hold keeps a fast machine from finishing before the cancel.
        try (Hold end = cluster.hold("worker.stage.built")) {
            try (Hold begin = cluster.hold("worker.stage.begin")) {
                Sql client = cluster.connect();
                CompletableFuture<Answer> answer = CompletableFuture.supplyAsync(
                        () -> client.attempt(
                                "CREATE INDEX i ON " + table
                                        + " (v) USING ANN PROPERTIES ('index_type'='IVF_PQ', 'num_partitions'='256', 'num_sub_vectors'='8')"));
                worker = begin.awaitReached();
                client.abort();
                assertThat(answer.get().code()).isEqualTo(Answer.CONNECTION_LOST);
            }
            Row first = jobs.await("begun", job -> percent(job) > 0);
            Row later = jobs.await("advanced", job -> percent(job) > percent(first) || end.isReached());
            assertThat(later.get("State")).isEqualTo("RUNNING");
            assertThat(later.get("Phase")).isNotBlank();

            sql.run("CANCEL LANCE INDEX JOB " + later.get("JobId"));

            assertRejected(sql.attempt("WAIT LANCE INDEX JOB " + later.get("JobId")));
            Signals.awaitEnd(worker);
        }
        assertThat(jobs.await("DiscardState", "DONE").get("State")).isEqualTo("NOT_COMMITTED");
        assertThat(Datasets.version(dataset)).isEqualTo(1);
        assertThat(Datasets.indexDirectories(dataset)).isEmpty();
    }

    private static int percent(Row job) {
        String progress = job.get("Progress");
        return progress.isEmpty() ? 0 : Integer.parseInt(progress.replace("%", ""));
    }
}

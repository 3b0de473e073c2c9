package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.cli.local.LocalOptions;
import io.squire.fe.config.FeConfig;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Jobs;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Scans;
import io.squire.regression.data.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnknownOutcomeTest extends SharedClusterTest {
    private static final int INDETERMINATE = 5104;
    private static final int BUSY = 5106;

    private OutsideWriter outside;

    @BeforeEach
    void createTable() throws Exception {
        outside = Table.numbers().create(dataset, 1000);
    }

    @AfterEach
    void restoreSettings() throws Exception {
        configure("lance_index_auto_settle", "true");
        configure("lance_index_settle_wait_second", FeConfig.SETTLE_WAIT.defaultText());
        Optional<Row> unknown = jobs.latest().filter(job -> job.get("State").equals("UNKNOWN"));
        if (unknown.isPresent()) {
            release(unknown.get(), "the test is over");
        }
    }

    @Test
    void aCommitWhoseReplyIsLostIsFoundInHistory() throws Exception {
        configure("lance_index_settle_wait_second", "120");

        Answer answer = killWorkerAt("worker.commit.written", btree("CREATE"), writer -> writer.append(1000, 1100));

        assertSucceeded(answer);
        assertThat(jobs.await("State", "COMMITTED").number("CommittedVersion")).isEqualTo(2);
        assertThat(Datasets.version(dataset)).isEqualTo(3);
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void aGapInHistoryLeavesTheJobUnknownAndItsFilesInPlace() throws Exception {
        configure("lance_index_settle_wait_second", "1");

        Answer answer = killWorkerAt("worker.commit.written", btree("CREATE"), writer -> {
            writer.append(1000, 1100);
            writer.cleanUp();
        });
        Row job = jobs.await("a reason", row -> row.get("Message").contains("cleaned up"));

        assertThat(answer.code()).as(answer.message()).isEqualTo(INDETERMINATE);
        assertThat(job.get("State")).isEqualTo("UNKNOWN");
        assertThat(sql.attempt(btree("CREATE OR REPLACE")).code()).isEqualTo(BUSY);
        assertThat(Scans.filterUsesIndex(dataset, "x = 5")).isTrue();
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void anUnresolvedJobPinsItsCatalog() throws Exception {
        configure("lance_index_auto_settle", "false");
        sql.run("CREATE CATALOG pinned PROPERTIES ('type'='lance', 'warehouse'='" + cluster.warehouse() + "')");
        String move = "ALTER CATALOG pinned SET PROPERTIES ('warehouse'='"
                + cluster.warehouse().getParent() + "')";
        killWorkerAt(
                "worker.commit.write",
                "CREATE INDEX i ON pinned.`default`." + table + " (x) USING BTREE",
                writer -> {});
        Row job = jobs.await("State", "UNKNOWN");

        for (String blocked : List.of("DROP CATALOG pinned", move)) {
            assertThat(sql.attempt(blocked).message())
                    .containsIgnoringCase("job")
                    .contains(job.get("JobId"));
        }
        sql.run("ALTER CATALOG pinned SET PROPERTIES ('lance.table_access_cache_ttl_seconds'='5')");
        assertThat(sql.attempt(btree("CREATE")).code())
                .as("the same dataset through another catalog")
                .isEqualTo(BUSY);

        configure("lance_index_auto_settle", "true");
        jobs.await("State", "NOT_COMMITTED");
        jobs.await("DiscardState", "DONE");
        sql.run(move);
        sql.run("DROP CATALOG pinned");
    }

    @Test
    void withSettlingOffTheFenceOutlastsRestartsUntilAnAuditedRelease(@TempDir Path root) throws Exception {
        Consumer<LocalOptions> settings = options -> options.fe("lance_index_auto_settle", "false");
        try (Cluster own = Cluster.start(root, settings)) {
            Table.numbers().create(own.dataset(table), 100);
            try (Hold hold = own.hold("worker.commit.write")) {
                CompletableFuture<Answer> answer = own.submit(btree("CREATE"));
                Signals.kill(hold.awaitReached());
                assertThat(answer.get().code()).isEqualTo(INDETERMINATE);
            }

            Signals.kill(own.frontend().process());
        }
        try (Cluster own = Cluster.start(root, settings)) {
            Jobs ownJobs = new Jobs(own, table);

            Row job = ownJobs.latest().orElseThrow();
            assertThat(job.get("State")).isEqualTo("UNKNOWN");
            try (Sql client = own.connect()) {
                Answer fenced = client.attempt(btree("CREATE"));
                assertThat(fenced.code()).isEqualTo(BUSY);
                assertThat(fenced.message()).containsIgnoringCase("job " + job.get("JobId"));

                client.run(releaseOf(job, "checked by hand"));

                assertThat(client.column("Message", "SHOW WARNINGS"))
                        .singleElement()
                        .asString()
                        .contains("commit");
                assertThat(ownJobs.latest().orElseThrow().cells())
                        .containsEntry("State", "UNKNOWN")
                        .containsEntry("ForceReleased", "YES")
                        .containsEntry("ForceNote", "checked by hand");
                client.run(btree("CREATE"));
            }
            assertThat(Files.readAllLines(own.auditLog()))
                    .anyMatch(line -> line.contains("checked by hand") && line.contains("root"));
            assertThat(Damage.in(own.dataset(table))).isEmpty();
        }
    }

    private Answer killWorkerAt(String step, String statement, OutsideWritersTest.Change meanwhile) throws Exception {
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold(step)) {
            answer = cluster.submit(statement);
            ProcessHandle worker = hold.awaitReached();
            meanwhile.apply(outside);
            Signals.kill(worker);
        }
        return answer.get();
    }

    private void configure(String key, String value) throws SQLException {
        sql.run("ADMIN SET FRONTEND CONFIG ('" + key + "'='" + value + "')");
    }

    private void release(Row job, String note) throws SQLException {
        sql.run(releaseOf(job, note));
    }

    private static String releaseOf(Row job, String note) {
        return "RESOLVE LANCE INDEX JOB " + job.get("JobId") + " AS FORCE_RELEASE COMMENT '" + note + "'";
    }
}

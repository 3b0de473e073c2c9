package io.squire.regression.mutation;

import static io.squire.regression.mutation.StubRig.DESCRIBE;
import static io.squire.regression.mutation.StubRig.MUTATE;
import static io.squire.regression.mutation.StubRig.REFRESH;
import static io.squire.regression.mutation.StubRig.STAGE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.JobState;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.stub.Behaviour;
import io.squire.regression.stub.Hang;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;

/** The name guard, the pool, the quotas, and what a job finds when its turn comes. */
class GuardTest {
    @RegisterExtension
    static final StubRig rig = new StubRig();

    @Test
    void ofEightStatementsOnOneNameOneIsDispatchedAndSevenAreBusy() throws SQLException {
        Hang winner = rig.hang(MUTATE, Behaviour.FORWARD);
        List<Sql> clients = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            clients.add(rig.connect());
        }

        List<CompletableFuture<Answer>> answers = IntStream.range(0, 8)
                .mapToObj(i -> rig.submit(
                        clients.get(i),
                        "CREATE OR REPLACE INDEX " + (i % 2 == 0 ? "same" : "SAME") + " ON t (y) USING BTREE"))
                .toList();
        winner.awaitCalls(1);
        Waiting.forThe("seven refusals")
                .until(() -> answers.stream().filter(CompletableFuture::isDone).count() == 7);
        winner.close();

        assertThat(answers.stream().map(answer -> answer.join().code()).sorted())
                .containsExactly(Answer.OK, 5106, 5106, 5106, 5106, 5106, 5106, 5106);
        assertThat(List.of(rig.stub().calls(STAGE), rig.stub().calls(MUTATE))).containsExactly(1, 1);
    }

    @Test
    void aNameInFlightIsBusyThroughAnotherCatalogAndForANoOp() throws Exception {
        rig.hang(STAGE, Behaviour.FORWARD);
        long job = async("CREATE INDEX i ON t (y) USING BTREE");
        Path alias = Files.createSymbolicLink(rig.warehouse().resolveSibling("alias"), rig.warehouse());
        rig.connect().run("CREATE CATALOG twin PROPERTIES ('type'='lance', 'warehouse'='file://" + alias + "/')");

        Answer twin = rig.attempt("CREATE INDEX I ON twin.`default`.t (x) USING BITMAP");

        assertThat(twin.code()).isEqualTo(5106);
        assertThat(twin.message()).contains("job " + job);
        assertThat(rig.attempt("DROP INDEX IF EXISTS i ON t").code()).isEqualTo(5106);
    }

    @Test
    void thePoolRunsTwoQueuesSixteenAndRefusesTheNext() throws SQLException {
        rig.set("lance_index_job_max_unresolved_per_table", "100");
        Hang builds = rig.hang(STAGE, Behaviour.FORWARD);
        for (int i = 0; i < 18; i++) {
            async("CREATE INDEX i" + i + " ON t (y) USING BTREE");
        }
        builds.awaitCalls(2);

        Answer refused = rig.attempt("CREATE INDEX one_more ON t (y) USING BTREE");

        assertThat(refused.code()).isEqualTo(5106);
        assertThat(refused.message())
                .contains("pool is full", "again after WAIT LANCE INDEX JOB", FeConfig.MAX_QUEUED.name());
        assertThat(rig.stub().calls(STAGE)).isEqualTo(2);
        builds.close();
        Waiting.forThe("queue to drain").until(() -> rig.jobs().unfinished().isEmpty());
        assertThat(rig.indexes()).hasSize(19);
    }

    @ParameterizedTest
    @ValueSource(strings = {"per_table", "per_catalog", "global"})
    void aFullQuotaNamesItsSettingAndAJob(String quota) throws SQLException {
        rig.set("lance_index_job_max_unresolved_" + quota, "1");
        rig.hang(STAGE, Behaviour.FORWARD);
        long job = async("CREATE INDEX i ON t (y) USING BTREE");

        Answer refused = rig.attempt("DROP INDEX old ON t");

        assertThat(refused.code()).isEqualTo(5106);
        assertThat(refused.message()).contains("job " + job, "lance_index_job_max_unresolved_" + quota);
    }

    @Test
    void afterMixedFaultsEveryNameIsFree() throws SQLException {
        List<Behaviour> faults = List.of(Behaviour.DROPS_CONNECTION, Behaviour.ANSWERS_IN_PART, Behaviour.LACKS_METHOD);
        Random random = new Random(7);
        for (String method : List.of(
                DESCRIBE,
                STAGE,
                MUTATE,
                REFRESH,
                "lance_index_settle",
                "lance_index_terminate",
                "lance_index_discard")) {
            rig.stub()
                    .on(
                            method,
                            exchange -> (random.nextInt(4) == 0
                                            ? faults.get(random.nextInt(faults.size()))
                                            : Behaviour.FORWARD)
                                    .answer(exchange));
        }
        List<Integer> codes = new ArrayList<>();
        List<Sql> clients = List.of(rig.connect(), rig.connect(), rig.connect(), rig.connect());
        for (int round = 0; round < 15; round++) {
            List<CompletableFuture<Answer>> answers = IntStream.range(0, 4)
                    .mapToObj(i -> rig.submit(
                            clients.get(i),
                            i == 3
                                    ? "DROP INDEX IF EXISTS n0 ON t"
                                    : "CREATE OR REPLACE INDEX n" + i + " ON t (y) USING BTREE"))
                    .toList();
            answers.forEach(answer -> codes.add(answer.join().code()));
        }
        rig.stub().reset();

        assertThat(codes).contains(Answer.OK, 5108).isSubsetOf(Answer.OK, 5104, 5105, 5106, 5107, 5108);
        Waiting.forThe("jobs to finish").until(() -> rig.jobs().unfinished().isEmpty());
        assertThat(rig.jobs().claims().holders()).isEmpty();
        for (int i = 0; i < 3; i++) {
            assertThat(rig.attempt("CREATE OR REPLACE INDEX n" + i + " ON t (y) USING BTREE")
                            .code())
                    .isEqualTo(Answer.OK);
        }
    }

    @ParameterizedTest
    @CsvSource({"DROP INDEX IF EXISTS old ON t, 0", "DROP INDEX old ON t, 5100"})
    void preflightDecidesAgainOnFreshMetadata(String statement, int expected) throws SQLException {
        rig.stub().on(DESCRIBE, exchange -> {
            if (rig.stub().calls(DESCRIBE) == 2) {
                try (Dataset dataset =
                        Dataset.open().uri(rig.dataset().toString()).build()) {
                    dataset.dropIndex("old");
                }
            }
            return exchange.forward();
        });

        assertThat(rig.attempt(statement).code()).isEqualTo(expected);
        assertThat(rig.lastJob().state()).isEqualTo(JobState.NOT_COMMITTED);
        assertThat(rig.stub().calls(MUTATE)).isZero();
    }

    @Test
    void aCatalogMovedDuringAdmissionGetsNoMutation() throws SQLException {
        Hang read = rig.hang(DESCRIBE, Behaviour.FORWARD);
        CompletableFuture<Answer> drop = rig.submit(rig.connect(), "DROP INDEX old ON t");
        read.awaitCalls(1);
        rig.connect()
                .run("ALTER CATALOG " + rig.lastJob().plan().table().catalog()
                        + " SET PROPERTIES ('warehouse'='/elsewhere')");
        read.close();

        assertThat(drop.join().code()).isEqualTo(5108);
        assertThat(rig.stub().calls(MUTATE)).isZero();
    }

    @Test
    void aSlotThatMayBeLiveIsNotReused() throws SQLException {
        rig.set("lance_index_job_max_inflight_per_backend", "1");
        rig.stub().on(STAGE, Behaviour.DROPS_CONNECTION);
        Hang proof = rig.hang("lance_index_terminate", Behaviour.FORWARD);
        assertThat(rig.attempt("CREATE INDEX i ON t (y) USING BTREE").code()).isEqualTo(5108);
        assertThat(rig.connect()
                        .row("SHOW LANCE INDEX JOB " + rig.lastJob().id())
                        .get("PossibleLive"))
                .isEqualTo("YES");

        Sql impatient = rig.connect();
        impatient.run("SET query_timeout = 1");
        assertThat(impatient.attempt("DROP INDEX old ON t").code()).isEqualTo(5108);
        assertThat(rig.stub().calls(MUTATE)).isZero();

        proof.close();
        assertThat(rig.attempt("DROP INDEX old ON t").code()).isEqualTo(Answer.OK);
    }

    @Test
    void cancellingWorksUntilTheCommitIsSent() throws SQLException {
        Hang build = rig.hang(STAGE, Behaviour.FORWARD);
        long early = async("CREATE INDEX i ON t (y) USING BTREE");
        build.awaitCalls(1);
        assertThat(rig.attempt("CANCEL LANCE INDEX JOB " + early).code()).isEqualTo(Answer.OK);
        assertThat(rig.attempt("WAIT LANCE INDEX JOB " + early).code()).isEqualTo(5108);

        Hang commit = rig.hang(MUTATE, Behaviour.FORWARD);
        long late = async("DROP INDEX old ON t");
        commit.awaitCalls(1);
        assertThat(rig.attempt("CANCEL LANCE INDEX JOB " + late).code()).isEqualTo(5110);
        commit.close();
        assertThat(rig.attempt("WAIT LANCE INDEX JOB " + late).code()).isEqualTo(Answer.OK);
        assertThat(rig.indexes()).isEmpty();
    }

    @Test
    void theAuditLogHasEachStatementItsOutcomeAndItsReply() throws Exception {
        int before = Files.readAllLines(rig.auditLog()).size();
        rig.attempt("DROP INDEX `line\nbreak` ON t");
        rig.connect().run("DROP INDEX old ON t");

        List<String> events = new ArrayList<>();
        for (String line :
                Files.readAllLines(rig.auditLog()).stream().skip(before).toList()) {
            JsonNode event = new ObjectMapper().readTree(line);
            events.add(event.path("event").asText() + " " + event.path("user").asText() + " "
                    + event.path("error").asText() + event.path("state").asText());
        }
        assertThat(events)
                .containsExactlyInAnyOrder(
                        "statement root ",
                        "reply root 5100",
                        "statement root ",
                        "outcome root COMMITTED",
                        "reply root 0");
    }

    private static long async(String statement) throws SQLException {
        Sql sql = rig.connect();
        sql.run("SET lance_index_async = true");
        return sql.row(statement).number("JobId");
    }
}

package io.squire.regression.mutation;

import static io.squire.regression.mutation.StubRig.MUTATE;
import static io.squire.regression.mutation.StubRig.REFRESH;
import static io.squire.regression.mutation.StubRig.STAGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import com.google.common.base.Utf8;
import io.squire.common.Statuses;
import io.squire.fe.state.CacheState;
import io.squire.fe.state.JobState;
import io.squire.fe.state.ResultCode;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.stub.Behaviour;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import java.sql.SQLException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.thrift.TApplicationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What the client is told for each thing that a backend can do with a commit, and with the refresh after it. */
class ClassificationTest {
    private static final String CREATE = "CREATE INDEX i ON t (y) USING BTREE";
    private static final Behaviour FAILS = Behaviour.answers(Statuses.error(TStatusCode.INTERNAL_ERROR, "no"));

    @RegisterExtension
    static final StubRig rig = new StubRig();

    static Stream<Arguments> answers() {
        Stream<Arguments> refusals = Stream.of(TStatusCode.values())
                .filter(code -> code != TStatusCode.OK)
                .map(code -> argumentSet(
                        "status " + code,
                        Behaviour.answers(new TLanceIndexMutationResult(new TStatus(code))
                                .setLance_error_code(0)
                                .setMessage("committed")),
                        5108));
        Stream<Arguments> otherCodes = IntStream.of(1, 2, 3, 4, 5, 6, 7, 9, -1, 77)
                .mapToObj(code ->
                        argumentSet("OK with code " + code, ok(code, "commit conflict: nothing was committed"), 5104));
        Behaviour crashes = exchange -> {
            throw new TApplicationException(TApplicationException.INTERNAL_ERROR, "Invalid method name");
        };
        return Stream.of(
                        refusals,
                        otherCodes,
                        Stream.<Arguments>of(
                                argumentSet("OK with code 0", Behaviour.FORWARD, Answer.OK),
                                argumentSet("OK with code 8", ok(8, "committed"), 5108),
                                argumentSet("unknown method", Behaviour.LACKS_METHOD, 5108),
                                argumentSet("Doris's stub", Behaviour.MUTATE_NOT_IMPLEMENTED, 5108),
                                argumentSet(
                                        "OK without a code",
                                        Behaviour.answers(new TLanceIndexMutationResult(Statuses.ok())),
                                        5104),
                                argumentSet("no result", (Behaviour) exchange -> null, 5104),
                                argumentSet("handler failure", crashes, 5104),
                                argumentSet("dropped connection", Behaviour.DROPS_CONNECTION, 5104),
                                argumentSet("half an answer", Behaviour.ANSWERS_IN_PART, 5104)))
                .flatMap(rows -> rows);
    }

    @ParameterizedTest
    @MethodSource("answers")
    void typedFieldsDecideAndTheCommitIsSentOnce(Behaviour backend, int expected) throws SQLException {
        rig.set("lance_index_auto_settle", "false");
        rig.stub().on(MUTATE, backend);

        Answer answer = rig.attempt(CREATE);

        assertThat(answer.code()).as(answer.message()).isEqualTo(expected);
        assertThat(rig.stub().calls(MUTATE)).isOne();
        assertThat(rig.jobs().claims().holders()).hasSize(expected == 5104 ? 1 : 0);
        if (expected == 5104) {
            assertThat(answer.message())
                    .contains(
                            "Do not retry blindly",
                            "SHOW LANCE INDEX JOB " + rig.lastJob().id());
        }
    }

    @Test
    void aLostAnswerToALandedCommitSettlesAsSuccess() throws SQLException {
        rig.set("lance_index_settle_wait_second", "120");
        rig.stub().on(MUTATE, Behaviour.ANSWERS_IN_PART);

        assertThat(rig.attempt(CREATE).code()).isEqualTo(Answer.OK);
        assertThat(rig.lastJob().result().code()).isEqualTo(ResultCode.FOUND_IN_HISTORY);
        assertThat(rig.indexes()).containsExactly("i", "old");
        assertThat(rig.stub().calls(MUTATE)).isOne();
    }

    @Test
    void aLostRequestSettlesAsNotCommitted() throws SQLException {
        rig.set("lance_index_settle_wait_second", "120");
        rig.stub().on(MUTATE, Behaviour.DROPS_CONNECTION);

        assertThat(rig.attempt(CREATE).code()).isEqualTo(5108);
        assertThat(rig.lastJob().result().code()).isEqualTo(ResultCode.SEALED);
        assertThat(rig.indexes()).containsExactly("old");
        assertThat(rig.stub().calls(MUTATE)).isOne();
    }

    @Test
    void aBackendWithoutStagingGetsTheSingleCall() throws SQLException {
        rig.stub().on(STAGE, Behaviour.LACKS_METHOD);

        assertThat(rig.attempt(CREATE).code()).isEqualTo(Answer.OK);
        assertThat(rig.indexes()).containsExactly("i", "old");
        assertThat(rig.stub().calls(MUTATE)).isOne();
    }

    @Test
    void anythingLostWhileStagingIsProvenNotCommitted() throws SQLException {
        rig.stub().on(STAGE, Behaviour.ANSWERS_IN_PART);

        assertThat(rig.attempt(CREATE).code()).isEqualTo(5108);
        assertThat(rig.stub().calls(MUTATE)).isZero();
    }

    @Test
    void failingToBorrowAConnectionIsProvenNotCommitted() throws SQLException {
        rig.stub().on(STAGE, exchange -> {
            rig.stub().on("ping", Behaviour.DROPS_CONNECTION);
            return exchange.forward();
        });

        Answer answer = rig.attempt(CREATE);

        assertThat(answer.code()).isEqualTo(5108);
        assertThat(answer.message()).contains("cannot be reached");
        assertThat(rig.stub().calls(MUTATE)).isZero();
    }

    @Test
    void connectionsBrokenWhileIdleCauseNoUnknownOutcome() throws Exception {
        rig.set("lance_index_auto_settle", "false");
        rig.stub().disconnect();

        assertThat(rig.attempt("DROP INDEX old ON t").code()).isEqualTo(Answer.OK);
        assertThat(rig.stub().calls(MUTATE)).isOne();
    }

    @Test
    void aBackendsMessageIsCutAndCleaned() throws SQLException {
        rig.stub().on(MUTATE, ok(8, "a\n\u001b" + "é".repeat(2000)));

        String message = rig.attempt(CREATE).message();

        assertThat(message).contains("a  é").doesNotContain("\n", "\u001b");
        assertThat(Utf8.encodedLength(message)).isBetween(1023, 1024);
    }

    @Test
    void aFailedRefreshAfterACommitIs5105AndIsRetried() throws SQLException {
        rig.stub().on(REFRESH, FAILS);

        assertThat(rig.attempt(CREATE).code()).isEqualTo(5105);
        assertThat(rig.lastJob().state()).isEqualTo(JobState.COMMITTED);
        assertThat(rig.indexes()).contains("i");

        rig.stub().on(REFRESH, Behaviour.FORWARD);
        Waiting.forThe("refresh").until(() -> rig.lastJob().caches() == CacheState.DONE);
        assertThat(rig.stub().calls(MUTATE)).isOne();
    }

    @Test
    void aFailedRefreshAfterANoOpIs5107() throws SQLException {
        rig.stub().on(REFRESH, FAILS);

        assertThat(rig.attempt("DROP INDEX IF EXISTS ghost ON t").code()).isEqualTo(5107);
        assertThat(rig.attempt("CREATE INDEX IF NOT EXISTS old ON t (x) USING BTREE")
                        .code())
                .isEqualTo(5107);
        assertThat(rig.stub().calls(MUTATE)).isZero();
    }

    @Test
    void aFailedRefreshAfterAConflictIsARemarkOn5108() throws SQLException {
        rig.stub().on(REFRESH, FAILS);
        rig.stub().on(MUTATE, ok(8, "conflict"));

        Answer answer = rig.attempt(CREATE);

        assertThat(answer.code()).isEqualTo(5108);
        assertThat(answer.message()).contains("refresh of caches is incomplete");
        assertThat(rig.stub().calls(MUTATE)).isOne();
    }

    private static Behaviour ok(int code, String message) {
        return Behaviour.answers(new TLanceIndexMutationResult(Statuses.ok())
                .setLance_error_code(code)
                .setMessage(message));
    }
}

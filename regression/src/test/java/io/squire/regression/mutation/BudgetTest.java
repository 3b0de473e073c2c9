package io.squire.regression.mutation;

import static io.squire.regression.mutation.StubRig.DESCRIBE;
import static io.squire.regression.mutation.StubRig.MUTATE;
import static io.squire.regression.mutation.StubRig.REFRESH;
import static io.squire.regression.mutation.StubRig.STAGE;
import static org.assertj.core.api.Assertions.assertThat;

import io.squire.fe.state.JobState;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.stub.Behaviour;
import io.squire.regression.stub.Hang;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A statement that runs out of time or is killed, in each phase, gets the designed code and never sends late. */
class BudgetTest {
    private static final String DROP = "DROP INDEX old ON t";

    @RegisterExtension
    static final StubRig rig = new StubRig();

    enum Ending {
        EXPIRY,
        KILL
    }

    @ParameterizedTest
    @EnumSource
    void duringTheColdRead(Ending ending) throws SQLException {
        Hang read = rig.hang(DESCRIBE, Behaviour.FORWARD);

        assertThat(end(DROP, ending, () -> read.awaitCalls(1)).code()).isEqualTo(5108);
        assertNothingIsSentAfter(read);
    }

    @ParameterizedTest
    @EnumSource
    void inTheQueue(Ending ending) throws SQLException {
        Hang builds = rig.hang(STAGE, Behaviour.DROPS_CONNECTION);
        Sql others = rig.connect();
        others.run("SET lance_index_async = true");
        others.run("CREATE INDEX a ON t (y) USING BTREE");
        others.run("CREATE INDEX b ON t (y) USING BTREE");
        builds.awaitCalls(2);
        int reads = rig.stub().calls(DESCRIBE);

        assertThat(end(
                                DROP,
                                ending,
                                () -> Waiting.forThe("third job")
                                        .until(() -> rig.jobs().unfinished().size() == 3
                                                || rig.lastJob()
                                                        .plan()
                                                        .claim()
                                                        .index()
                                                        .equals(Optional.of("old"))))
                        .code())
                .isEqualTo(5108);

        builds.close();
        awaitQuiet();
        assertThat(rig.stub().calls(DESCRIBE))
                .as("admission read once, and the queued job never")
                .isEqualTo(reads + 1);
        assertNothingIsSentAfter(builds);
    }

    @ParameterizedTest
    @EnumSource
    void duringPreflight(Ending ending) throws SQLException {
        Hang read = rig.hang(DESCRIBE, Behaviour.FORWARD);
        rig.stub()
                .on(DESCRIBE, exchange -> rig.stub().calls(DESCRIBE) == 1 ? exchange.forward() : read.answer(exchange));

        assertThat(end(DROP, ending, () -> read.awaitCalls(1)).code()).isEqualTo(5108);
        assertNothingIsSentAfter(read);
    }

    @ParameterizedTest
    @EnumSource
    void duringTheBuild(Ending ending) throws SQLException {
        Hang build = rig.hang(STAGE, Behaviour.FORWARD);

        assertThat(end("CREATE INDEX i ON t (y) USING BTREE", ending, () -> build.awaitCalls(1))
                        .code())
                .isEqualTo(5108);
        assertNothingIsSentAfter(build);
    }

    @ParameterizedTest
    @EnumSource
    void whileBorrowingTheConnection(Ending ending) throws SQLException {
        Hang validation = rig.hang("ping", Behaviour.FORWARD);
        rig.stub()
                .on(
                        "ping",
                        exchange -> rig.stub().calls(DESCRIBE) == 2 ? validation.answer(exchange) : exchange.forward());

        assertThat(end(DROP, ending, () -> validation.awaitCalls(1)).code()).isEqualTo(5108);
        assertThat(rig.lastJob().commit())
                .as("the job had got as far as its commit")
                .isPresent();
        assertNothingIsSentAfter(validation);
    }

    @ParameterizedTest
    @EnumSource
    void whileWaitingForTheCommit(Ending ending) throws SQLException {
        Hang commit = rig.hang(MUTATE, Behaviour.FORWARD);

        assertThat(end(DROP, ending, () -> commit.awaitCalls(1)).code()).isEqualTo(5104);

        commit.close();
        awaitQuiet();
        assertThat(rig.stub().calls(MUTATE)).isOne();
        assertThat(rig.lastJob().state())
                .isEqualTo(ending == Ending.KILL ? JobState.COMMITTED : JobState.NOT_COMMITTED);
        assertThat(rig.indexes().isEmpty()).isEqualTo(ending == Ending.KILL);
    }

    @ParameterizedTest
    @EnumSource
    void duringTheRefresh(Ending ending) throws SQLException {
        Hang refresh = rig.hang(REFRESH, Behaviour.FORWARD);

        assertThat(end(DROP, ending, () -> refresh.awaitCalls(1)).code()).isEqualTo(5105);
        assertThat(end("DROP INDEX IF EXISTS old ON t", ending, () -> refresh.awaitCalls(2))
                        .code())
                .isEqualTo(5107);
        assertThat(rig.stub().calls(MUTATE)).isOne();
    }

    @Test
    void aShorterInnerTimeoutIsStill5108() throws SQLException {
        rig.set("lance_metadata_timeout_second", "1");
        Hang read = rig.hang("lance_list", Behaviour.FORWARD);

        assertThat(rig.attempt(DROP).code()).isEqualTo(5108);
        rig.set("lance_metadata_timeout_second", "60");
        assertNothingIsSentAfter(read);
    }

    @Test
    void theCapBoundsALongerQueryTimeout() throws SQLException {
        rig.set("lance_index_mutation_budget_cap_seconds", "1");
        Hang build = rig.hang(STAGE, Behaviour.FORWARD);

        assertThat(rig.attempt("CREATE INDEX i ON t (y) USING BTREE").code()).isEqualTo(5108);
        assertNothingIsSentAfter(build);
    }

    private static Answer end(String statement, Ending ending, Runnable awaitPhase) throws SQLException {
        Sql sql = rig.connect();
        long connection = sql.row("SELECT CONNECTION_ID() AS id").number("id");
        if (ending == Ending.EXPIRY) {
            sql.run("SET query_timeout = 3");
        }
        CompletableFuture<Answer> answer = rig.submit(sql, statement);
        awaitPhase.run();
        if (ending == Ending.KILL) {
            rig.connect().run("KILL QUERY " + connection);
        }
        return answer.join();
    }

    private static void assertNothingIsSentAfter(Hang held) throws SQLException {
        assertThat(rig.jobs().claims().holders()).isEmpty();
        held.close();
        awaitQuiet();
        assertThat(rig.indexes()).containsExactly("old");
        assertThat(rig.stub().calls(MUTATE)).isZero();
    }

    private static void awaitQuiet() {
        Waiting.forThe("jobs to finish").until(() -> rig.jobs().unfinished().isEmpty());
    }
}

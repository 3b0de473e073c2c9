package io.squire.be.commit;

import static io.squire.be.testing.Client.assertCode;
import static io.squire.be.testing.Client.inBackground;
import static io.squire.thrift.TLanceIndexMutationType.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Hold;
import io.squire.be.testing.Outside;
import io.squire.be.testing.Tables;
import io.squire.common.DebugPoints;
import io.squire.common.LanceErrorCode;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TLanceIndexSettleResult;
import io.squire.thrift.TVerdict;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;
import org.lance.Transaction;

class SettleTest extends BackendTestBase {
    @BeforeEach
    void write() {
        Tables.items(table, 1000);
    }

    @ParameterizedTest
    @EnumSource(TLanceIndexMutationType.class)
    void aCommitterPausedBeforeItsWriteAndThenSealedCannotLand(TLanceIndexMutationType type) throws IOException {
        if (type != CREATE) {
            be.commit(be.create(table, "i", "x", "BITMAP"));
        }
        List<TIndexEntry> before = be.describe(table).getIndexes();
        TLanceIndexMutationRequest request = be.staged(be.request(table, type, "i", "x", "BTREE"));
        CompletableFuture<TLanceIndexMutationResult> answer;
        TLanceIndexSettleResult settled;
        try (Hold hold = be.hold("worker.commit.write")) {
            answer = inBackground(() -> be.mutate(request));
            hold.awaitArrival();
            settled = be.settle(request);
        }

        assertThat(settled.getVerdict()).isEqualTo(TVerdict.NOT_COMMITTED);
        assertCode(answer.join(), LanceErrorCode.COMMIT_CONFLICT);
        assertThat(be.settle(request)).as("settling again writes nothing").isEqualTo(settled);
        assertThat(be.describe(table).getIndexes()).isEqualTo(before);
        try (Dataset dataset = Tables.open(table);
                Transaction seal = dataset.readTransaction().orElseThrow()) {
            assertThat(dataset.version()).isEqualTo(settled.getVersion());
            assertThat(seal.transactionProperties()).contains(Map.of("squire.seal", request.getInvocation_id()));
        }
    }

    @Test
    void aPausedSealLosesToTheCommitAndSaysSo() throws IOException {
        TLanceIndexMutationRequest request = be.staged(be.create(table, "i", "x", "BTREE"));
        CompletableFuture<TLanceIndexSettleResult> settled;
        try (Hold hold = be.hold("worker.settle.write")) {
            settled = inBackground(() -> be.settle(request));
            hold.awaitArrival();
            assertCode(be.mutate(request), LanceErrorCode.OK);
        }
        assertThat(settled.join().getVerdict()).isEqualTo(TVerdict.COMMITTED);
    }

    @Test
    void aCommitIsFoundUnderLaterWritesThatRemapItsIndex() {
        TLanceIndexMutationRequest request = be.staged(be.create(table, "i", "x", "BTREE"));
        long version = be.mutate(request).getCommitted_version();
        Tables.change(table, Dataset::compact);
        Tables.change(table, dataset -> dataset.dropIndex("i"));

        TLanceIndexSettleResult settled = be.settle(request);
        assertThat(settled.getVerdict()).isEqualTo(TVerdict.COMMITTED);
        assertThat(settled.getVersion()).isEqualTo(version);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gap", "cleaned up", "another was created"})
    void withoutTheWholeHistoryTheVerdictIsUnknownAndNothingIsWritten(String cause) {
        TLanceIndexMutationRequest request = be.staged(be.create(table, "i", "x", "BTREE"));
        assertCode(be.mutate(request), LanceErrorCode.OK);
        Tables.append(table, 1000, 1);
        if (cause.equals("gap")) {
            Tables.change(table, dataset -> dataset.tags().create("base", 1));
        }
        Outside.cleanUp(table);
        if (cause.startsWith("another")) {
            Outside.recreate(table);
        }
        TVersionStamp before = be.describe(table).getStamp();

        TLanceIndexSettleResult settled = be.settle(request);
        assertThat(settled.getVerdict()).isEqualTo(TVerdict.UNKNOWN);
        assertThat(settled.getMessage()).contains(cause);
        assertThat(be.describe(table).getStamp()).isEqualTo(before);
    }

    @Test
    void aWriteIntoANumberThatACleanUpFreedIsNotReportedAsCommitted() {
        TLanceIndexMutationRequest request = be.staged(be.create(table, "i", "x", "BTREE"));
        Tables.change(table, dataset -> dataset.tags().create("base", 1));
        CommitOutcome outcome = commitWith(request, storage -> new Forwarding(storage) {
            @Override
            public boolean publish(String draft, String path) throws IOException {
                Tables.append(table, 1000, 1);
                Tables.append(table, 1001, 1);
                storage.delete(path);
                return storage.publish(draft, path);
            }
        });

        assertThat(outcome).isInstanceOf(CommitOutcome.Unknown.class);
        assertThat(be.settle(request).getVerdict()).isEqualTo(TVerdict.UNKNOWN);
        assertThat(be.indexNames(table)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"true,Committed", "false,Unknown"})
    void aStorageErrorDuringTheWriteIsJudgedByHistory(boolean lands, String expected) {
        TLanceIndexMutationRequest request = be.staged(be.create(table, "i", "x", "BTREE"));
        CommitOutcome outcome = commitWith(request, storage -> new Forwarding(storage) {
            @Override
            public boolean publish(String draft, String path) throws IOException {
                throw new IOException(lands && storage.publish(draft, path) ? "answer lost" : "request lost");
            }
        });

        assertThat(outcome.getClass().getSimpleName()).isEqualTo(expected);
        assertThat(be.settle(request).getVerdict()).isEqualTo(lands ? TVerdict.COMMITTED : TVerdict.NOT_COMMITTED);
    }

    @Test
    void aCommitterThatAlwaysLosesGivesUp() {
        TLanceIndexMutationRequest request = be.staged(be.create(table, "i", "x", "BTREE"));
        CommitOutcome outcome = commitWith(request, storage -> new Forwarding(storage) {
            @Override
            public boolean publish(String draft, String path) throws IOException {
                Tables.append(table, 1000, 1);
                return storage.publish(draft, path);
            }
        });

        assertThat(outcome).isInstanceOf(CommitOutcome.Refused.class);
        assertThat(be.describe(table).getRow_count()).isEqualTo(1000 + Pacing.MAX_ATTEMPTS);
        assertThat(be.indexNames(table)).isEmpty();
    }

    private CommitOutcome commitWith(TLanceIndexMutationRequest request, UnaryOperator<Storage> fault) {
        return new Committer(new Pacing(Clock.systemUTC(), pause -> {}, DebugPoints.NONE), () -> true)
                .commit(
                        new LanceVersionedDataset(
                                fault.apply(new LocalStorage(table)),
                                Tables.ALLOCATOR,
                                Clock.systemUTC(),
                                DebugPoints.NONE),
                        Mutation.of(request));
    }
}

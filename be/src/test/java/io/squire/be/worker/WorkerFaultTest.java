package io.squire.be.worker;

import static io.squire.be.testing.Client.assertCode;
import static io.squire.be.testing.Client.assertStatus;
import static io.squire.be.testing.Client.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.build.Progress;
import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Hold;
import io.squire.be.testing.Tables;
import io.squire.be.testing.TestBackend;
import io.squire.common.LanceErrorCode;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTaskProgress;
import io.squire.thrift.TTerminationProof;
import io.squire.thrift.TVerdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerFaultTest extends BackendTestBase {
    @TempDir
    Path home;

    @BeforeEach
    void write() {
        Tables.items(table, 100);
    }

    @ParameterizedTest
    @CsvSource({
        "worker.stage.built,false,NOT_COMMITTED",
        "worker.commit.checked,false,NOT_COMMITTED",
        "worker.commit.write,true,NOT_COMMITTED",
        "worker.commit.written,true,COMMITTED"
    })
    void aKilledWorkerIsARefusalOnlyIfItCannotHaveWritten(String step, boolean inDoubt, TVerdict truth)
            throws IOException {
        TLanceIndexMutationRequest request = be.create(table, "i", "x", "BTREE");
        TLanceIndexMutationResult result;
        try (Hold hold = be.hold(step)) {
            CompletableFuture<TLanceIndexMutationResult> answer = inBackground(() -> be.mutate(request));
            hold.awaitArrival().destroyForcibly();
            result = answer.join();
        }

        if (inDoubt) {
            assertCode(result, LanceErrorCode.INTERNAL);
        } else {
            assertStatus(result.getStatus(), TStatusCode.INTERNAL_ERROR, "exit status 137");
        }
        assertThat(Tables.files(table.resolve("_indices")).isEmpty())
                .as("files stay only while in doubt")
                .isEqualTo(!inDoubt);
        assertThat(be.terminate(request)).isEqualTo(TTerminationProof.CHILD_REAPED);
        assertThat(be.settle(request).getVerdict()).isEqualTo(truth);
        assertThat(be.indexNames(table).contains("i")).isEqualTo(truth == TVerdict.COMMITTED);
    }

    @Test
    void aRustPanicCostsOneJob() throws IOException {
        // Lance believes a file's footer, and panics at the noise that this one points to.
        Path file;
        try (Stream<Path> files = Files.list(table.resolve("data"))) {
            file = files.findFirst().orElseThrow();
        }
        byte[] whole = Files.readAllBytes(file);
        byte[] noise = whole.clone();
        Arrays.fill(noise, 0, noise.length - 40, (byte) 0x55);
        Files.write(file, noise);
        assertStatus(
                be.stage(be.create(table, "i", "x", "BTREE")).getStatus(),
                TStatusCode.INTERNAL_ERROR,
                "panic in Lance");
        Files.write(file, whole);
        be.commit(be.create(table, "i", "x", "BTREE"));
    }

    @Test
    void terminateAndTheDeadlineEachEndAHeldWorker() throws IOException {
        try (Hold hold = be.hold("worker.stage.built")) {
            TLanceIndexMutationRequest request = be.create(table, "i", "x", "BTREE");
            CompletableFuture<TLanceIndexStageResult> answer = inBackground(() -> be.stage(request));
            ProcessHandle worker = hold.awaitArrival();
            Hold.until(() -> be.heartbeat()
                    .getTasks()
                    .contains(new TTaskProgress(request.getInvocation_id(), "staged", Progress.BUILT)));

            assertThat(be.terminate(request)).isEqualTo(TTerminationProof.CHILD_REAPED);
            assertThat(worker.isAlive()).isFalse();
            assertStatus(answer.join().getStatus(), TStatusCode.CANCELLED);

            TLanceIndexMutationRequest hurried =
                    be.create(table, "i", "x", "BTREE").setDeadline_ms(System.currentTimeMillis() + 1500);
            assertThat(be.stage(hurried).getStatus().getStatus_code()).isIn(TStatusCode.TIMEOUT, TStatusCode.CANCELLED);
            assertThat(be.heartbeat().getTasks()).isEmpty();
        }
    }

    @Test
    void aFrozenWorkerIsKilledAndItsDirectoryRemoved() throws Exception {
        try (TestBackend strict = TestBackend.start(home, Map.of("lance_index_worker_silence_second", "3"));
                Hold hold = strict.hold("worker.stage.begin")) {
            Path directory;
            try (Stream<Path> directories = Files.list(strict.workDirectory().resolve("squire-workers"))) {
                directory = directories.findFirst().orElseThrow();
            }
            CompletableFuture<TLanceIndexStageResult> answer =
                    inBackground(() -> strict.stage(strict.create(table, "i", "x", "BTREE")));
            ProcessHandle worker = hold.awaitArrival();
            Hold.freeze(worker);

            assertStatus(answer.join().getStatus(), TStatusCode.INTERNAL_ERROR, "lance_index_worker_silence_second");
            assertThat(worker.isAlive()).isFalse();
            assertThat(directory).doesNotExist();
        }
    }

    @Test
    void aFullQueueRefusesBuildsButNotSettling() throws IOException {
        Map<String, String> tight = Map.of(
                "lance_index_mutation_worker_max_concurrency", "1", "lance_index_mutation_worker_max_queued", "1");
        try (TestBackend small = TestBackend.start(home, tight)) {
            CompletableFuture<TLanceIndexMutationResult> running;
            try (Hold hold = small.hold("worker.stage.begin")) {
                running = inBackground(() -> small.mutate(small.create(table, "a", "x", "BTREE")));
                hold.awaitArrival();
                TLanceIndexMutationRequest second = small.create(table, "b", "x", "BTREE");
                CompletableFuture<TLanceIndexMutationResult> queued = inBackground(() -> small.mutate(second));
                Hold.until(() -> small.heartbeat().getTasksSize() == 2);
                assertThat(small.settle(small.create(table, "d", "x", "BTREE")).getVerdict())
                        .isEqualTo(TVerdict.NOT_COMMITTED);

                assertStatus(
                        small.mutate(small.create(table, "c", "x", "BTREE")).getStatus(), TStatusCode.TOO_MANY_TASKS);
                assertThat(small.terminate(second)).isEqualTo(TTerminationProof.NEVER_LAUNCHED);
                assertStatus(queued.join().getStatus(), TStatusCode.CANCELLED);
            }
            assertCode(running.join(), LanceErrorCode.OK);
            assertThat(small.indexNames(table)).containsExactly("a");
        }
    }

    @Test
    void aBuildBeyondTheMemoryLimitNamesTheSettingAndSparesTheBackend() throws IOException {
        Path wide = warehouse.resolve("wide.lance");
        int dimension = 4096;
        SplittableRandom random = new SplittableRandom(1);
        float[] vector = new float[dimension];
        Tables.writer(wide, List.of(Tables.vectors("v", Tables.FLOAT, dimension)), 4096, (root, row) -> {
                    vector[random.nextInt(dimension)] = random.nextFloat();
                    Tables.setVector(root.getVector(0), row, vector);
                })
                .execute()
                .close();
        try (TestBackend small = TestBackend.start(home, Map.of("lance_index_worker_memory_limit", "256M"))) {
            TStatus status = small.stage(
                            small.create(wide, "i", "v", "IVF_PQ").setProperties_json("{\"num_partitions\":\"4096\"}"))
                    .getStatus();

            assertStatus(status, TStatusCode.MEM_LIMIT_EXCEEDED, "256 MiB", "lance_index_worker_memory_limit");
            assertThat(small.count(table, "id < 10")).isEqualTo(10);
        }
    }
}

package io.squire.be.service;

import static io.squire.be.testing.Client.assertCode;
import static io.squire.be.testing.Client.assertStatus;
import static io.squire.be.testing.Client.at;
import static io.squire.be.testing.Client.deadline;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Outside;
import io.squire.be.testing.Tables;
import io.squire.common.LanceErrorCode;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLocation;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTerminationProof;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MutationCallTest extends BackendTestBase {
    @BeforeEach
    void write() {
        Tables.items(table, 100);
    }

    static Stream<Arguments> flaws() {
        Map<String, String> many = IntStream.range(0, 65).boxed().collect(Collectors.toMap(i -> "k" + i, i -> "v"));
        return Stream.of(
                corruption("epoch", request -> request.setBe_process_epoch(1)),
                corruption("30 days", request -> request.setDeadline_ms(Long.MAX_VALUE)),
                corruption("invocation id", request -> request.setInvocation_id("../x")),
                corruption("at least 1", request -> request.setAdmitted_dataset_version(0)),
                corruption(
                        "belong to Lance",
                        request -> request.setIndex_name("__lance_x").setIndex_display_name("__lance_x")),
                corruption("display name", request -> request.setIndex_display_name("other")),
                corruption("not supported", request -> request.setIndex_type("HASH")),
                corruption("malformed", request -> request.setProperties_json("[")),
                corruption("schema contract", request -> request.setSchema_contract_json(null)),
                corruption(
                        "lance_index_max_num_partitions",
                        request -> request.setIndex_type("IVF_PQ").setProperties_json("{\"num_partitions\":\"4097\"}")),
                corruption("UUID", request -> request.setSegment_uuid("..")),
                corruption("empty", request -> request.setStaged_segments(List.of())),
                corruption("absolute path", request -> request.setDataset_uri("t.lance")),
                corruption("more than 64", request -> request.setStorage_options(many)),
                corruption("too long", request -> request.setStorage_options(Map.of("k".repeat(257), "v"))),
                corruption("too long", request -> request.setStorage_options(Map.of("k", "v".repeat(4097)))));
    }

    private static Arguments corruption(String complaint, Consumer<TLanceIndexMutationRequest> spoil) {
        return Arguments.of(complaint, spoil);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("flaws")
    void aBadRequestIsRefusedAndTouchesNothing(String complaint, Consumer<TLanceIndexMutationRequest> spoil)
            throws IOException {
        Map<String, Long> before = Tables.files(table);
        TLanceIndexMutationRequest request = be.create(table, "i", "x", "BTREE");
        spoil.accept(request);

        assertStatus(be.mutate(request).getStatus(), TStatusCode.INVALID_ARGUMENT, complaint);
        assertThat(be.stage(request).getStatus().getStatus_code()).isEqualTo(TStatusCode.INVALID_ARGUMENT);
        assertThat(Tables.files(table)).isEqualTo(before);
    }

    @Test
    void aPastDeadlineIsRefused() {
        assertStatus(
                be.mutate(be.create(table, "i", "x", "BTREE").setDeadline_ms(1)).getStatus(),
                TStatusCode.CANCELLED,
                "deadline");
    }

    @Test
    void aRepeatedIdIsNeitherRunNorDeclaredUncommitted() {
        TLanceIndexMutationRequest request = be.create(table, "i", "x", "BTREE");
        assertCode(be.mutate(request), LanceErrorCode.OK);

        for (long deadline : List.of(deadline(), 1L)) {
            assertCode(
                    be.mutate(be.drop(table, "i")
                            .setInvocation_id(request.getInvocation_id())
                            .setDeadline_ms(deadline)),
                    LanceErrorCode.INTERNAL);
        }
        assertThat(be.indexNames(table)).containsExactly("i");
        assertThat(be.terminate(request)).isEqualTo(TTerminationProof.WORKER_REPLIED);
    }

    @Test
    void anInvocationTerminatedBeforeItArrivesNeverStarts() {
        TLanceIndexMutationRequest request = be.create(table, "i", "x", "BTREE");
        assertThat(be.terminate(request)).isEqualTo(TTerminationProof.NEVER_LAUNCHED);

        assertStatus(be.mutate(request).getStatus(), TStatusCode.CANCELLED);
        assertThat(be.indexNames(table)).isEmpty();
        assertThat(be.terminate(request.setBe_process_epoch(1))).isEqualTo(TTerminationProof.BE_PROCESS_EPOCH_GONE);
    }

    @Test
    void dorisSingleCallHonoursItsConditions() {
        assertThat(doris(be.create(table, "i", "x", "btree").setIf_not_exists(true))
                        .getCommitted_version())
                .isEqualTo(2);
        assertCode(doris(be.create(table, "I", "x", "BTREE").setIf_not_exists(true)), LanceErrorCode.OK);
        assertCode(doris(be.create(table, "i", "x", "BTREE")), LanceErrorCode.COMMIT_CONFLICT);
        assertCode(doris(be.create(table, "i", "id", "BTREE").setIf_not_exists(true)), LanceErrorCode.COMMIT_CONFLICT);
        assertStatus(
                doris(be.create(table, "i", "x", "BITMAP").setIf_not_exists(true))
                        .getStatus(),
                TStatusCode.INVALID_ARGUMENT,
                "another definition");
        assertThat(doris(be.drop(table, "i").setIf_exists(true)).getCommitted_version())
                .isEqualTo(3);
        assertCode(doris(be.drop(table, "i").setIf_exists(true)), LanceErrorCode.OK);
        assertCode(doris(be.drop(table, "i")), LanceErrorCode.COMMIT_CONFLICT);
        assertThat(be.describe(table).getStamp().getVersion()).isEqualTo(3);
    }

    @Test
    void aDatasetRecreatedBeforeStagingIsNotBuiltOn() {
        TLanceIndexMutationRequest request = be.create(table, "i", "x", "BTREE");
        Outside.recreate(table);

        assertStatus(be.stage(request).getStatus(), TStatusCode.STALE_SNAPSHOT, "recreated");
    }

    @Test
    void storageOptionsAreHiddenInMessages() {
        TLocation location =
                at(warehouse.resolve("hunter2-secret")).setStorage_options(Map.of("key", "hunter2-secret"));
        TStatus status = be.call(client -> client.lance_describe(new TDescribeRequest(location)))
                .getStatus();

        assertStatus(status, TStatusCode.NOT_FOUND, "ware house/***");
    }

    @Test
    void anOversizedMessageClosesOnlyItsConnection() throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), be.port())) {
            new DataOutputStream(socket.getOutputStream())
                    .write(ByteBuffer.allocate(Integer.BYTES)
                            .putInt(ThriftServer.MAX_REQUEST_BYTES + 1)
                            .array());
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
        assertStatus(be.heartbeat().getStatus(), TStatusCode.OK);
    }

    @Test
    void idsAreForgottenAfterTheirDeadlineAndNotBefore() {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
        Invocations invocations = new Invocations(now::get, 1);
        invocations.terminate("first", Duration.ofHours(1).toMillis(), Duration.ZERO);

        now.set(Instant.EPOCH.plus(Duration.ofHours(1)));
        assertThatThrownBy(() -> invocations.admit("second", Long.MAX_VALUE, () -> {}))
                .hasMessageContaining("remembers 1 jobs");
        now.set(Instant.EPOCH.plus(Duration.ofHours(2)));
        assertThat(invocations.admit("second", Long.MAX_VALUE, () -> {})).isPresent();
    }

    private TLanceIndexMutationResult doris(TLanceIndexMutationRequest request) {
        request.unsetAdmitted_timestamp_nanos();
        request.unsetIndex_display_name();
        return be.mutate(request);
    }
}

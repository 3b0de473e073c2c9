package io.squire.be.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.LanceErrorCode;
import io.squire.common.Statuses;
import io.squire.common.ValueText;
import io.squire.common.arrow.ArrowValues;
import io.squire.common.arrow.Page;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexName;
import io.squire.common.index.SchemaContract;
import io.squire.common.plan.PackedFloats;
import io.squire.thrift.BackendService;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TField;
import io.squire.thrift.THeartbeatResult;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TLanceIndexSettleRequest;
import io.squire.thrift.TLanceIndexSettleResult;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TLanceIndexTerminateRequest;
import io.squire.thrift.TLocation;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTerminationProof;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TValue;
import io.squire.thrift.TVectorSearch;
import io.squire.thrift.TVersionStamp;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;

/** Talks to a backend as a frontend would, with a new connection for each call. */
public class Client {
    private final int port;

    @FunctionalInterface
    public interface Call<T> {
        T on(BackendService.Client client) throws TException;
    }

    public Client(int port) {
        this.port = port;
    }

    public static long deadline() {
        return System.currentTimeMillis() + Duration.ofMinutes(2).toMillis();
    }

    public static TLocation at(Path path) {
        return new TLocation(path.toString());
    }

    public static TColumnRef column(String dotted) {
        return new TColumnRef(Splitter.on('.').splitToList(dotted));
    }

    public static <T> CompletableFuture<T> inBackground(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, work -> new Thread(work).start());
    }

    public static void assertStatus(TStatus status, TStatusCode code, String... fragments) {
        assertThat(status.getStatus_code()).as(status.toString()).isEqualTo(code);
        for (String fragment : fragments) {
            assertThat(Statuses.message(status)).contains(fragment).doesNotContain(".rs:");
        }
    }

    public static void assertCode(TLanceIndexMutationResult result, LanceErrorCode code) {
        assertStatus(result.getStatus(), TStatusCode.OK);
        assertThat(result.isSetLance_error_code()).isTrue();
        assertThat(result.getLance_error_code()).as(result.toString()).isEqualTo(code.number());
    }

    public int port() {
        return port;
    }

    @CanIgnoreReturnValue
    public <T> T call(Call<T> call) {
        try (TSocket socket = new TSocket("127.0.0.1", port)) {
            socket.open();
            return call.on(new BackendService.Client(new TBinaryProtocol(socket)));
        } catch (TException e) {
            throw new IllegalStateException(e);
        }
    }

    public THeartbeatResult heartbeat() {
        return call(BackendService.Client::heartbeat);
    }

    public TDescribeResult describe(Path table) {
        TDescribeResult result = call(be -> be.lance_describe(new TDescribeRequest(at(table)).setWith_indexes(true)));
        assertStatus(result.getStatus(), TStatusCode.OK);
        return result;
    }

    public List<String> indexNames(Path table) {
        return describe(table).getIndexes().stream().map(TIndexEntry::getName).toList();
    }

    /** A request admitted on the table as it is now. */
    public TLanceIndexMutationRequest request(
            Path table, TLanceIndexMutationType type, String name, String column, String kind) {
        TDescribeResult now = describe(table);
        TLanceIndexMutationRequest request = new TLanceIndexMutationRequest(
                        UUID.randomUUID().toString(),
                        heartbeat().getBe_process_epoch(),
                        deadline(),
                        type,
                        IndexName.normalise(name),
                        column,
                        kind,
                        table.toString(),
                        now.getStamp().getVersion())
                .setIndex_display_name(name)
                .setAdmitted_timestamp_nanos(now.getStamp().getTimestamp_nanos());
        return type == TLanceIndexMutationType.DROP
                ? request.setColumn_name("").setIndex_type("")
                : request.setSchema_contract_json(SchemaContract.of(FieldPath.matching(
                                        now.getFields(), column(column).getPath())
                                .get(0)
                                .leaf())
                        .toJson());
    }

    public TLanceIndexMutationRequest create(Path table, String name, String column, String kind) {
        return request(table, TLanceIndexMutationType.CREATE, name, column, kind);
    }

    public TLanceIndexMutationRequest drop(Path table, String name) {
        return request(table, TLanceIndexMutationType.DROP, name, "", "");
    }

    public TLanceIndexStageResult stage(TLanceIndexMutationRequest request) {
        return call(be -> be.lance_index_stage(new TLanceIndexStageRequest(request)));
    }

    /** Stages the request, unless it is a drop, and returns the request that commits it. */
    public TLanceIndexMutationRequest staged(TLanceIndexMutationRequest request) {
        if (request.getMutation_type() == TLanceIndexMutationType.DROP) {
            return request;
        }
        TLanceIndexStageResult result = stage(request);
        assertStatus(result.getStatus(), TStatusCode.OK);
        return request.deepCopy()
                .setInvocation_id(UUID.randomUUID().toString())
                .setStaged_segments(result.getSegments());
    }

    public TLanceIndexMutationResult mutate(TLanceIndexMutationRequest request) {
        return call(be -> be.lance_index_mutate(request));
    }

    public void commit(TLanceIndexMutationRequest request) {
        assertCode(mutate(staged(request)), LanceErrorCode.OK);
    }

    public TLanceIndexSettleResult settle(TLanceIndexMutationRequest request) {
        TVersionStamp base =
                new TVersionStamp(request.getAdmitted_dataset_version(), request.getAdmitted_timestamp_nanos());
        TLanceIndexSettleResult result = call(be -> be.lance_index_settle(new TLanceIndexSettleRequest(
                request.getInvocation_id(), deadline(), new TLocation(request.getDataset_uri()), base)));
        assertStatus(result.getStatus(), TStatusCode.OK);
        return result;
    }

    public TTerminationProof terminate(TLanceIndexMutationRequest request) {
        return call(be -> be.lance_index_terminate(new TLanceIndexTerminateRequest(
                        request.getInvocation_id(), request.getBe_process_epoch(), request.getDeadline_ms())))
                .getProof();
    }

    public TScanRequest select(Path table, String... columns) {
        return new TScanRequest(
                UUID.randomUUID().toString(),
                deadline(),
                at(table),
                describe(table).getSchema_fingerprint(),
                Stream.of(columns).map(Client::column).toList());
    }

    public static TVectorSearch nearest(String column, float[] vector, int count, String metric) {
        return new TVectorSearch(column(column), count, 0, metric, true, true, PackedFloats.pack(vector));
    }

    public TScanPage open(TScanRequest request) {
        return call(be -> be.lance_scan_open(request.deepCopy().setArrow(true)));
    }

    public TScanPage next(TScanRequest request) {
        return call(be -> be.lance_scan_next(request.getScan_id()));
    }

    public List<TScanPage> pages(TScanRequest request) {
        List<TScanPage> pages = new ArrayList<>(List.of(open(request)));
        while (!Iterables.getLast(pages).isLast()) {
            pages.add(next(request));
        }
        assertStatus(Iterables.getLast(pages).getStatus(), TStatusCode.OK);
        return pages;
    }

    /** Each row as its values joined by "|". */
    public List<String> rows(TScanRequest request) {
        List<TField> types = request.isCount_only() ? List.of(new TField().setKind(TTypeKind.BIGINT)) : types(request);
        ZoneId zone = ZoneId.of(Objects.requireNonNullElse(request.getTime_zone(), "UTC"));
        return pages(request).stream()
                .flatMap(page -> rows(page, types, zone).stream())
                .toList();
    }

    public static List<String> rows(TScanPage sent, List<TField> types, ZoneId zone) {
        try (BufferAllocator allocator = new RootAllocator();
                Page page = Page.read(sent.getArrow(), allocator)) {
            return IntStream.range(0, page.rows())
                    .mapToObj(row -> IntStream.range(0, types.size())
                            .mapToObj(i -> text(new ArrowValues(zone).of(types.get(i), page.column(i), row)))
                            .collect(Collectors.joining("|")))
                    .toList();
        }
    }

    /** A column that the table lacks is a search's rank. */
    private List<TField> types(TScanRequest request) {
        List<TField> fields = call(be ->
                        be.lance_describe(new TDescribeRequest(request.getDataset()).setVersion(request.getVersion())))
                .getFields();
        return request.getColumns().stream()
                .map(column -> FieldPath.matching(fields, column.getPath()).stream()
                        .map(FieldPath::leaf)
                        .findFirst()
                        .orElse(new TField().setKind(TTypeKind.FLOAT)))
                .toList();
    }

    public static String text(TValue value) {
        return value.isSetNone()
                ? "NULL"
                : StandardCharsets.UTF_8.decode(ValueText.bytes(value)).toString();
    }

    public long count(Path table, String filter) {
        return Long.parseLong(
                Iterables.getOnlyElement(rows(select(table).setFilter(filter).setCount_only(true))));
    }

    public String explain(TScanRequest request) {
        return String.join(
                "\n", pages(request.deepCopy().setExplain(true)).get(0).getPlan());
    }
}

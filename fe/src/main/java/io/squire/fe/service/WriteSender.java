package io.squire.fe.service;

import com.google.common.collect.ImmutableList;
import io.squire.common.Statuses;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.time.Budget;
import io.squire.thrift.TStatus;
import io.squire.thrift.TTableAddress;
import io.squire.thrift.TUploadRequest;
import io.squire.thrift.TWriteRequest;
import io.squire.thrift.TWriteResult;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Sends a write to its table's backend, at most once, and says only what the answer proves. Thread-safe. */
public final class WriteSender {
    private static final int FIRST_BYTES = 1 << 20;
    private static final int PART_BYTES = 2 << 20;

    /** The backend stops a little before the frontend gives up, so that a timeout is mostly a known outcome. */
    private static final long MARGIN_MS = 500;

    private static final long DISCARD_MS = 5000;

    private final Services services;

    public WriteSender(Services services) {
        this.services = services;
    }

    /**
     * Throws unless the backend has answered.
     *
     * @param rows an Arrow IPC stream
     */
    public TWriteResult send(TWriteRequest request, Optional<InputStream> rows, Budget budget) {
        TTableAddress address = request.getAddress();
        String place = String.join(
                "/",
                ImmutableList.<String>builder()
                        .add(address.getWarehouse().getUri())
                        .addAll(address.getLevels())
                        .add(address.getTable() + ".lance")
                        .build());
        request.setDeadline_ms(budget.deadlineMs() - Math.min(MARGIN_MS, budget.remainingMs() / 2));
        rows.ifPresent(stream -> request.setRows(read(stream, FIRST_BYTES)));
        boolean large = rows.isPresent() && request.bufferForRows().remaining() == FIRST_BYTES;
        String problem = BackendLink.NONE_ALIVE;
        for (BackendStatus backend : services.link().writersOf(place)) {
            budget.check();
            if (large) {
                Optional<String> failure = upload(backend.address(), request, request.getRows(), budget);
                if (failure.isPresent()) {
                    problem = failure.get();
                    continue;
                }
                uploadRest(backend.address(), request, rows.get(), budget);
            }
            CompletableFuture<Delivery<TWriteResult>> call = services.link()
                    .send(backend.address(), budget.deadlineMs(), service -> service.lance_write(request));
            if (!budget.waitFor(call)) {
                call.cancel(false);
                throw unknown(
                        request,
                        budget.isCancelled() ? "The statement was cancelled" : "The backend did not answer in time");
            }
            if (call.join() instanceof Delivery.Answered<TWriteResult> answer) {
                return answer.value();
            }
            problem = ((Delivery.Failed<TWriteResult>) call.join()).reason();
            if (call.join() instanceof Delivery.Lost) {
                throw unknown(request, problem);
            }
            if (large) {
                break;
            }
        }
        throw unavailable(problem);
    }

    /** The error for an answer other than OK. */
    public static SqlException failure(TWriteRequest request, TStatus status, String name) {
        String message = Statuses.message(status);
        return switch (status.getStatus_code()) {
            case OUTCOME_UNKNOWN -> unknown(request, message);
            case DUPLICATE_KEY -> new SqlException(ErrorCode.DUPLICATE_KEY, message);
            case ALREADY_EXISTS ->
                new SqlException(
                        request.getChange().isSetCreate_database() ? ErrorCode.DATABASE_EXISTS : ErrorCode.TABLE_EXISTS,
                        name + ": " + message);
            case NO_SUCH_TABLE ->
                new SqlException(ErrorCode.UNKNOWN_TABLE, "Unknown table '" + name + "' (see SHOW TABLES). " + message);
            case NO_SUCH_DATABASE -> new SqlException(ErrorCode.UNKNOWN_DATABASE, name + ": " + message);
            case TIMEOUT -> new SqlException(ErrorCode.QUERY_TIMEOUT, "Nothing was written. " + message);
            case TOO_MANY_TASKS, CANCELLED, IO_ERROR, STALE_SNAPSHOT -> unavailable(message);
            default -> SqlException.of("Nothing was written to " + name, status);
        };
    }

    private static SqlException unknown(TWriteRequest request, String reason) {
        return new SqlException(
                ErrorCode.MUTATION_INDETERMINATE,
                "Write " + request.getWrite_id()
                        + " may or may not have been committed; look at the table before you repeat it. " + reason);
    }

    private static SqlException unavailable(String reason) {
        return new SqlException(ErrorCode.WRITE_UNAVAILABLE, "Nothing was written. " + reason);
    }

    private void uploadRest(String backend, TWriteRequest request, InputStream rows, Budget budget) {
        boolean whole = false;
        try {
            request.setUploaded(FIRST_BYTES).setRows(new byte[0]);
            for (byte[] part = read(rows, PART_BYTES); part.length > 0; part = read(rows, PART_BYTES)) {
                upload(backend, request, part, budget).ifPresent(problem -> {
                    throw unavailable(problem);
                });
                request.setUploaded(request.getUploaded() + part.length);
            }
            whole = true;
        } finally {
            if (!whole) {
                discard(backend, request);
            }
        }
    }

    /** Why the backend did not answer, if it did not. */
    private Optional<String> upload(String backend, TWriteRequest request, byte[] part, Budget budget) {
        TUploadRequest upload =
                new TUploadRequest(request.getWrite_id(), request.getDeadline_ms(), request.getUploaded());
        upload.setBytes(ByteBuffer.wrap(part));
        Delivery<TStatus> delivery = budget.await(
                services.link().send(backend, budget.deadlineMs(), service -> service.lance_upload(upload)));
        if (delivery instanceof Delivery.Answered<TStatus> answer && !Statuses.isOk(answer.value())) {
            throw failure(request, answer.value(), request.getAddress().getTable());
        }
        return delivery instanceof Delivery.Failed<TStatus> failed ? Optional.of(failed.reason()) : Optional.empty();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If this is lost, the upload expires.
    private void discard(String backend, TWriteRequest request) {
        services.link()
                .send(
                        backend,
                        services.now() + DISCARD_MS,
                        service -> service.lance_upload(new TUploadRequest(request.getWrite_id(), 0, 0)));
    }

    private static byte[] read(InputStream rows, int bytes) {
        try {
            return rows.readNBytes(bytes);
        } catch (IOException e) {
            throw new SqlException(
                    ErrorCode.GENERIC,
                    "Nothing was written. The request's body is cut short, or stopped arriving; send it again",
                    e);
        }
    }
}

package io.squire.be.write;

import com.google.common.io.Closer;
import io.squire.be.rows.ArrowStreams;
import io.squire.be.rows.ConformedRows;
import io.squire.be.rows.RowSource;
import io.squire.be.storage.Storage;
import io.squire.thrift.TWrite;
import io.squire.thrift.TWriteRequest;
import io.squire.thrift.TWriteResult;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** One request on its way through a table's queue. One thread uses it at a time. */
final class Write implements Closeable {
    private final TWriteRequest request;
    private final Storage warehouse;
    private final Storage table;
    private final Optional<ArrowStreams> upload;
    private final Closer resources = Closer.create();
    private final Map<List<Field>, RowSource> conformed = new HashMap<>();
    private boolean alone;
    private volatile @Nullable TWriteResult answer;

    /** @param table the dataset's directory, also for a write to one of its branches */
    Write(TWriteRequest request, Storage warehouse, Storage table, Optional<ArrowStreams> upload) {
        this.request = request;
        this.warehouse = warehouse;
        this.table = table;
        this.upload = upload;
        this.alone = !changesOnlyRows()
                || upload.filter(rows -> !rows.bytes().isInMemory()).isPresent();
    }

    TWriteRequest request() {
        return request;
    }

    TWrite change() {
        return request.getChange();
    }

    Storage warehouse() {
        return warehouse;
    }

    Storage table() {
        return table;
    }

    Optional<String> branch() {
        return Optional.ofNullable(request.getBranch()).filter(name -> !name.equals("main"));
    }

    /** The directory whose versions it changes. */
    Storage line() {
        return branch().map(name -> table.child(References.directory(name))).orElse(table);
    }

    Optional<ArrowStreams> upload() {
        return upload;
    }

    Instant deadline() {
        return Instant.ofEpochMilli(request.getDeadline_ms());
    }

    Optional<String> idempotencyKey() {
        return Optional.ofNullable(request.getIdempotency_key());
    }

    boolean changesOnlyRows() {
        TWrite change = change();
        return change.isSetInsert_rows()
                ? !change.getInsert_rows().isOverwrite()
                : change.isSetMerge_rows() || change.isSetUpdate_rows() || change.isSetDelete_rows();
    }

    /** Whether it gets a commit of its own. */
    boolean isAlone() {
        return alone;
    }

    void setAlone() {
        alone = true;
    }

    /** The uploaded rows in some types. They are decoded once for all attempts, if memory allows. */
    RowSource conformed(ConformedRows rows) throws IOException {
        RowSource known = conformed.get(rows.fields());
        if (known == null) {
            known = WriteInputs.heldIfSmall(rows, rows.allocator(), resources);
            conformed.put(rows.fields(), known);
        }
        return known;
    }

    Optional<TWriteResult> answer() {
        return Optional.ofNullable(answer);
    }

    void answer(TWriteResult result) {
        answer = result;
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}

package io.squire.fe.http.lance;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.http.Exchange;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TValue;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Streams the results of one or more queries with equal columns as one Arrow file, a batch for each page. */
final class ArrowRows implements RowSink, AutoCloseable {
    private static final String TYPE = "application/vnd.apache.arrow.file";

    private final BufferAllocator allocator;
    private final OutputStream out;
    private final boolean numbered;
    private @Nullable VectorSchemaRoot batch;
    private @Nullable ArrowFileWriter writer;
    private int query = -1;
    private int rows;
    private long count;

    /** @param numbered whether a first column tells the queries apart */
    ArrowRows(BufferAllocator allocator, Exchange exchange, boolean numbered) {
        this.allocator = allocator;
        this.out = exchange.stream(TYPE);
        this.numbered = numbered;
    }

    @Override
    public void columns(List<Column> columns) {
        if (++query == 0) {
            List<Field> fields = new ArrayList<>(
                    numbered
                            ? List.of(Field.notNullable("query_index", new ArrowType.Int(Integer.SIZE, true)))
                            : List.of());
            columns.forEach(column ->
                    fields.add(ArrowTypes.field(column.name(), column.field().orElseGet(() -> constant(column)))));
            batch = VectorSchemaRoot.create(new Schema(fields), allocator);
            writer = new ArrowFileWriter(batch, null, Channels.newChannel(out));
        }
    }

    @Override
    public void row(List<TValue> values) {
        List<FieldVector> vectors = requireNonNull(batch).getFieldVectors();
        int first = numbered ? 1 : 0;
        if (rows == 0) {
            vectors.forEach(vector -> {
                vector.setInitialCapacity(Long.SIZE);
                vector.allocateNew();
            });
        }
        if (numbered) {
            ArrowValues.set(vectors.get(0), rows, TValue.whole(query));
        }
        for (int i = 0; i < values.size(); i++) {
            ArrowValues.set(vectors.get(first + i), rows, values.get(i));
        }
        rows++;
        count++;
    }

    /** Blocks while the client is behind. */
    @Override
    @CanIgnoreReturnValue
    public CompletableFuture<Void> flush() {
        try {
            requireNonNull(batch).setRowCount(rows);
            requireNonNull(writer).writeBatch();
            rows = 0;
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long count() {
        return count;
    }

    /** Only this writes the file's end, so a client cannot take a failed result for a whole one. */
    void finish() throws IOException {
        if (rows > 0) {
            flush().join();
        }
        requireNonNull(writer).end();
        out.close();
    }

    @Override
    public void close() {
        if (batch != null) {
            batch.close();
        }
    }

    private static TField constant(Column column) {
        TTypeKind kind = switch (column.type()) {
            case LONGLONG -> TTypeKind.BIGINT;
            case DOUBLE, DECIMAL -> TTypeKind.DOUBLE;
            default -> TTypeKind.TEXT;
        };
        return new TField(-1, column.name(), true, kind, "", "");
    }
}

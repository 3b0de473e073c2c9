package io.squire.fe.http.lance;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.squire.common.ValueText;
import io.squire.common.arrow.ArrowTypes;
import io.squire.fe.error.SqlException;
import io.squire.fe.http.Exchange;
import io.squire.fe.result.Batch;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.thrift.TValue;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Streams a result as one Arrow file. A backend's buffers are sent as they came. */
final class ArrowRows implements RowSink, AutoCloseable {
    private static final String TYPE = "application/vnd.apache.arrow.file";

    private final BufferAllocator allocator;
    private final OutputStream out;

    private @Nullable Writer writer;

    private long count;

    ArrowRows(BufferAllocator allocator, Exchange exchange) {
        this.allocator = allocator;
        this.out = exchange.stream(TYPE);
    }

    @Override
    public void columns(List<Column> columns) {
        List<Field> fields = Lists.transform(columns, column -> ArrowTypes.field(column.name(), column.asField()));
        writer = new Writer(VectorSchemaRoot.create(new Schema(fields), allocator), out);
    }

    @Override
    public void row(List<TValue> values) {
        batch(new Batch(1, Lists.transform(values, Batch.Constant::new), ZoneOffset.UTC));
    }

    /** Blocks while the client is behind. */
    @Override
    public void batch(Batch batch) {

        try {
            requireNonNull(writer).write(batch.columns(), batch.rows());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        count += batch.rows();
    }

    @Override
    public CompletableFuture<Void> flush() {
        return CompletableFuture.completedFuture(null);
    }

    long count() {
        return count;
    }

    /** Only this writes the file's end, so a client cannot take a failed result for a whole one. */
    void finish() throws IOException {
        requireNonNull(writer).end();
        out.close();
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.constants.close();
        }
    }

    private static final class Writer extends ArrowFileWriter {
        /** Has the file's schema. Only the vectors of constant columns are ever filled. */
        final VectorSchemaRoot constants;

        Writer(VectorSchemaRoot constants, OutputStream out) {
            super(constants, null, Channels.newChannel(out));
            this.constants = constants;
        }

        void write(List<Batch.Source> columns, int rows) throws IOException {
            List<FieldVector> vectors = new ArrayList<>();
            for (Batch.Source column : columns) {
                FieldVector own = constants.getVector(vectors.size());
                FieldVector vector = column instanceof Batch.Values sent
                        ? sent.vector()
                        : filled(own, ((Batch.Constant) column).value(), rows);
                if (vector.getMinorType() != own.getMinorType()) {
                    throw SqlException.generic(
                            "The type of column " + own.getName() + " has changed; run REFRESH TABLE");
                }
                vectors.add(vector);
            }
            start();
            try (ArrowRecordBatch buffers = new VectorUnloader(
                            new VectorSchemaRoot(constants.getSchema().getFields(), vectors, rows))
                    .getRecordBatch()) {
                writeRecordBatch(buffers);
            }
        }

        private static FieldVector filled(FieldVector vector, TValue value, int rows) {
            vector.setInitialCapacity(rows);
            vector.allocateNew();
            for (int row = 0; row < rows && !value.isSetNone(); row++) {
                if (vector instanceof BaseIntVector integers) {
                    integers.setWithPossibleTruncate(row, value.getWhole());
                } else if (vector instanceof Float8Vector doubles) {
                    doubles.setSafe(row, Double.parseDouble(ValueText.of(value)));
                } else {
                    ((VarCharVector) vector).setSafe(row, ValueText.of(value).getBytes(StandardCharsets.UTF_8));
                }
            }
            vector.setValueCount(rows);
            return vector;
        }
    }
}

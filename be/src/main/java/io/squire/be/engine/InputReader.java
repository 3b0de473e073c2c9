package io.squire.be.engine;

import com.google.common.base.Throwables;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** An input as DuckDB's threads read it. It remembers its failure, of which DuckDB would pass on only a stack trace. */
abstract class InputReader extends ArrowReader implements Closeable {
    private @Nullable Exception failure;
    private boolean closed;

    InputReader(BufferAllocator allocator) {
        super(allocator);
    }

    /** An upper bound, for the choice of joins. */
    abstract long mostRows();

    /** Without their names. */
    abstract List<Field> fields() throws IOException;

    /** Loads the next batch, if there is one. */
    abstract boolean load(VectorSchemaRoot batch) throws IOException;

    @Override
    public final synchronized boolean loadNextBatch() throws IOException {
        if (closed) {
            throw new IOException("The query has ended");
        }
        try {
            return load(getVectorSchemaRoot());
        } catch (IOException | RuntimeException e) {
            failure = e;
            throw e;
        }
    }

    @Override
    public final long bytesRead() {
        return 0;
    }

    @Override
    public final synchronized void close() throws IOException {
        if (!closed) {
            closed = true;
            super.close();
        }
    }

    @Override
    protected final void closeReadSource() {
        // A scan is closed by whoever opened it.
    }

    @Override
    protected final Schema readSchema() throws IOException {
        List<Field> named = new ArrayList<>();
        for (Field field : fields()) {
            named.add(new Field("c" + named.size(), field.getFieldType(), field.getChildren()));
        }
        // DuckDB wants a column even if only the number of rows matters.
        named.add(Field.nullable("nothing", ArrowType.Null.INSTANCE));
        return new Schema(named);
    }

    final synchronized void rethrowFailure() throws IOException {
        if (failure != null) {
            Throwables.throwIfUnchecked(failure);
            throw (IOException) failure;
        }
    }
}

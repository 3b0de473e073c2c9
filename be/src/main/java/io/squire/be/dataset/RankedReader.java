package io.squire.be.dataset;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Replaces a scan's last column, its row ids, by a number for each row. */
final class RankedReader extends ForwardingReader {
    private final Map<Long, Float> ranks;
    private final Float4Vector column;

    RankedReader(ArrowReader source, BufferAllocator allocator, String name, Map<Long, Float> ranks) {
        super(source, allocator);
        this.ranks = ranks;
        this.column = new Float4Vector(name, allocator);
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (!super.loadNextBatch()) {
            return false;
        }
        List<FieldVector> scanned = super.getVectorSchemaRoot().getFieldVectors();
        UInt8Vector ids = (UInt8Vector) scanned.get(scanned.size() - 1);
        // New memory, since the last batch may still be in use.
        column.allocateNew(ids.getValueCount());
        for (int row = 0; row < ids.getValueCount(); row++) {
            column.set(row, requireNonNull(ranks.get(ids.get(row))));
        }
        column.setValueCount(ids.getValueCount());
        return true;
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() throws IOException {
        List<FieldVector> vectors = new ArrayList<>(super.getVectorSchemaRoot().getFieldVectors());
        vectors.set(vectors.size() - 1, column);
        return new VectorSchemaRoot(vectors);
    }

    @Override
    protected void closeReadSource() throws IOException {
        column.close();
        super.closeReadSource();
    }
}

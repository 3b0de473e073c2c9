package io.squire.be.rows;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.io.Closer;
import io.squire.common.arrow.ValueCopier;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * The same rows, in memory that is aligned as Rust demands, where Lance would otherwise panic. A decimal needs 16 bytes, and an
 * Arrow stream promises only 8. Just the columns that are not aligned are copied.
 */
public record AlignedRows(RowSource source, BufferAllocator allocator) implements RowSource.Forwarding {
    private static final int DECIMAL_ALIGNMENT = 16;

    @Override
    public void each(Sink sink) throws IOException {
        source.each(batch -> {
            try (Closer copies = Closer.create()) {
                List<FieldVector> columns = new ArrayList<>(batch.getFieldVectors());
                for (int i = 0; i < columns.size(); i++) {
                    if (!isAligned(columns.get(i))) {
                        FieldVector copy = copies.register(fields().get(i).createVector(allocator));
                        fill(copy, columns.get(i), batch.getRowCount());
                        columns.set(i, copy);
                    }
                }
                sink.accept(new VectorSchemaRoot(fields(), columns, batch.getRowCount()));
            }
        });
    }

    private static void fill(FieldVector copy, FieldVector column, int rows) {
        copy.setInitialCapacity(rows);
        copy.allocateNew();
        ValueCopier copier = ValueCopier.plain();
        for (int row = 0; row < rows; row++) {
            copier.copy(copy, row, column, row);
        }
        copy.setValueCount(rows);
        checkState(isAligned(copy), "The allocator gave memory that is not aligned");
    }

    private static boolean isAligned(FieldVector vector) {
        return vector.getFieldBuffers().stream().allMatch(buffer -> buffer.memoryAddress() % Long.BYTES == 0)
                && (!(vector.getField().getType() instanceof ArrowType.Decimal)
                        || vector.getDataBuffer().memoryAddress() % DECIMAL_ALIGNMENT == 0)
                && vector.getChildrenFromFields().stream().allMatch(AlignedRows::isAligned);
    }
}

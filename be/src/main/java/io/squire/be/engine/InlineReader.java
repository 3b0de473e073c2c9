package io.squire.be.engine;

import io.squire.thrift.TColumnData;
import io.squire.thrift.TInlineTable;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.thrift.TBaseHelper;

/** Rows that came with the request, as one batch of text. */
final class InlineReader extends InputReader {
    private final TInlineTable table;
    private boolean given;

    InlineReader(BufferAllocator allocator, TInlineTable table) {
        super(allocator);
        this.table = table;
    }

    @Override
    long mostRows() {
        return table.getRow_count();
    }

    @Override
    List<Field> fields() {
        return Collections.nCopies(table.getColumnsSize(), Field.nullable("", ArrowType.Utf8.INSTANCE));
    }

    @Override
    boolean load(VectorSchemaRoot batch) {
        if (given || table.getRow_count() == 0) {
            return false;
        }
        given = true;
        batch.allocateNew();
        for (int column = 0; column < table.getColumnsSize(); column++) {
            TColumnData data = table.getColumns().get(column);
            BitSet nulls = BitSet.valueOf(data.getNulls());
            VarCharVector vector = (VarCharVector) batch.getVector(column);
            for (int row = nulls.nextClearBit(0); row < table.getRow_count(); row = nulls.nextClearBit(row + 1)) {
                vector.setSafe(
                        row, TBaseHelper.byteBufferToByteArray(data.getValues().get(row)));
            }
        }
        batch.setRowCount(table.getRow_count());
        return true;
    }
}

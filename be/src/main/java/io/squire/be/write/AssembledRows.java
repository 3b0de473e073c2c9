package io.squire.be.write;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import com.google.common.primitives.ImmutableLongArray;
import com.google.common.primitives.Ints;
import io.squire.be.lance.Batches;
import io.squire.be.rows.RowSource;
import io.squire.common.arrow.ValueCopier;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Rows as they go into a data file. A column that the source lacks is NULL, or keeps the value of the replaced row.
 *
 * @param picks empty for all rows of the source, as new ones
 * @param old where the values of replaced rows come from, if they are kept
 * @param breaks the positions at which a batch must start
 */
record AssembledRows(
        RowSource source,
        Optional<Picks> picks,
        Optional<StoredRows> old,
        List<Field> fields,
        BitSet breaks,
        BufferAllocator allocator)
        implements RowSource {

    private static final int BATCH_ROWS = 1024;

    AssembledRows(
            RowSource source,
            Optional<Picks> picks,
            Optional<StoredRows> old,
            List<Field> fields,
            BufferAllocator allocator) {
        this(source, picks, old, fields, new BitSet(), allocator);
    }

    @Override
    public int rows() {
        return picks.map(Picks::size).orElseGet(source::rows);
    }

    @Override
    public void each(Sink sink) throws IOException {
        int total = rows();
        // The first row of the source's batch, and the next position to give.
        int[] at = {0, 0};
        source.each(batch -> {
            int first = at[0];
            at[0] += batch.getRowCount();
            int end = at[1];
            boolean whole = old.isEmpty() || source.fields().size() == fields.size();
            for (; end < total && row(end) < at[0]; end++) {
                whole &= row(end) == first + end - at[1] && (end == at[1] || !breaks.get(end));
            }
            whole &= end - at[1] == batch.getRowCount();
            while (at[1] < end) {
                int nextBreak = breaks.nextSetBit(at[1] + 1);
                int to = whole ? end : Ints.min(end, at[1] + BATCH_ROWS, nextBreak < 0 ? end : nextBreak);
                give(batch, first, at[1], to, whole, sink);
                at[1] = to;
            }
        });
    }

    private int row(int position) {
        return picks.isPresent() ? picks.get().rows().get(position) : position;
    }

    private void give(VectorSchemaRoot batch, int first, int from, int to, boolean whole, Sink sink)
            throws IOException {
        List<String> given = Lists.transform(source.fields(), Field::getName);
        ValueCopier copier = ValueCopier.plain();
        try (Closer made = Closer.create()) {
            List<FieldVector> columns = new ArrayList<>();
            Map<Field, FieldVector> lacking = new LinkedHashMap<>();
            for (Field field : fields) {
                int position = given.indexOf(field.getName());
                FieldVector column = whole && position >= 0
                        ? batch.getVector(position)
                        : made.register(field.createVector(allocator));
                columns.add(column);
                if (!whole || position < 0) {
                    column.setInitialCapacity(to - from);
                    column.allocateNew();
                }
                if (position < 0) {
                    lacking.put(field, column);
                } else if (!whole) {
                    for (int i = from; i < to; i++) {
                        copier.copy(column, i - from, batch.getVector(position), row(i) - first);
                    }
                    column.setValueCount(to - from);
                }
            }
            if (old.isPresent() && !lacking.isEmpty()) {
                keepOldValues(old.get(), lacking, from, to);
            }
            lacking.values().forEach(column -> column.setValueCount(to - from));
            sink.accept(new VectorSchemaRoot(fields, columns, to - from));
        }
    }

    private void keepOldValues(StoredRows stored, Map<Field, FieldVector> columns, int from, int to)
            throws IOException {
        ImmutableLongArray replaced = picks.orElseThrow().replaced().subArray(from, to);
        long[] addresses =
                replaced.stream().filter(address -> address != Picks.NEW).toArray();
        if (addresses.length == 0) {
            return;
        }
        try (Batches taken = stored.take(addresses, List.copyOf(columns.keySet()))) {
            checkState(taken.next() && taken.rows() == addresses.length, "A row that is to be replaced was not found");
            int position = 0;
            ValueCopier copier = ValueCopier.plain();
            for (FieldVector column : columns.values()) {
                FieldVector values = taken.column(position++);
                for (int row = 0, next = 0; row < replaced.length(); row++) {
                    if (replaced.get(row) != Picks.NEW) {
                        copier.copy(column, row, values, next++);
                    }
                }
            }
        }
    }
}

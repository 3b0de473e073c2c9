package io.squire.be.write;

import com.google.common.io.Closer;
import io.squire.be.arrow.Rows;
import io.squire.be.engine.Engine;
import io.squire.be.engine.EngineQuery;
import io.squire.be.error.BackendException;
import io.squire.be.rows.HeldRows;
import io.squire.be.rows.RowSource;
import io.squire.common.plan.RowColumn;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTypeKind;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Asks the engine which pairs of a new row and a stored one meet the condition of a merge. */
final class MergeCondition {
    private static final String ORDINAL = RowColumn.ADDRESS.column();

    private MergeCondition() {}

    /** The positions among the pairs. */
    static BitSet passing(Write write, RowSource source, Picks pairs, StoredRows stored, WriteInputs inputs)
            throws IOException {
        TEngineRequest query = write.change().getMerge_rows().getUpdate_if();
        TableColumns columns = stored.version().columns();
        List<Field> ofSource = read(query.getScans().get(0), columns);
        if (!source.fields().containsAll(ofSource)) {
            throw BackendException.invalid("The condition reads a column that the new rows lack; send it too");
        }
        BitSet passing = new BitSet();
        try (Closer closer = Closer.create()) {
            BufferAllocator allocator = inputs.allocator();
            // A source without columns leaves all of them to the stored rows.
            List<RowSource> sides = List.of(
                    new AssembledRows(source, Optional.of(pairs), Optional.empty(), ofSource, allocator),
                    new AssembledRows(
                            RowSource.concat(List.of(), List.of(source)),
                            Optional.of(pairs),
                            Optional.of(stored),
                            read(query.getScans().get(1), columns),
                            allocator));
            List<Engine.Input> scans = new ArrayList<>();
            for (RowSource side : sides) {
                List<String> names = names(query.getScans().get(scans.size()));
                scans.add(new Engine.Input(
                        closer.register(new Side(inputs.held(side), names, allocator)),
                        names.stream()
                                .map(name -> name.equals(ORDINAL)
                                        ? new TField(-1, ORDINAL, true, TTypeKind.BIGINT, "bigint", "int<64>")
                                        : columns.type(columns.find(name)))
                                .toList(),
                        pairs.size()));
            }
            EngineQuery result = closer.register(
                    inputs.engine().prepare(scans, query.getTables(), () -> inputs.checkDeadline(write), () -> false));
            result.start(query.getSql());
            while (result.next()) {
                for (int row = 0; row < result.rows(); row++) {
                    if (!result.column(0).isNull(row)) {
                        passing.set(((Number) result.column(0).getObject(row)).intValue());
                    }
                }
            }
        }
        return passing;
    }

    private static List<String> names(TScanRequest scan) {
        return scan.getColumns().stream().map(column -> column.getPath().get(0)).toList();
    }

    private static List<Field> read(TScanRequest scan, TableColumns columns) {
        return columns.findAll(
                names(scan).stream().filter(name -> !name.equals(ORDINAL)).toList());
    }

    /** One side of the pairs, with their positions for addresses. */
    private static final class Side implements Rows, Closeable {
        private final Iterator<VectorSchemaRoot> batches;
        private final List<String> names;
        private final BigIntVector ordinals;
        private final VectorSchemaRoot empty;
        private VectorSchemaRoot batch;
        private long before;

        Side(HeldRows rows, List<String> names, BufferAllocator allocator) {
            this.batches = rows.batches().iterator();
            this.names = names;
            this.ordinals = new BigIntVector(ORDINAL, allocator);
            this.empty = VectorSchemaRoot.create(new Schema(rows.fields()), allocator);
            this.batch = empty;
        }

        @Override
        public boolean next() {
            if (!batches.hasNext()) {
                return false;
            }
            batch = batches.next();
            ordinals.allocateNew(rows());
            IntStream.range(0, rows()).forEach(row -> ordinals.set(row, before + row));
            ordinals.setValueCount(rows());
            before += rows();
            return true;
        }

        @Override
        public int rows() {
            return batch.getRowCount();
        }

        @Override
        public FieldVector column(int position) {
            return names.get(position).equals(ORDINAL) ? ordinals : batch.getVector(names.get(position));
        }

        @Override
        public DictionaryProvider dictionaries() {
            return new DictionaryProvider.MapDictionaryProvider();
        }

        @Override
        public void close() {
            ordinals.close();
            empty.close();
        }
    }
}

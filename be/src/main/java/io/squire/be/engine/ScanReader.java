package io.squire.be.engine;

import io.squire.be.arrow.Rows;
import io.squire.be.lance.Jsonb;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryEncoder;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Hands Lance's batches to DuckDB. Buffers are shared, and only those of a type that DuckDB lacks are copied. */
final class ScanReader extends InputReader {
    private final Rows rows;
    private final List<TField> types;
    private final long mostRows;

    ScanReader(BufferAllocator allocator, Engine.Input input) {
        super(allocator);
        this.rows = input.rows();
        this.types = input.types();
        this.mostRows = input.mostRows();
    }

    @Override
    long mostRows() {
        return mostRows;
    }

    @Override
    List<Field> fields() throws IOException {
        List<Field> fields = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            fields.add(field("", rows.column(i).getField(), types.get(i)));
        }
        return fields;
    }

    @Override
    boolean load(VectorSchemaRoot batch) throws IOException {
        if (!rows.next()) {
            return false;
        }
        try (Layout layout = new Layout()) {
            for (int i = 0; i < types.size(); i++) {
                layout.add(rows.column(i), types.get(i));
            }
            layout.nodes.add(new ArrowFieldNode(rows.rows(), rows.rows()));
            try (ArrowRecordBatch buffers = new ArrowRecordBatch(rows.rows(), layout.nodes, layout.buffers)) {
                new VectorLoader(batch).load(buffers);
            }
        }
        return true;
    }

    /** Has no metadata, so that DuckDB sees no extension type. */
    private Field field(String name, Field stored, TField type) {
        if (stored.getDictionary() != null) {
            return field(
                    name,
                    rows.dictionaries()
                            .lookup(stored.getDictionary().getId())
                            .getVector()
                            .getField(),
                    type);
        }
        List<Field> children = new ArrayList<>();
        for (Field child : stored.getChildren()) {
            boolean member = type.getKind() == TTypeKind.STRUCT;
            children.add(field(
                    member ? "m" + children.size() : child.getName(), child, inner(stored, type, children.size())));
        }
        return new Field(
                name,
                new FieldType(
                        stored.isNullable(),
                        Conversion.of(stored.getType(), type).type(),
                        null),
                children);
    }

    /** Arrow has a struct between a map and its key and value, and our types do not. */
    private static TField inner(Field stored, TField type, int position) {
        return stored.getType() instanceof ArrowType.Map
                ? type
                : type.getChildren().get(position);
    }

    /** The buffers of a batch, parents before their children. */
    private final class Layout implements AutoCloseable {
        private final List<ArrowFieldNode> nodes = new ArrayList<>();
        private final List<ArrowBuf> buffers = new ArrayList<>();
        private final List<Runnable> releases = new ArrayList<>();

        void add(FieldVector vector, TField type) {
            Field stored = vector.getField();
            if (stored.getDictionary() != null) {
                FieldVector values = (FieldVector) DictionaryEncoder.decode(
                        vector,
                        rows.dictionaries().lookup(stored.getDictionary().getId()));
                releases.add(values::close);
                add(values, type);
                return;
            }
            if (Jsonb.isStored(type, stored.getType())) {
                add(printed((LargeVarBinaryVector) vector), type);
                return;
            }
            nodes.add(new ArrowFieldNode(vector.getValueCount(), vector.getNullCount()));
            buffers.addAll(vector.getFieldBuffers());
            Conversion.of(stored.getType(), type).apply(vector, allocator).ifPresent(values -> {
                releases.add(values::close);
                buffers.set(buffers.size() - 1, values);
            });
            List<FieldVector> children = vector.getChildrenFromFields();
            for (int i = 0; i < children.size(); i++) {
                add(children.get(i), inner(stored, type, i));
            }
        }

        private FieldVector printed(LargeVarBinaryVector stored) {
            VarCharVector texts = new VarCharVector(stored.getName(), allocator);
            releases.add(texts::close);
            texts.allocateNew();
            for (int row = 0; row < stored.getValueCount(); row++) {
                if (!stored.isNull(row)) {
                    texts.setSafe(row, Jsonb.text(stored.get(row)));
                }
            }
            texts.setValueCount(stored.getValueCount());
            return texts;
        }

        @Override
        public void close() {
            releases.forEach(Runnable::run);
        }
    }
}

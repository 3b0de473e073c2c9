package io.squire.be.resident;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Ints;
import io.squire.be.arrow.VectorBatch;
import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** One column of one fragment in memory or in a segment, with its deleted rows. Thread-safe until it is closed. */
public final class ResidentColumn implements Part {
    private static final ImmutableSet<String> EXACT_FLOATS = ImmutableSet.of("float16", "float32");

    private final List<Chunk> chunks = new ArrayList<>();
    private int[] starts = {0};
    private long bytes;

    /** Some rows, from the {@code first} of the fragment. The vector is the top-level column, as Lance reads it by its path. */
    public record Chunk(int first, FieldVector vector, Optional<VectorBatch> floats) {}

    private ResidentColumn() {}

    static ResidentColumn read(Snapshot snapshot, FragmentEntry fragment, FieldPath column, BufferAllocator allocator)
            throws IOException {
        ResidentColumn held = new ResidentColumn();
        try {
            scan(
                    snapshot,
                    fragment,
                    column,
                    (vector, batch) -> held.addCopy(vector.getField(), batch, isOfFloats(column.leaf()), allocator));
            return held;
        } catch (IOException | RuntimeException e) {
            held.close();
            throw e;
        }
    }

    /** Streams the column into a segment, one batch at a time. */
    static void write(Snapshot snapshot, FragmentEntry fragment, FieldPath column, WriteChannel out)
            throws IOException {
        scan(snapshot, fragment, column, (vector, batch) -> {
            if (out.getCurrentPosition() == 0) {
                MessageSerializer.serialize(out, new Schema(List.of(vector.getField())));
            }
            MessageSerializer.serialize(out, batch);
        });
    }

    /** The rows of several columns, one after the other. It borrows from them, and is not to be closed. */
    static ResidentColumn joined(List<ResidentColumn> columns) {
        ResidentColumn all = new ResidentColumn();
        columns.forEach(column -> column.chunks.forEach(chunk -> all.append(chunk.vector(), chunk.floats())));
        return all;
    }

    /** Of a segment. */
    static ResidentColumn of(
            Schema schema, List<ArrowRecordBatch> batches, FieldPath column, BufferAllocator allocator) {
        ResidentColumn held = new ResidentColumn();
        try {
            batches.forEach(batch -> held.add(schema.getFields().get(0), batch, isOfFloats(column.leaf()), allocator));
            return held;
        } catch (RuntimeException e) {
            held.close();
            throw e;
        }
    }

    private interface BatchSink {
        void accept(FieldVector vector, ArrowRecordBatch buffers) throws IOException;
    }

    private static void scan(Snapshot snapshot, FragmentEntry fragment, FieldPath column, BatchSink sink)
            throws IOException {
        TField leaf = column.leaf();
        LanceScan scan = (column.fields().size() == 1 ? LanceScan.ofFields(column.fields()) : LanceScan.of(column))
                .inFragments(List.of(fragment.id()))
                .batchRows(
                        leaf.isSetDimension()
                                ? VectorBatch.batchRows(leaf.getDimension())
                                : varies(leaf) ? 2048 : 1 << 16);
        long rows = 0;
        try (Batches batches = scan.open(snapshot.undeleted())) {
            while (batches.next()) {
                if (batches.rows() > 0) {
                    try (ArrowRecordBatch buffers =
                            new VectorUnloader(VectorSchemaRoot.of(batches.column(0))).getRecordBatch()) {
                        sink.accept(batches.column(0), buffers);
                    }
                    rows += batches.rows();
                }
            }
        }
        checkState(rows == fragment.physicalRows(), "Lance did not return every row");
    }

    /** Whether its rows are vectors that floats hold exactly. */
    public static boolean isOfFloats(TField column) {
        return column.isSetDimension()
                && EXACT_FLOATS.contains(column.getChildren().get(0).getNative_type());
    }

    static boolean varies(TField column) {
        return column.isSetChildren()
                || Set.of(TTypeKind.TEXT, TTypeKind.JSON, TTypeKind.VARBINARY).contains(column.getKind());
    }

    public List<Chunk> chunks() {
        return chunks;
    }

    public Chunk chunkOf(int row) {
        int found = Arrays.binarySearch(starts, row);
        return chunks.get(found >= 0 ? found : -found - 2);
    }

    /** Copies a row's vector, unless it is not whole. Returns whether it did. */
    public boolean read(int row, float[] into) {
        Chunk chunk = chunkOf(row);
        return chunk.floats().orElseThrow().read(row - chunk.first(), into, 0);
    }

    public int rows() {
        return starts[chunks.size()];
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public void close() {
        chunks.forEach(chunk -> chunk.vector().close());
    }

    /** Lance's buffers may be slices of much larger ones, so they are copied. */
    private void addCopy(Field field, ArrowRecordBatch source, boolean ofFloats, BufferAllocator allocator) {
        try (ArrowBuf slab = Slab.of(
                allocator,
                source.getBuffers().stream().mapToLong(ResidentColumn::padded).sum())) {
            List<ArrowBuf> buffers = new ArrayList<>();
            long at = 0;
            for (ArrowBuf buffer : source.getBuffers()) {
                slab.setBytes(at, buffer, buffer.readerIndex(), buffer.readableBytes());
                buffers.add(slab.slice(at, buffer.readableBytes()));
                at += padded(buffer);
            }
            try (ArrowRecordBatch copy = new ArrowRecordBatch(source.getLength(), source.getNodes(), buffers)) {
                add(field, copy, ofFloats, allocator);
            }
        }
    }

    private void add(Field field, ArrowRecordBatch batch, boolean ofFloats, BufferAllocator allocator) {
        FieldVector vector = field.createVector(allocator);
        try {
            new VectorLoader(VectorSchemaRoot.of(vector)).load(batch);
        } catch (RuntimeException e) {
            vector.close();
            throw e;
        }
        append(vector, ofFloats ? Optional.of(new VectorBatch(vector)) : Optional.empty());
        bytes += batch.getBuffers().stream().mapToLong(ResidentColumn::padded).sum();
    }

    private void append(FieldVector vector, Optional<VectorBatch> floats) {
        int first = rows();
        chunks.add(new Chunk(first, vector, floats));
        starts = Ints.concat(starts, new int[] {first + vector.getValueCount()});
    }

    private static long padded(ArrowBuf buffer) {
        return (buffer.readableBytes() + Long.BYTES - 1) & -Long.BYTES;
    }
}

package io.squire.be.segment;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Ints;
import io.squire.be.proto.TensorPb;
import io.squire.be.storage.Storage;
import io.squire.be.train.Vectors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;

/** Reads what a segment of any IVF index holds: its centroids, and its rows partition by partition. */
public final class VectorFiles {

    private static final String ROWS_FILE = "auxiliary.idx";
    private static final String ROW_IDS = "_rowid";
    private static final String CODES = "__pq_code";

    private final SegmentFiles files;
    private final FileTail rows;
    private final List<Integer> sizes;

    /**
     * Rows of one partition.
     *
     * @param codes a byte for each row and sub-vector, if they were asked for
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Run(int partition, long[] ids, byte[] codes) {}

    public interface Sink {
        void accept(List<Run> runs) throws IOException;
    }

    public VectorFiles(Storage storage, String segment) throws IOException {

        this.files = new SegmentFiles(storage, segment);
        this.rows = files.tail(ROWS_FILE);
        this.sizes = rows.partitions().getRowsList();
    }

    public long rows() {
        return sizes.stream().mapToLong(Integer::toUnsignedLong).sum();
    }

    /** The sum of the rows' distances from their centroids. */
    public double loss() throws IOException {
        return files.tail("index.idx").partitions().getLoss();
    }

    public Vectors centroids() throws IOException {
        TensorPb tensor = files.centroids();
        return new Vectors(floats(tensor), tensor.getShape(1));
    }

    /** Of an IVF_PQ index, by sub-vector and then code. Empty unless its codes are bytes that are stored row by row. */
    public Optional<Vectors> codebook() throws IOException {
        JsonNode quantiser = files.quantiser();
        if (quantiser.path("nbits").asInt() != Byte.SIZE
                || quantiser.path("transposed").asBoolean(true)) {
            return Optional.empty();
        }
        return Optional.of(new Vectors(
                floats(rows.buffer(quantiser.path("codebook_position").asInt(-1), TensorPb.parser())),
                quantiser.path("dimension").asInt()
                        / quantiser.path("num_sub_vectors").asInt()));
    }

    /** Hands over all rows, some runs at a time. Only a segment with a {@link #codebook} can give codes. */
    public void read(boolean withCodes, BufferAllocator allocator, Sink sink) throws IOException {

        Splitter splitter = new Splitter(withCodes);
        files.read(ROWS_FILE, allocator, batch -> sink.accept(splitter.runs(batch)));
    }

    /** Cuts batches where partitions end. */
    private final class Splitter {
        private final boolean withCodes;
        private int partition = -1;
        private int left;

        Splitter(boolean withCodes) {
            this.withCodes = withCodes;
        }

        List<Run> runs(VectorSchemaRoot batch) {
            List<Run> runs = new ArrayList<>();
            for (int first = 0; first < batch.getRowCount(); ) {
                while (left == 0) {
                    left = sizes.get(++partition);
                }
                int count = Math.min(left, batch.getRowCount() - first);
                runs.add(new Run(
                        partition, ids(batch, first, count), withCodes ? codes(batch, first, count) : new byte[0]));
                first += count;
                left -= count;
            }
            return runs;
        }
    }

    private static long[] ids(VectorSchemaRoot batch, int first, int count) {
        long[] ids = new long[count];
        batch.getVector(ROW_IDS)
                .getDataBuffer()
                .nioBuffer((long) first * Long.BYTES, count * Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asLongBuffer()
                .get(ids);
        return ids;
    }

    private static byte[] codes(VectorSchemaRoot batch, int first, int count) {
        FixedSizeListVector lists = (FixedSizeListVector) batch.getVector(CODES);
        byte[] codes = new byte[count * lists.getListSize()];
        lists.getDataVector().getDataBuffer().getBytes((long) first * lists.getListSize(), codes);
        return codes;
    }

    private float[] floats(TensorPb tensor) throws IOException {

        ByteBuffer bytes = tensor.getData().asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        float[] values = new float[bytes.remaining() >> Ints.constrainToRange(tensor.getElementValue(), 1, 3)];
        switch (tensor.getElement()) {
            case FLOAT32 -> bytes.asFloatBuffer().get(values);
            case FLOAT16 ->
                IntStream.range(0, values.length).forEach(i -> values[i] = Float16.toFloat(bytes.getShort()));
            case FLOAT64 -> IntStream.range(0, values.length).forEach(i -> values[i] = (float) bytes.getDouble());
            case BFLOAT16, UNRECOGNIZED -> throw rows.unreadable();
        }
        return values;
    }
}

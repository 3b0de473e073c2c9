package io.squire.be.segment;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.protobuf.Message;
import io.squire.be.train.Encoder;
import io.squire.be.train.Training;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.lance.file.LanceFileWriter;

/** Writes the two files of an 8-bit IVF_PQ or an IVF_FLAT segment as Lance 7 stages them. Lance's file writer lays out the columns. */
public final class IvfSegment {
    /** Lance gives an index's files the format of the dataset's. */
    public static final ImmutableSet<String> FORMATS = ImmutableSet.of("2.0", "2.1", "2.2");

    public static final ImmutableList<String> FILES = ImmutableList.of("auxiliary.idx", "index.idx");
    public static final int INDEX_VERSION = 1;

    private static final int BATCH_BYTES = 1 << 20;
    private static final ArrowType UINT64 = new ArrowType.Int(Long.SIZE, false);
    private static final ObjectMapper JSON = new ObjectMapper();

    private final IndexSpec spec;
    private final Training training;
    private final String format;
    private final BufferAllocator allocator;

    public IvfSegment(IndexSpec spec, Training training, String format, BufferAllocator allocator) {
        this.spec = spec;
        this.training = training;
        this.format = format;
        this.allocator = allocator;
    }

    /** For the segment's entry in the manifest. */
    public byte[] details() {
        return IndexMessages.details(spec).toByteArray();
    }

    /** The loss is the sum of the rows' distances from their centroids. */
    public void write(Path directory, Shuffle rows, double loss, DoubleConsumer progress) throws IOException {
        writeCodes(directory.resolve(FILES.get(0)), rows, progress);
        writeCentroids(directory.resolve(FILES.get(1)), loss);
    }

    private void writeCodes(Path path, Shuffle rows, DoubleConsumer progress) throws IOException {
        int dimension = training.centroids().dimension();
        List<Message> buffers = new ArrayList<>(List.of(IndexMessages.partitions(rows.sizes())));
        ObjectNode quantiser = JSON.createObjectNode();
        Field code;
        if (training.codebook().isEmpty()) {
            code = list("flat", false, dimension, new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
            quantiser.put("dim", dimension);
        } else {
            code = list("__pq_code", true, rows.codeBytes(), new ArrowType.Int(Byte.SIZE, false));
            buffers.add(IndexMessages.tensor(training.codebook().get().values(), Encoder.CODES));
            // Codes are stored row by row. Lance transposes a partition as it loads it, and merges only segments of
            // this form.
            quantiser
                    .put("codebook_position", buffers.size())
                    .put("nbits", Byte.SIZE)
                    .put("num_sub_vectors", rows.codeBytes())
                    .put("dimension", dimension)
                    .put("transposed", false)
                    .putArray("codebook_tensor");
        }
        writeFile(
                path,
                List.of(Field.nullable("_rowid", UINT64), code),
                Map.of(
                        "distance_type", spec.get(IndexProperty.METRIC),
                        "storage_metadata", JSON.writeValueAsString(List.of(quantiser.toString()))),
                buffers,
                (writer, batch) -> {
                    CodeBatches batches = new CodeBatches(writer, batch, rows, progress);
                    rows.drain(batches);
                    batches.flush();
                });
    }

    private static Field list(String name, boolean nullable, int size, ArrowType element) {
        return new Field(
                name,
                new FieldType(nullable, new ArrowType.FixedSizeList(size), null),
                List.of(Field.nullable("item", element)));
    }

    private void writeCentroids(Path path, double loss) throws IOException {
        String index = JSON.createObjectNode()
                .put("type", spec.kind().name())
                .put("distance_type", spec.get(IndexProperty.METRIC))
                .toString();
        // The rows of this file are for a graph in each partition, which these types do not have.
        List<String> graphs = Collections.nCopies(training.centroids().count(), "");
        writeFile(
                path,
                List.of(Field.notNullable("__flat_marker", UINT64)),
                Map.of("lance:index", index, "lance:flat", JSON.writeValueAsString(graphs)),
                List.of(IndexMessages.centroids(training.centroids(), loss)),
                LanceFileWriter::write);
    }

    /** @param buffers the first is the IVF message */
    private void writeFile(
            Path path,
            List<Field> fields,
            Map<String, String> metadata,
            List<Message> buffers,
            IndexFile.Content content)
            throws IOException {
        new IndexFile(path.toString(), Map.of(), format, allocator)
                .write(
                        fields,
                        ImmutableMap.<String, String>builder()
                                .putAll(metadata)
                                .put("lance:ivf", "1")
                                .buildOrThrow(),
                        content);
        GlobalBuffers.add(path, buffers);
    }

    /** Splits shuffled rows into the two columns. */
    private static final class CodeBatches implements Shuffle.Sink {
        private final LanceFileWriter writer;
        private final VectorSchemaRoot batch;
        private final DoubleConsumer progress;
        private final long total;
        private final int codeBytes;
        private final byte[] ids;
        private final byte[] codes;
        private int count;
        private long written;

        CodeBatches(LanceFileWriter writer, VectorSchemaRoot batch, Shuffle rows, DoubleConsumer progress) {
            this.writer = writer;
            this.batch = batch;
            this.progress = progress;
            total = rows.rows();
            codeBytes = rows.codeBytes();
            int capacity = Math.max(1, BATCH_BYTES / (Long.BYTES + codeBytes));
            ids = new byte[capacity * Long.BYTES];
            codes = new byte[capacity * codeBytes];
        }

        @Override
        public void accept(ByteBuffer rows) throws IOException {
            while (rows.hasRemaining()) {
                if (count * codeBytes == codes.length) {
                    flush();
                }
                rows.get(ids, count * Long.BYTES, Long.BYTES).get(codes, count * codeBytes, codeBytes);
                count++;
            }
        }

        /** Uses new buffers each time, since Lance keeps a batch's own until it has a whole page. */
        void flush() throws IOException {
            FieldVector lists = batch.getVector(1);
            FieldVector bytes = lists.getChildrenFromFields().get(0);
            batch.getVector(0).setInitialCapacity(count);
            lists.setInitialCapacity(count);
            batch.allocateNew();
            batch.getVector(0).getDataBuffer().setBytes(0, ids, 0, (long) count * Long.BYTES);
            bytes.getDataBuffer().setBytes(0, codes, 0, (long) count * codeBytes);
            for (FieldVector vector : List.of(batch.getVector(0), lists, bytes)) {
                vector.getValidityBuffer().setOne(0, vector.getValidityBuffer().capacity());
            }
            batch.setRowCount(count);
            writer.write(batch);
            written += count;
            count = 0;
            progress.accept((double) written / total);
        }
    }
}

package io.squire.be.segment;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.proto.TensorPb;
import io.squire.be.storage.Storage;
import io.squire.thrift.TVectorTraining;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.UInt4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.lance.file.LanceFileReader;
import org.lance.util.Range;

/**
 * Reads how a committed segment was built from its own files. They are the one copy that is always right: it follows the
 * segment through a compaction, and changes when another program replaces the index.
 */
public final class SegmentFiles {

    /**
     * In an INVERTED segment whose terms are all that a search needs, this key holds the segment's UUID. So it is wrong or
     * gone once another program has rewritten the segment.
     */
    public static final String ONLY_REGULAR_WORDS = "squire_regular_words";

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String MAGIC = "LANC";

    private static final int BATCH_ROWS = 1 << 15;
    /** Lance reads ahead through all that it is asked for. */
    private static final long READ_BYTES = 32 << 20;

    private final Storage storage;
    private final String segment;
    private final Map<String, Long> sizes;

    public SegmentFiles(Storage storage, String segment) throws IOException {
        this.storage = storage;
        this.segment = segment;
        this.sizes = storage.sizes(IndexEntry.directory(segment));
    }

    /** By file name. */
    public Map<String, Long> sizes() {
        return sizes;
    }

    /** Is given a batch, which is valid during the call. */
    public interface BatchSink {
        void accept(VectorSchemaRoot batch) throws IOException;
    }

    /** Reads all columns, since a list of them could not name the row ids. Returns the number of rows. */
    @CanIgnoreReturnValue
    public int read(String file, BufferAllocator allocator, BatchSink sink) throws IOException {
        return read(file, null, allocator, sink);
    }

    /** The values of a column of unsigned 32-bit integers. */
    public void readCounts(String file, String column, BufferAllocator allocator, IntConsumer each) throws IOException {
        read(file, List.of(column), allocator, batch -> {
            UInt4Vector counts = (UInt4Vector) batch.getVector(0);
            IntStream.range(0, batch.getRowCount()).map(counts::get).forEach(each);
        });
    }

    public int rows(String file, BufferAllocator allocator) throws IOException {
        try (LanceFileReader reader = LanceFileReader.open(uri(file), storage.options(), allocator)) {
            return Math.toIntExact(reader.numRows());
        } catch (Exception e) {
            throw asIoException(e);
        }
    }

    public Map<String, String> metadata(String file) throws IOException {
        return tail(file).metadata();
    }

    /** From the dataset's directory. */
    public String path(String file) {
        return IndexEntry.directory(segment) + "/" + file;
    }

    @CanIgnoreReturnValue
    private int read(String file, @Nullable List<String> columns, BufferAllocator allocator, BatchSink sink)
            throws IOException {
        try (LanceFileReader reader = LanceFileReader.open(uri(file), storage.options(), allocator)) {
            int total = Math.toIntExact(reader.numRows());
            long step = Math.max(1, READ_BYTES * total / sizes.getOrDefault(file, 1L));
            for (long from = 0; from < total; from += step) {
                Range range = Range.of((int) from, (int) Math.min(total, from + step));
                try (ArrowReader batches = reader.readAll(columns, List.of(range), BATCH_ROWS)) {
                    while (batches.loadNextBatch()) {
                        sink.accept(batches.getVectorSchemaRoot());
                    }
                }
            }
            return total;
        } catch (Exception e) {
            throw asIoException(e);
        }
    }

    private String uri(String file) {
        return storage.lanceUri() + "/" + path(file);
    }

    static IOException asIoException(Exception failure) {
        Throwables.throwIfUnchecked(failure);
        return failure instanceof IOException checked ? checked : new IOException(failure);
    }

    /** Whether a file ends as every Lance file does. */
    boolean isWhole(String file) throws IOException {
        long size = sizes.getOrDefault(file, 0L);
        return size >= MAGIC.length()
                && MAGIC.equals(new String(
                        storage.readRange(path(file), size - MAGIC.length(), MAGIC.length()),
                        StandardCharsets.ISO_8859_1));
    }

    /** A vector index's type and metric. */
    JsonNode description() throws IOException {
        return JSON.readTree(tail("index.idx").metadata("lance:index"));
    }

    /** How a vector index stores its vectors. */
    JsonNode quantiser() throws IOException {
        return JSON.readTree(JSON.readTree(tail("auxiliary.idx").metadata("storage_metadata"))
                .path(0)
                .asText());
    }

    public int partitions() throws IOException {
        List<Integer> shape = centroids().getShapeList();
        if (shape.isEmpty()) {
            throw new UnknownFormatException("Segment " + segment + " has no centroids");
        }
        return shape.get(0);
    }

    public TVectorTraining training(boolean withCodebook) throws IOException {
        TVectorTraining training = new TVectorTraining().setCentroids(floats(centroids()));
        if (withCodebook) {
            training.setCodebook(floats(tail("auxiliary.idx")
                    .buffer(quantiser().path("codebook_position").asInt(-1), TensorPb.parser())));
        }
        return training;
    }

    /** Of an INVERTED index, in Lance's spelling. Unlike the manifest's details, it has the custom stop words. */
    public JsonNode tokenizer() throws IOException {
        return JSON.readTree(tail("metadata.lance").metadata("params"));
    }

    public boolean hasOnlyRegularWords() throws IOException {
        return segment.equals(metadata("metadata.lance").get(ONLY_REGULAR_WORDS));
    }

    FileTail tail(String file) throws IOException {
        return new FileTail(storage, segment, file, sizes.getOrDefault(file, 0L));
    }

    TensorPb centroids() throws IOException {
        return tail("index.idx").partitions().getCentroids();
    }

    private byte[] floats(TensorPb tensor) throws IOException {
        if (tensor.getElement() != TensorPb.Element.FLOAT32) {
            throw new IOException("The training of segment " + segment + " is not in float32");
        }
        return tensor.getData().toByteArray();
    }
}

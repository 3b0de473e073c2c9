package io.squire.be.segment;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Proto;
import io.squire.be.storage.Storage;
import io.squire.thrift.TVectorTraining;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/**
 * Reads how a committed segment was built from its own files. They are the one copy that is always right: it follows the
 * segment through a compaction, and changes when another program replaces the index.
 */
public final class SegmentFiles {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String MAGIC = "LANC";
    private static final int CENTROIDS = 4;
    private static final int ELEMENT = 1;
    private static final int SHAPE = 2;
    private static final int DATA = 3;
    private static final int FLOAT32 = 2;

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

    /** Where Lance's file reader finds a file. */
    public String uri(String file) {
        return storage.uri() + "/" + IndexEntry.directory(segment) + "/" + file;
    }

    /** Whether a file ends as every Lance file does. */
    boolean isWhole(String file) throws IOException {
        long size = sizes.getOrDefault(file, 0L);
        return size >= MAGIC.length()
                && MAGIC.equals(new String(
                        storage.readRange(
                                IndexEntry.directory(segment) + "/" + file, size - MAGIC.length(), MAGIC.length()),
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
        List<Integer> shape = centroids().integers(SHAPE);
        if (shape.isEmpty()) {
            throw new UnknownFormatException("Segment " + segment + " has no centroids");
        }
        return shape.get(0);
    }

    public TVectorTraining training(boolean withCodebook) throws IOException {
        TVectorTraining training = new TVectorTraining().setCentroids(floats(centroids()));
        if (withCodebook) {
            training.setCodebook(floats(tail("auxiliary.idx")
                    .buffer(quantiser().path("codebook_position").asInt(-1))));
        }
        return training;
    }

    /** Of an INVERTED index, in Lance's spelling. Unlike the manifest's details, it has the custom stop words. */
    public JsonNode tokenizer() throws IOException {
        return JSON.readTree(tail("metadata.lance").metadata("params"));
    }

    FileTail tail(String file) throws IOException {
        return new FileTail(storage, segment, file, sizes.getOrDefault(file, 0L));
    }

    Proto centroids() throws IOException {
        return tail("index.idx").partitions().message(CENTROIDS);
    }

    private byte[] floats(Proto tensor) throws IOException {
        if (tensor.number(ELEMENT) != FLOAT32) {
            throw new IOException("The training of segment " + segment + " is not in float32");
        }
        return tensor.bytes(DATA).toByteArray();
    }
}

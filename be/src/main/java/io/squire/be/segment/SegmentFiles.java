package io.squire.be.segment;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.primitives.Ints;
import io.squire.be.manifest.Proto;
import io.squire.be.storage.Storage;
import io.squire.thrift.TVectorTraining;
import java.io.IOException;
import java.util.List;

/**
 * Reads how a committed segment was built from its own files. They are the one copy that is always right: it follows the
 * segment through a compaction, and changes when another program replaces the index.
 */
public final class SegmentFiles {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int CENTROIDS = 4;
    private static final int ELEMENT = 1;
    private static final int SHAPE = 2;
    private static final int DATA = 3;
    private static final int FLOAT32 = 2;

    private final Storage storage;
    private final String segment;

    public SegmentFiles(Storage storage, String segment) {
        this.storage = storage;
        this.segment = segment;
    }

    public int partitions() throws IOException {
        List<Integer> shape = centroids().integers(SHAPE);
        if (shape.isEmpty()) {
            throw new IOException("Segment " + segment + " has no centroids");
        }
        return shape.get(0);
    }

    public TVectorTraining training(boolean withCodebook) throws IOException {
        TVectorTraining training = new TVectorTraining().setCentroids(floats(centroids()));
        if (withCodebook) {
            FileTail codes = new FileTail(storage, segment, "auxiliary.idx");
            String quantiser =
                    JSON.readTree(codes.metadata("storage_metadata")).path(0).asText();
            training.setCodebook(floats(codes.buffer(
                    JSON.readTree(quantiser).path("codebook_position").asInt(-1))));
        }
        return training;
    }

    /** Of an INVERTED index, in Lance's spelling. Unlike the manifest's details, it has the custom stop words. */
    public JsonNode tokenizer() throws IOException {
        return JSON.readTree(new FileTail(storage, segment, "metadata.lance").metadata("params"));
    }

    private Proto centroids() throws IOException {
        FileTail index = new FileTail(storage, segment, "index.idx");
        Integer position = Ints.tryParse(index.metadata("lance:ivf"));
        return index.buffer(position == null ? -1 : position).message(CENTROIDS);
    }

    private byte[] floats(Proto tensor) throws IOException {
        if (tensor.number(ELEMENT) != FLOAT32) {
            throw new IOException("The training of segment " + segment + " is not in float32");
        }
        return tensor.bytes(DATA).toByteArray();
    }
}

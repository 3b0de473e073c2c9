package io.squire.be.build;

import io.squire.be.error.BackendException;
import io.squire.be.train.Training;
import io.squire.be.train.Vectors;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.VectorSizing;
import io.squire.thrift.TVectorTraining;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/** Trainings as they travel between backends. */
public final class Trainings {
    /** Holds 4,096 centroids of 4,096 dimensions with their codebook, and fits a Thrift message. */
    public static final int MAX_BYTES = 72 << 20;

    private Trainings() {}

    /** Throws unless the index is of a kind and size whose training backends can share. */
    static void checkShareable(IndexSpec spec, int dimension) {
        if (!spec.kind().isVector() || !VectorSizing.trainedBySquire(spec)) {
            throw BackendException.invalid("Only a vector index with \"trainer\"=\"squire\" has a training to share");
        }
        long vectors = (long) spec.get(IndexProperty.NUM_PARTITIONS) + VectorSizing.codes(spec);
        if (vectors * dimension * Float.BYTES > MAX_BYTES) {
            throw BackendException.invalid(
                    "The training would take more than %d MiB, which backends cannot share; lower num_partitions"
                            .formatted(MAX_BYTES >> 20));
        }
    }

    static TVectorTraining toWire(Training training) {
        TVectorTraining wire = new TVectorTraining().setCentroids(bytes(training.centroids()));
        training.codebook().ifPresent(codebook -> wire.setCodebook(bytes(codebook)));
        return wire;
    }

    /** Checks it against the index, because Lance panics at a wrong size. */
    static Training fromWire(TVectorTraining wire, IndexSpec spec, int dimension) {
        checkShareable(spec, dimension);
        Optional<Integer> subVectors = spec.find(IndexProperty.NUM_SUB_VECTORS);
        if (wire.isSetCodebook() != subVectors.isPresent()) {
            throw BackendException.invalid("A training for " + spec.kind()
                    + (subVectors.isPresent() ? " needs a" : " takes no") + " codebook");
        }
        return new Training(
                centroids(wire, spec, dimension),
                subVectors.map(parts -> vectors(
                        "codebook", wire.bufferForCodebook(), parts * VectorSizing.codes(spec), dimension / parts)));
    }

    static Vectors centroids(TVectorTraining wire, IndexSpec spec, int dimension) {
        return vectors("centroids", wire.bufferForCentroids(), spec.get(IndexProperty.NUM_PARTITIONS), dimension);
    }

    private static ByteBuffer bytes(Vectors vectors) {
        ByteBuffer bytes =
                ByteBuffer.allocate(vectors.values().length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asFloatBuffer().put(vectors.values());
        return bytes;
    }

    private static Vectors vectors(String what, ByteBuffer bytes, int count, int dimension) {
        if (bytes.remaining() != count * dimension * Float.BYTES) {
            throw BackendException.invalid("The training's %s must take %d bytes for this index, not %d"
                    .formatted(what, count * dimension * Float.BYTES, bytes.remaining()));
        }
        float[] values = new float[count * dimension];
        bytes.order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(values);
        for (float value : values) {
            if (!Float.isFinite(value)) {
                throw BackendException.invalid("The training's " + what + " must hold finite numbers");
            }
        }
        return new Vectors(values, dimension);
    }
}

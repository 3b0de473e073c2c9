package io.squire.be.train;

import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Gives vectors their partitions and codes by Lance's rules, on all cores. With a codebook the codes are 8-bit product
 * codes, and without one the vectors' own floats.
 */
public final class Encoder {
    public static final int CODES = 256;

    /** The partition of a vector that is not indexed: it is not finite, or it is zero and has no cosine. */
    public static final int LEFT_OUT = -1;

    /** Near the ends of the range of floats, what Lance does depends on where its own sums overflow. */
    private static final double MAX_SQUARED_LENGTH = 1e30;

    private static final int TASK_VALUES = 1 << 15;

    /** A multiple of every kernel's width. */
    private static final int MIN_TASK_ROWS = 64;

    private final Vectors centroids;
    private final int codeBytes;
    private final boolean cosine;
    private final boolean dot;
    private final CentroidSearch partitions;
    private final List<CentroidSearch> subVectors;

    /** Encoded vectors, in the order in which they were given. */
    public static final class Codes {
        public final int[] partitions;

        /** The code of each vector in turn. */
        public final byte[] bytes;

        private final float[] distances;

        private Codes(int count, int codeBytes) {
            partitions = new int[count];
            bytes = new byte[count * codeBytes];
            distances = new float[count];
        }

        /** The sum of the distances from the centroids. */
        public double loss() {
            double loss = 0;
            for (int row = 0; row < partitions.length; row++) {
                loss += partitions[row] == LEFT_OUT ? 0 : distances[row];
            }
            return loss;
        }
    }

    /** @param rows about how many vectors will be encoded */
    public Encoder(Training training, String metric, long rows) {
        centroids = training.centroids();
        codeBytes = codeBytes(training);
        cosine = metric.equals("cosine");
        dot = metric.equals("dot");
        Kernel kernel = Kernel.forWork(rows * centroids.dimension() * (centroids.count() + CODES));
        partitions = new CentroidSearch(centroids, dot, kernel);
        subVectors = training.codebook().stream()
                .flatMap(codebook -> IntStream.range(0, codebook.count() / CODES)
                        .mapToObj(part -> codebook.range(part * CODES, (part + 1) * CODES)))
                .map(codes -> new CentroidSearch(codes, false, kernel))
                .toList();
    }

    /** The length of one vector's code. */
    public static int codeBytes(Training training) {
        return training.codebook()
                .map(codebook -> codebook.count() / CODES)
                .orElse(Float.BYTES * training.centroids().dimension());
    }

    private int subVectors() {
        return subVectors.size();
    }

    /** Overwrites the first {@code count} vectors. Empty if one is too long, or for cosine too short, to be sure of. */
    public Optional<Codes> encode(Vectors vectors, int count) {
        Codes codes = new Codes(count, codeBytes);
        int taskRows = MIN_TASK_ROWS * Math.max(1, TASK_VALUES / MIN_TASK_ROWS / vectors.dimension());
        boolean sure = IntStream.range(0, IntMath.divide(count, taskRows, RoundingMode.CEILING))
                .parallel()
                .allMatch(task -> encode(vectors, task * taskRows, Math.min(taskRows, count - task * taskRows), codes));
        return sure ? Optional.of(codes) : Optional.empty();
    }

    private boolean encode(Vectors vectors, int first, int count, Codes codes) {
        if (!prepare(vectors, first, first + count, codes)) {
            return false;
        }
        int dimension = vectors.dimension();
        int[] best = new int[count];
        float[] distances = new float[count];
        partitions.find(vectors.values(), first * dimension, dimension, best, distances);
        System.arraycopy(distances, 0, codes.distances, first, count);
        place(vectors, first, best, codes);
        if (subVectors.isEmpty()) {
            ByteBuffer.wrap(codes.bytes, first * codeBytes, count * codeBytes)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asFloatBuffer()
                    .put(vectors.values(), first * dimension, count * dimension);
        }
        for (int part = 0; part < subVectors(); part++) {
            int offset = first * dimension + part * (dimension / subVectors());
            subVectors.get(part).find(vectors.values(), offset, dimension, best, distances);
            narrow(best, codes.bytes, first * subVectors() + part, subVectors());
        }
        return true;
    }

    private boolean prepare(Vectors vectors, int from, int to, Codes codes) {
        for (int row = from; row < to; row++) {
            double squares = vectors.squaredLength(row);
            if (!Double.isFinite(squares) || (cosine && squares == 0)) {
                codes.partitions[row] = LEFT_OUT;
                // It still passes through the kernel, beside the others.
                vectors.set(row, centroids, 0);
            } else if (squares > MAX_SQUARED_LENGTH || (cosine && squares < 1 / MAX_SQUARED_LENGTH)) {
                return false;
            } else if (cosine) {
                vectors.normalise(row, squares);
            }
        }
        return true;
    }

    /** Leaves what is to be encoded: for product codes the difference from the centroid, except for the dot product. */
    private void place(Vectors vectors, int first, int[] best, Codes codes) {
        for (int i = 0; i < best.length; i++) {
            if (codes.partitions[first + i] != LEFT_OUT) {
                codes.partitions[first + i] = best[i];
            }
            if (!dot && !subVectors.isEmpty()) {
                vectors.subtract(first + i, centroids, best[i]);
            }
        }
    }

    private static void narrow(int[] values, byte[] into, int at, int stride) {
        for (int i = 0; i < values.length; i++) {
            into[at + i * stride] = (byte) values[i];
        }
    }
}

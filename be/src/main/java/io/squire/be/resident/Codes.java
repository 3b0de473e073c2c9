package io.squire.be.resident;

import com.google.common.primitives.Floats;
import com.google.common.primitives.ImmutableIntArray;
import io.squire.be.train.CentroidSearch;
import io.squire.be.train.Metric;
import io.squire.be.train.Vectors;
import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A group's vectors in four bits for each dimension, in the order of their partitions. A code is taken of the rotated difference from a centre. Beside it stand what
 * turns a product of codes into a distance, and how far that may be off, as in RaBitQ (Gao and Long, 2024). Thread-safe until it is closed.
 */
final class Codes implements Part {
    /** A row has so many words after its codes: two of its squared length from the centre, its scale, and its error for a query of length one. The last two are the upper halves of floats. */
    static final int TERMS = 4;

    /** What that takes from a scale at most, as a share of it. */
    private static final double ROUNDING = 1.0 / 256;

    /** The step between 16 levels that fits a normal distribution best, in standard deviations. */
    private static final float STEP = 0.3352f;

    private static final int PLACED_AT_ONCE = 1024;
    private static final int NOWHERE = -1;

    /** Where each partition begins, and the last one ends. */
    final int[] starts;

    /** Rows too long for floats to compute with, which every search compares. */
    final ImmutableIntArray outliers;

    private final Space space;
    private final boolean partitioned;
    private final float[] mean;
    private final ArrowBuf memory;
    private final ShortBuffer words;
    private final IntBuffer places;

    /** @param partitioned false for one partition, which every search reads */
    Codes(ResidentColumn vectors, Space space, boolean partitioned, BufferAllocator allocator) {
        this.space = space;
        this.partitioned = partitioned;
        this.mean = new float[space.dimension()];
        ImmutableIntArray.Builder tooLong = ImmutableIntArray.builder();
        int[] homes = place(vectors, tooLong);
        this.outliers = tooLong.build();
        this.starts = new int[(partitioned ? space.centroids.count() : 1) + 1];
        int[] order = order(homes);
        this.memory = Slab.of(allocator, bytes(order.length, space));
        this.places = places().put(0, order);
        this.words = words();
        IntStream.range(0, starts.length - 1).parallel().forEach(partition -> fill(partition, vectors, order));
    }

    /** Of a segment, as {@link #write} left it. */
    Codes(ArrowRecordBatch stored, Space space, boolean partitioned) {
        this.space = space;
        this.partitioned = partitioned;
        IntBuffer header = Slab.view(stored.getBuffers().get(0)).asIntBuffer();
        this.mean = new float[space.dimension()];
        for (int d = 0; d < mean.length; d++) {
            mean[d] = Float.intBitsToFloat(header.get());
        }
        this.starts = new int[(partitioned ? space.centroids.count() : 1) + 1];
        int[] tooLong = new int[header.get(starts).remaining()];
        header.get(tooLong);
        this.outliers = ImmutableIntArray.copyOf(tooLong);
        this.memory = stored.getBuffers().get(1);
        this.places = places();
        this.words = words();
        memory.getReferenceManager().retain();
    }

    /** Encodes a group into a segment: one buffer with the mean, the starts and the outliers, and one with the rows. */
    static void write(ResidentColumn vectors, Space space, boolean partitioned, WriteChannel out) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                Codes codes = new Codes(vectors, space, partitioned, allocator);
                ArrowBuf header = Slab.of(
                        allocator,
                        (long) Integer.BYTES * (codes.mean.length + codes.starts.length + codes.outliers.length()))) {
            header.clear();
            Floats.asList(codes.mean).forEach(header::writeFloat);
            IntStream.concat(IntStream.of(codes.starts), codes.outliers.stream())
                    .forEach(header::writeInt);
            try (ArrowRecordBatch batch =
                    new ArrowRecordBatch(0, List.of(), List.of(header, codes.memory.slice(0, codes.bytes())))) {
                MessageSerializer.serialize(out, new Schema(List.of()));
                MessageSerializer.serialize(out, batch);
            }
        }
    }

    private IntBuffer places() {
        return Slab.view(memory).asIntBuffer();
    }

    private ShortBuffer words() {
        return Slab.view(memory)
                .position(starts[starts.length - 1] * Integer.BYTES)
                .asShortBuffer();
    }

    private void fill(int partition, ResidentColumn vectors, int[] order) {
        float[] vector = new float[space.dimension()];
        short[] tile = new short
                [Math.min(space.tileRows(), starts[partition + 1] - starts[partition]) * (space.words() + TERMS)];
        for (int first = starts[partition]; first < starts[partition + 1]; first += space.tileRows()) {
            int rows = Math.min(space.tileRows(), starts[partition + 1] - first);
            for (int row = 0; row < rows; row++) {
                vectors.read(order[first + row], vector);
                space.metric.prepare(new Vectors(vector, vector.length));
                space.rotate(vector);
                encode(vector, centre(partition), tile, row, rows);
            }
            words.put(first * (space.words() + TERMS), tile, 0, rows * (space.words() + TERMS));
        }
    }

    static long bytes(long rows, Space space) {
        return rows * ((space.words() + TERMS) * Short.BYTES + Integer.BYTES);
    }

    boolean isPartitioned() {
        return partitioned;
    }

    /** Rotated. The centroids of an index for the dot product have length one, and lie nowhere near its rows. */
    float[] centre(int partition) {
        return partitioned && space.metric != Metric.DOT ? space.rotatedCentroid(partition) : mean;
    }

    /** A partition is cut into tiles, which hold word 0 of all their rows, then word 1, and so on. Only arrays are read alike by the Vector API of every JDK. */
    void copyTile(int first, int rows, short[] into) {
        words.get(first * (space.words() + TERMS), into, 0, rows * (space.words() + TERMS));
    }

    /** Reads a word of a partition, so that the processor fetches it while it waits for others. */
    int touch(int partition) {
        return starts[partition] < starts[partition + 1] ? words.get(starts[partition] * (space.words() + TERMS)) : 0;
    }

    /** @param at a row's first term in a tile of so many rows */
    static float squares(short[] tile, int at, int rows) {
        return Float.intBitsToFloat(tile[at] << Short.SIZE | Short.toUnsignedInt(tile[at + rows]));
    }

    static float error(short[] tile, int at, int rows) {
        return Float.intBitsToFloat(tile[at + 3 * rows] << Short.SIZE);
    }

    /** A row's place in the group. */
    int place(int row) {
        return places.get(row);
    }

    @Override
    public long bytes() {
        return memory.capacity();
    }

    @Override
    public void close() {
        memory.close();
    }

    /** Gives each row's partition, and finds the mean. */
    private int[] place(ResidentColumn vectors, ImmutableIntArray.Builder tooLong) {
        int dimension = space.dimension();
        int[] homes = new int[vectors.rows()];
        Optional<CentroidSearch> search = partitioned
                ? Optional.of(new CentroidSearch(space.centroids, space.metric, homes.length))
                : Optional.empty();
        float[] vector = new float[dimension];
        float[] batch = new float[Math.min(homes.length, PLACED_AT_ONCE) * dimension];
        double[] sum = new double[dimension];
        long placed = 0;
        for (int first = 0; first < homes.length; first += PLACED_AT_ONCE) {
            int[] nearest = new int[Math.min(PLACED_AT_ONCE, homes.length - first)];
            for (int i = 0; i < nearest.length; i++) {
                double squares = vectors.read(first + i, vector) ? space.prepare(vector) : Double.NaN;
                if (squares <= Space.MAX_SQUARES) {
                    System.arraycopy(vector, 0, batch, i * dimension, dimension);
                    add(vector, sum);
                    placed++;
                } else {
                    homes[first + i] = NOWHERE;
                    if (!Double.isNaN(squares)) {
                        tooLong.add(first + i);
                    }
                }
            }
            search.ifPresent(centroids -> centroids.findOnAllCores(batch, nearest));
            for (int i = 0; i < nearest.length; i++) {
                homes[first + i] = homes[first + i] == NOWHERE ? NOWHERE : nearest[i];
            }
        }
        for (int d = 0; d < dimension; d++) {
            mean[d] = (float) (sum[d] / Math.max(1, placed));
        }
        space.rotate(mean);
        return homes;
    }

    private static void add(float[] vector, double[] sum) {
        for (int d = 0; d < sum.length; d++) {
            sum[d] += vector[d];
        }
    }

    /** Fills in the starts, and gives the rows partition by partition. */
    private int[] order(int[] homes) {
        IntStream.of(homes).filter(home -> home != NOWHERE).forEach(home -> starts[home + 1]++);
        Arrays.parallelPrefix(starts, Integer::sum);
        int[] order = new int[starts[starts.length - 1]];
        int[] next = starts.clone();
        IntStream.range(0, homes.length)
                .filter(row -> homes[row] != NOWHERE)
                .forEach(row -> order[next[homes[row]]++] = row);
        return order;
    }

    private void encode(float[] vector, float[] centre, short[] tile, int row, int rows) {
        double squares = 0;
        for (int d = 0; d < vector.length; d++) {
            vector[d] -= centre[d];
            squares += (double) vector[d] * vector[d];
        }
        double perStep = squares == 0 ? 0 : 1 / (STEP * Math.sqrt(squares / vector.length));
        double product = 0;
        float codeSquares = 0;
        for (int w = 0; w < space.words(); w++) {
            int word = 0;
            for (int d = w * SearchKernel.CODES_A_WORD, shift = 0;
                    shift < Short.SIZE && d < vector.length;
                    d++, shift += 4) {
                int code = Math.min(15, Math.max(0, (int) (vector[d] * perStep + 8)));
                product += (code - 7.5) * vector[d];
                codeSquares += (code - 7.5f) * (code - 7.5f);
                word |= code << shift;
            }
            tile[w * rows + row] = (short) word;
        }
        // So scaled, the codes differ from the vector only at a right angle to it. Rounding the query adds an error of
        // its own.
        double scale = squares == 0 ? 0 : squares / product;
        double length = scale * scale * codeSquares;
        double variance = Math.max(0, length - squares) / Math.max(1, vector.length - 1)
                + length / (4 * Math.pow(space.queryLength(), 2));
        int bits = Float.floatToRawIntBits(space.metric == Metric.DOT ? 0 : (float) squares);
        int at = space.words() * rows + row;
        tile[at] = (short) (bits >>> Short.SIZE);
        tile[at + rows] = (short) bits;
        tile[at + 2 * rows] = (short) ((Float.floatToRawIntBits((float) scale) + 0x8000) >>> Short.SIZE);
        tile[at + 3 * rows] = (short) ((Float.floatToRawIntBits((float)
                                Math.sqrt(variance + squares * Math.pow(ROUNDING / Shortlist.ERRORS, 2)))
                        + 0xffff)
                >>> Short.SIZE);
    }
}

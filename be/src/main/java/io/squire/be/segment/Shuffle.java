package io.squire.be.segment;

import com.google.common.primitives.Longs;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Groups encoded rows by partition, and keeps their order within each. Memory holds one run of rows; each full run is
 * sorted and goes to a temporary file, where it is a length and the rows for each partition in turn.
 */
public final class Shuffle implements Closeable {
    private final int partitions;
    private final int rowBytes;
    private final FileChannel file;
    private final ByteBuffer run;
    private final ByteBuffer sorted;
    private final int[] partitionOfRow;
    private final long[] sizes;
    private final List<Long> runStarts = new ArrayList<>();

    /** Takes rows, each a little-endian row id and its code. The buffer is valid only during the call. */
    interface Sink {
        void accept(ByteBuffer rows) throws IOException;
    }

    /** @param runRows how many rows to hold in memory, twice over */
    public Shuffle(Path directory, int partitions, int codeBytes, int runRows) throws IOException {
        this.partitions = partitions;
        rowBytes = Long.BYTES + codeBytes;
        run = ByteBuffer.allocate(runRows * rowBytes).order(ByteOrder.LITTLE_ENDIAN);
        sorted = ByteBuffer.allocate(run.capacity() + (partitions + 1) * Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        partitionOfRow = new int[runRows];
        sizes = new long[partitions];
        file = FileChannel.open(
                directory.resolve("shuffle"),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    public void add(int partition, long rowId, byte[] codes, int offset) throws IOException {
        if (!run.hasRemaining()) {
            spill();
        }
        partitionOfRow[run.position() / rowBytes] = partition;
        run.putLong(rowId).put(codes, offset, codeBytes());
        sizes[partition]++;
    }

    public long rows() {
        return Arrays.stream(sizes).sum();
    }

    int codeBytes() {
        return rowBytes - Long.BYTES;
    }

    /** The rows in each partition. */
    long[] sizes() {
        return sizes.clone();
    }

    /** Hands over all rows, from the first partition to the last. */
    void drain(Sink sink) throws IOException {
        spill();
        long[] positions = Longs.toArray(runStarts);
        int[] lengths = new int[positions.length];
        // Each read also fetches the length that follows, and the first fetches only that.
        for (int partition = -1; partition < partitions; partition++) {
            for (int i = 0; i < positions.length; i++) {
                sorted.clear().limit(lengths[i] + Integer.BYTES);
                while (sorted.hasRemaining()) {
                    if (file.read(sorted, positions[i] + sorted.position()) < 0) {
                        throw new EOFException("The temporary file of a build was cut short");
                    }
                }
                positions[i] += sorted.limit();
                int length = lengths[i];
                lengths[i] = sorted.getInt(length);
                sink.accept(sorted.position(0).limit(length));
            }
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void spill() throws IOException {
        int rows = run.position() / rowBytes;
        int[] next = new int[partitions];
        for (int row = 0; row < rows; row++) {
            next[partitionOfRow[row]] += rowBytes;
        }
        sorted.clear();
        for (int partition = 0; partition < partitions; partition++) {
            int length = next[partition];
            next[partition] = sorted.putInt(length).position();
            sorted.position(next[partition] + length);
        }
        for (int row = 0; row < rows; row++) {
            sorted.put(next[partitionOfRow[row]], run, row * rowBytes, rowBytes);
            next[partitionOfRow[row]] += rowBytes;
        }
        sorted.putInt(0).flip();
        runStarts.add(file.position());
        while (sorted.hasRemaining()) {
            file.write(sorted);
        }
        run.clear();
    }
}

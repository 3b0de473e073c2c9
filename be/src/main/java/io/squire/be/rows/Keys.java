package io.squire.be.rows;

import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.math.IntMath;
import io.squire.common.arrow.ArrowValues;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The keys of some rows, and a hash table of them. A key of one column with at most eight bytes is kept as it is, and any
 * other as 128 bits of its SHA-256. A key with a NULL equals none.
 */
public final class Keys {
    private static final int NONE = -1;
    private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

    private final long[] low;
    private final long[] high;
    private final int[] first;
    private final int[] next;
    private final BitSet present = new BitSet();

    /** Is told of two rows with the same key. */
    public interface Pairs {
        void accept(int own, int other) throws IOException;
    }

    public Keys(int rows) {
        low = new long[rows];
        high = new long[rows];
        next = new int[rows];
        first = new int[IntMath.ceilingPowerOfTwo(Math.max(2, rows))];
        Arrays.fill(first, NONE);
    }

    /** Of the named columns. */
    public static Keys of(RowSource source, List<String> columns) throws IOException {
        Keys keys = new Keys(source.rows());
        List<String> names = Lists.transform(source.fields(), Field::getName);
        int[] row = {0};
        source.each(batch -> {
            List<FieldVector> vectors = columns.stream()
                    .map(name -> batch.getVector(names.indexOf(name)))
                    .toList();
            for (int index = 0; index < batch.getRowCount(); index++) {
                keys.set(row[0]++, vectors, index);
            }
        });
        return keys;
    }

    /** Once for each row. */
    public void set(int row, List<FieldVector> columns, int index) {
        for (FieldVector column : columns) {
            if (column.isNull(index)) {
                return;
            }
        }
        if (columns.size() == 1
                && columns.get(0) instanceof BaseFixedWidthVector fixed
                && fixed.getTypeWidth() <= Long.BYTES) {
            for (byte part : bytes(fixed, index)) {
                low[row] = low[row] << Byte.SIZE | Byte.toUnsignedLong(part);
            }
        } else {
            Hasher hasher = Hashing.sha256().newHasher();
            for (FieldVector column : columns) {
                byte[] value = bytes(column, index);
                hasher.putInt(value.length).putBytes(value);
            }
            ByteBuffer digest = ByteBuffer.wrap(hasher.hash().asBytes());
            low[row] = digest.getLong();
            high[row] = digest.getLong();
        }
        int bucket = bucket(low[row]);
        next[row] = first[bucket];
        first[bucket] = row;
        present.set(row);
    }

    /** Finds every pair. It takes as long as the smaller side has rows. */
    public void join(Keys other, Pairs pairs) throws IOException {
        if (other.low.length < low.length) {
            other.join(this, (theirs, ours) -> pairs.accept(ours, theirs));
            return;
        }
        for (int row = present.nextSetBit(0); row >= 0; row = present.nextSetBit(row + 1)) {
            for (int at = other.find(other.first[other.bucket(low[row])], this, row);
                    at != NONE;
                    at = other.find(other.next[at], this, row)) {
                pairs.accept(row, at);
            }
        }
    }

    /** The nearest earlier row with the same key, if the rows were set in their order. */
    public OptionalInt earlier(int row) {
        int found = present.get(row) ? find(next[row], this, row) : NONE;
        return found == NONE ? OptionalInt.empty() : OptionalInt.of(found);
    }

    /** About how much memory it holds. */
    public long bytes() {
        return 20L * low.length + (long) Integer.BYTES * first.length;
    }

    private int find(int start, Keys source, int row) {
        int at = start;
        while (at != NONE && (low[at] != source.low[row] || high[at] != source.high[row])) {
            at = next[at];
        }
        return at;
    }

    private int bucket(long key) {
        return (int) (((key ^ (key >>> Integer.SIZE)) * GOLDEN_RATIO) >>> Long.numberOfLeadingZeros(first.length - 1));
    }

    private static byte[] bytes(ValueVector column, int index) {
        if (column instanceof BitVector bits) {
            return new byte[] {(byte) bits.get(index)};
        }
        if (column instanceof BaseFixedWidthVector fixed) {
            byte[] value = new byte[fixed.getTypeWidth()];
            fixed.getDataBuffer().getBytes((long) index * value.length, value);
            return value;
        }
        return ArrowValues.content(column, index);
    }
}

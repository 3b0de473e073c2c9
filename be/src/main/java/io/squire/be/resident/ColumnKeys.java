package io.squire.be.resident;

import com.google.common.math.IntMath;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.plan.Predicate;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.types.Types;

/**
 * Finds the rows of a resident chunk by the {@linkplain Predicate#keyOf integers that their values stand for}. The least and
 * greatest of each zone let it pass over most of a sorted column. Thread-safe until its column is closed.
 */
public final class ColumnKeys {
    /** A text of up to so many bytes has a key of its own. Longer ones share theirs. */
    public static final int WHOLE_TEXT_BYTES = 7;

    private static final int ZONE_ROWS = 1024;

    private final Types.MinorType type;
    private final int rows;
    private final int width;
    private final ByteBuffer values;
    private final ByteBuffer offsets;
    private final BitSet present;
    private final long[] least;
    private final long[] most;

    private ColumnKeys(FieldVector vector) {
        type = vector.getMinorType();
        rows = vector.getValueCount();
        boolean text = vector instanceof VariableWidthFieldVector;
        width = vector instanceof BaseFixedWidthVector fixed ? fixed.getTypeWidth() : 0;
        values = bytes(vector.getDataBuffer());
        offsets = text ? bytes(vector.getOffsetBuffer()) : values;
        present = BitSet.valueOf(bytes(vector.getValidityBuffer())).get(0, rows);
        least = new long[IntMath.divide(rows, ZONE_ROWS, RoundingMode.CEILING)];
        most = new long[least.length];
        long[] keys = new long[ZONE_ROWS];
        for (int zone = 0; zone < least.length; zone++) {
            int count = read(zone, keys);
            long[] some = Arrays.copyOf(keys, count);
            least[zone] = Longs.min(some);
            most[zone] = Longs.max(some);
        }
    }

    /** Empty for a type without keys. */
    static Optional<ColumnKeys> of(FieldVector vector) {
        boolean suits = vector instanceof VarCharVector
                || vector instanceof LargeVarCharVector
                || (vector instanceof BaseFixedWidthVector fixed
                        && fixed.getTypeWidth() <= Long.BYTES
                        && vector.getMinorType() != Types.MinorType.FIXEDSIZEBINARY);
        return suits ? Optional.of(new ColumnKeys(vector)) : Optional.empty();
    }

    /** Only equality of such keys has a meaning. */
    public static long keyOf(byte[] text) {
        return textKey(ByteBuffer.wrap(text).order(ByteOrder.LITTLE_ENDIAN), 0, text.length);
    }

    /** The rows that are not NULL. */
    public BitSet present() {
        return (BitSet) present.clone();
    }

    /** Both bounds are included. */
    public BitSet between(long from, long to) {
        long[] words = new long[least.length * ZONE_ROWS / Long.SIZE];
        long[] keys = new long[ZONE_ROWS];
        for (int zone = 0; zone < least.length; zone++) {
            int first = zone * ZONE_ROWS / Long.SIZE;
            if (from <= least[zone] && most[zone] <= to) {
                Arrays.fill(words, first, first + ZONE_ROWS / Long.SIZE, -1);
            } else if (from <= most[zone] && least[zone] <= to && from <= to) {
                read(zone, keys);
                mark(keys, from, to - from, words, first);
            }
        }
        return rowsOf(words);
    }

    /** The keys are in ascending order. */
    public BitSet among(long[] wanted) {
        if (wanted.length == 1) {
            return between(wanted[0], wanted[0]);
        }
        long[] words = new long[least.length * ZONE_ROWS / Long.SIZE];
        long[] keys = new long[ZONE_ROWS];
        for (int zone = 0; zone < least.length; zone++) {
            int next = Arrays.binarySearch(wanted, least[zone]);
            if (next >= 0 || (-next - 1 < wanted.length && wanted[-next - 1] <= most[zone])) {
                for (int row = 0, count = read(zone, keys); row < count; row++) {
                    words[(zone * ZONE_ROWS + row) / Long.SIZE] |=
                            (Arrays.binarySearch(wanted, keys[row]) < 0 ? 0L : 1L) << row;
                }
            }
        }
        return rowsOf(words);
    }

    /** Without a branch, which would be mispredicted for many rows: the borrow of an unsigned subtraction tells a key outside the span. */
    private static void mark(long[] keys, long from, long span, long[] words, int first) {
        for (int word = 0; word < ZONE_ROWS / Long.SIZE; word++) {
            long outside = 0;
            for (int bit = 0; bit < Long.SIZE; bit++) {
                long distance = keys[word * Long.SIZE + bit] - from;
                outside = outside >>> 1
                        | (((~span & distance) | (~(span ^ distance) & (span - distance))) & Long.MIN_VALUE);
            }
            words[first + word] = ~outside;
        }
    }

    private BitSet rowsOf(long[] words) {
        BitSet found = BitSet.valueOf(words);
        found.and(present);
        return found;
    }

    /** Returns the number of the zone's rows. */
    @CanIgnoreReturnValue
    private int read(int zone, long[] keys) {
        int first = zone * ZONE_ROWS;
        int count = Math.min(ZONE_ROWS, rows - first);
        if (width == Long.BYTES) {
            values.asLongBuffer().get(first, keys, 0, count);
            for (int row = 0; type == Types.MinorType.FLOAT8 && row < count; row++) {
                keys[row] = Predicate.keyOf(Double.longBitsToDouble(keys[row]));
            }
        } else if (type == Types.MinorType.VARCHAR) {
            for (int row = 0, start = offsets.getInt(first * Integer.BYTES); row < count; row++) {
                int end = offsets.getInt((first + row + 1) * Integer.BYTES);
                keys[row] = textKey(values, start, end - start);
                start = end;
            }
        } else {
            for (int row = 0; row < count; row++) {
                keys[row] = key(first + row);
            }
        }
        return count;
    }

    private long key(int row) {
        return switch (type) {
            case BIT -> values.get(row / Byte.SIZE) >> (row % Byte.SIZE) & 1;
            case TINYINT -> values.get(row);
            case UINT1 -> Byte.toUnsignedLong(values.get(row));
            case SMALLINT, FLOAT2 -> values.getShort(row * Short.BYTES);
            case UINT2 -> values.getChar(row * Short.BYTES);
            case UINT4 -> Integer.toUnsignedLong(values.getInt(row * Integer.BYTES));
            case FLOAT4 -> Predicate.keyOf(values.getFloat(row * Float.BYTES));
            case LARGEVARCHAR -> {
                long start = offsets.getLong(row * Long.BYTES);
                yield textKey(values, (int) start, (int) (offsets.getLong((row + 1) * Long.BYTES) - start));
            }
            default -> values.getInt(row * Integer.BYTES);
        };
    }

    /** Its first bytes, and above them its length as far as one byte holds that. */
    private static long textKey(ByteBuffer bytes, int start, int length) {
        int used = Math.min(length, WHOLE_TEXT_BYTES);
        long head = 0;
        if (start + Long.BYTES <= bytes.limit()) {
            head = bytes.getLong(start) & ((1L << (used * Byte.SIZE)) - 1);
        } else {
            for (int i = 0; i < used; i++) {
                head |= Byte.toUnsignedLong(bytes.get(start + i)) << (i * Byte.SIZE);
            }
        }
        return (long) Math.min(length, Byte.MAX_VALUE) << (WHOLE_TEXT_BYTES * Byte.SIZE) | head;
    }

    private static ByteBuffer bytes(ArrowBuf buffer) {
        return buffer.nioBuffer(0, Math.toIntExact(buffer.capacity())).order(ByteOrder.LITTLE_ENDIAN);
    }
}

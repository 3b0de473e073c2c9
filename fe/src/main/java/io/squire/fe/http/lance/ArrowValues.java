package io.squire.fe.http.lance;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import io.squire.common.ValueText;
import io.squire.thrift.TClock;
import io.squire.thrift.TValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Puts values into the vectors that {@link ArrowTypes} has chosen. */
final class ArrowValues {
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final long SECONDS_PER_DAY = 86_400;

    private ArrowValues() {}

    static void set(FieldVector vector, int index, TValue value) {
        switch (value.getSetField()) {
            case NONE -> vector.setNull(index);
            case TRUTH -> ((BitVector) vector).setSafe(index, value.getTruth() ? 1 : 0);
            case WHOLE, DECIMAL, SINGLE, REAL -> setNumber(vector, index, value);
            case TEXT, JSON, BYTES -> setBytes(vector, index, ValueText.bytes(value));
            case DATE, TIME, DATETIME ->
                setBits(
                        vector,
                        index,
                        ticks((TClock) value.getFieldValue(), vector.getField().getType()));
            case FLOATS -> {
                FloatBuffer floats = ValueText.floats(value);
                int start = startList(vector, index, floats.remaining());
                FloatingPointVector elements =
                        (FloatingPointVector) vector.getChildrenFromFields().get(0);
                for (int i = 0; i < floats.remaining(); i++) {
                    setFloat(elements, start + i, floats.get(i));
                }
            }
            case ITEMS -> {
                int start = startList(vector, index, value.getItems().size());
                FieldVector elements = vector.getChildrenFromFields().get(0);
                for (int i = 0; i < value.getItems().size(); i++) {
                    set(elements, start + i, value.getItems().get(i));
                }
            }
            case ENTRIES -> setEntries(vector, index, Lists.partition(value.getEntries(), 2));
        }
    }

    private static void setNumber(FieldVector vector, int index, TValue value) {
        if (vector instanceof FloatingPointVector floats) {
            double number = value.getFieldValue() instanceof Number given
                    ? given.doubleValue()
                    : Double.parseDouble(value.getDecimal());
            setFloat(floats, index, number);
        } else if (vector instanceof DecimalVector decimals) {
            decimals.setSafe(index, new BigDecimal(ValueText.of(value)).setScale(decimals.getScale()));
        } else if (vector instanceof Decimal256Vector decimals) {
            decimals.setSafe(index, new BigDecimal(ValueText.of(value)).setScale(decimals.getScale()));
        } else {
            setBits(
                    vector,
                    index,
                    value.isSetWhole() ? value.getWhole() : new BigInteger(value.getDecimal()).longValue());
        }
    }

    private static void setFloat(FloatingPointVector vector, int index, double number) {
        if (vector instanceof Float2Vector halves) {
            halves.setSafeWithPossibleTruncate(index, (float) number);
        } else {
            vector.setSafeWithPossibleTruncate(index, number);
        }
    }

    /** For every type that is stored as an integer. */
    private static void setBits(FieldVector vector, int index, long bits) {
        BaseFixedWidthVector fixed = (BaseFixedWidthVector) vector;
        fixed.setIndexDefined(index);
        for (int i = 0; i < fixed.getTypeWidth(); i++) {
            fixed.getDataBuffer().setByte((long) index * fixed.getTypeWidth() + i, (byte) (bits >> (i * Byte.SIZE)));
        }
    }

    private static void setBytes(FieldVector vector, int index, ByteBuffer value) {
        byte[] bytes = new byte[value.remaining()];
        value.get(bytes);
        if (vector instanceof FixedSizeBinaryVector fixed) {
            fixed.setSafe(index, bytes);
        } else {
            ((VariableWidthFieldVector) vector).setSafe(index, bytes);
        }
    }

    private static long ticks(TClock clock, ArrowType type) {
        long seconds = clock.getSeconds() - clock.getOffset_seconds();
        if (type instanceof ArrowType.Date date && date.getUnit() == DateUnit.DAY) {
            return Math.floorDiv(seconds, SECONDS_PER_DAY);
        }
        TimeUnit unit = type instanceof ArrowType.Time time
                ? time.getUnit()
                : type instanceof ArrowType.Timestamp stamp ? stamp.getUnit() : TimeUnit.MILLISECOND;
        long perSecond = LongMath.pow(1000, unit.getFlatbufID());
        return seconds * perSecond + clock.getNanos() / (NANOS_PER_SECOND / perSecond);
    }

    private static void setEntries(FieldVector vector, int index, List<List<TValue>> entries) {
        if (vector instanceof StructVector struct) {
            struct.setIndexDefined(index);
            IntStream.range(0, entries.size())
                    .forEach(i -> set(
                            struct.getChildrenFromFields().get(i),
                            index,
                            entries.get(i).get(1)));
            return;
        }
        int start = startList(vector, index, entries.size());
        StructVector pairs = (StructVector) vector.getChildrenFromFields().get(0);
        for (int i = 0; i < entries.size(); i++) {
            pairs.setIndexDefined(start + i);
            set(pairs.getChildrenFromFields().get(0), start + i, entries.get(i).get(0));
            set(pairs.getChildrenFromFields().get(1), start + i, entries.get(i).get(1));
        }
    }

    /** Returns the place of its first element. */
    private static int startList(FieldVector vector, int index, int size) {
        if (vector instanceof FixedSizeListVector fixed) {
            return fixed.startNewValue(index);
        }
        if (vector instanceof LargeListVector large) {
            long start = large.startNewValue(index);
            large.endValue(index, size);
            return Math.toIntExact(start);
        }
        int start = ((ListVector) vector).startNewValue(index);
        ((ListVector) vector).endValue(index, size);
        return start;
    }
}

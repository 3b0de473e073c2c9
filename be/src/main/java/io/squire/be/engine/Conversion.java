package io.squire.be.engine;

import com.google.common.primitives.Ints;
import io.squire.be.lance.Jsonb;
import io.squire.thrift.TField;
import java.util.Optional;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * How values of an Arrow type reach DuckDB.
 *
 * @param width bytes of a converted value
 * @param copy empty if the values stay as they are
 */
record Conversion(ArrowType type, int width, Optional<Copy> copy) {
    private static final ArrowType FLOAT = new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
    private static final int DECIMAL_BYTES = 16;
    private static final int NANOS_PER_MICRO = 1000;
    private static final int MILLIS_PER_DAY = 86_400_000;

    @FunctionalInterface
    interface Copy {
        void value(ArrowBuf from, ArrowBuf to, long index);
    }

    static Conversion of(ArrowType stored, TField described) {
        if (Jsonb.isStored(described, stored)) {
            // Its values differ in length, so the reader replaces the whole vector.
            return sharing(ArrowType.Utf8.INSTANCE);
        } else if (described.getNative_type().equals("bfloat16") && !stored.equals(FLOAT)) {
            // A bfloat16 is the upper half of a float.
            return copying(
                    FLOAT,
                    Float.BYTES,
                    (from, to, i) -> to.setInt(i * Float.BYTES, from.getShort(i * Short.BYTES) << Short.SIZE));
        } else if (stored instanceof ArrowType.FloatingPoint number
                && number.getPrecision() == FloatingPointPrecision.HALF) {
            return copying(
                    FLOAT,
                    Float.BYTES,
                    (from, to, i) -> to.setFloat(i * Float.BYTES, Float16.toFloat(from.getShort(i * Short.BYTES))));
        } else if (stored instanceof ArrowType.Decimal wide && wide.getBitWidth() > DECIMAL_BYTES * Byte.SIZE) {
            // The frontend sends none of more than 38 digits, so the upper half holds only the sign.
            return copying(
                    new ArrowType.Decimal(wide.getPrecision(), wide.getScale(), DECIMAL_BYTES * Byte.SIZE),
                    DECIMAL_BYTES,
                    (from, to, i) -> to.setBytes(i * DECIMAL_BYTES, from, i * 2 * DECIMAL_BYTES, DECIMAL_BYTES));
        } else if (stored instanceof ArrowType.Timestamp time) {
            return time.getUnit() == TimeUnit.NANOSECOND
                    ? toMicros(new ArrowType.Timestamp(TimeUnit.MICROSECOND, null))
                    : sharing(new ArrowType.Timestamp(time.getUnit(), null));
        } else if (stored instanceof ArrowType.Time time && time.getUnit() == TimeUnit.NANOSECOND) {
            return toMicros(new ArrowType.Time(TimeUnit.MICROSECOND, Long.SIZE));
        } else if (stored instanceof ArrowType.Date date && date.getUnit() == DateUnit.MILLISECOND) {
            // Some writers leave a time of day in, which DuckDB would round up before 1970.
            return copying(
                    new ArrowType.Date(DateUnit.DAY),
                    Integer.BYTES,
                    (from, to, i) -> to.setInt(
                            i * Integer.BYTES,
                            Ints.saturatedCast(Math.floorDiv(from.getLong(i * Long.BYTES), MILLIS_PER_DAY))));
        }
        return sharing(stored instanceof ArrowType.Duration ? new ArrowType.Int(Long.SIZE, true) : stored);
    }

    /** New values for the vector, which the caller must close. */
    Optional<ArrowBuf> apply(FieldVector vector, BufferAllocator allocator) {
        return copy.map(step -> {
            long bytes = (long) vector.getValueCount() * width;
            ArrowBuf from = vector.getDataBuffer();
            ArrowBuf to = allocator.buffer(bytes);
            for (long i = 0; i < vector.getValueCount(); i++) {
                step.value(from, to, i);
            }
            return to.writerIndex(bytes);
        });
    }

    /** Rounds down, as a scan prints them. */
    private static Conversion toMicros(ArrowType type) {
        return copying(
                type,
                Long.BYTES,
                (from, to, i) ->
                        to.setLong(i * Long.BYTES, Math.floorDiv(from.getLong(i * Long.BYTES), NANOS_PER_MICRO)));
    }

    private static Conversion copying(ArrowType type, int width, Copy copy) {
        return new Conversion(type, width, Optional.of(copy));
    }

    private static Conversion sharing(ArrowType type) {
        return new Conversion(type, 0, Optional.empty());
    }
}

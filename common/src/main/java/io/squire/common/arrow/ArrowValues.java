package io.squire.common.arrow;

import io.squire.thrift.TClock;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TValue;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Reads single values out of a {@link Page}, for the protocols that send them one by one. */
public record ArrowValues(ZoneId zone) {
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final long SECONDS_PER_DAY = 86_400;

    /** Throws {@link DateTimeException} at a time beyond the calendar. */
    public TValue of(TField type, ValueVector vector, int index) {
        if (vector.isNull(index)) {
            return TValue.none(true);
        }
        return switch (type.getKind()) {
            case BOOLEAN -> TValue.truth(((BitVector) vector).get(index) != 0);
            case TINYINT, SMALLINT, INT, BIGINT -> TValue.whole(integer(vector, index));
            case LARGEINT -> TValue.decimal(Long.toUnsignedString(integer(vector, index)));
            case FLOAT -> TValue.single(((FloatingPointVector) vector).getValueAsDouble(index));
            case DOUBLE -> TValue.real(((FloatingPointVector) vector).getValueAsDouble(index));
            case DECIMAL -> TValue.decimal(((BigDecimal) vector.getObject(index)).toPlainString());
            case TEXT -> TValue.text(content(vector, index));
            case JSON -> TValue.json(content(vector, index));
            case VARBINARY -> TValue.bytes(content(vector, index));
            case DATE -> TValue.date(clock(type, vector, index));
            case TIME -> TValue.time(clock(type, vector, index));
            case DATETIME, TIMESTAMPTZ -> TValue.datetime(clock(type, vector, index));
            case ARRAY, MAP, STRUCT -> nested(type, vector, index);
            case NULL_TYPE, UNSUPPORTED -> throw new IllegalStateException(type.getSql_type() + " has no values");
        };
    }

    private TValue nested(TField type, ValueVector vector, int index) {
        List<TValue> parts = new ArrayList<>();
        List<TField> children = type.getChildren();
        if (type.getKind() == TTypeKind.STRUCT) {
            for (int i = 0; i < children.size(); i++) {
                parts.add(TValue.text(
                        StandardCharsets.UTF_8.encode(children.get(i).getName())));
                parts.add(of(children.get(i), ((StructVector) vector).getChildByOrdinal(i), index));
            }
            return TValue.entries(parts);
        }
        boolean map = type.getKind() == TTypeKind.MAP;
        Span span = Span.of(vector, index);
        if (span.elements() instanceof Float4Vector floats
                && IntStream.range(span.start(), span.end()).noneMatch(floats::isNull)) {
            byte[] packed = new byte[span.size() * Float.BYTES];
            floats.getDataBuffer().getBytes((long) span.start() * Float.BYTES, packed);

            return TValue.floats(packed);
        }
        for (int at = span.start(); at < span.end(); at++) {
            for (int i = 0; i < children.size(); i++) {
                parts.add(of(
                        children.get(i),
                        map ? ((StructVector) span.elements()).getChildByOrdinal(i) : span.elements(),
                        at));
            }
        }
        return map ? TValue.entries(parts) : TValue.items(parts);
    }

    public static byte[] content(ValueVector vector, int index) {
        return vector instanceof VariableWidthFieldVector values ? values.get(index) : (byte[]) vector.getObject(index);
    }

    private TClock clock(TField type, ValueVector vector, int index) {
        try {
            Instant time = instant(vector, index);
            boolean zoned = type.getKind() == TTypeKind.TIMESTAMPTZ;
            int offset = time.atZone(zoned ? zone : ZoneOffset.UTC).getOffset().getTotalSeconds();
            TClock clock = new TClock(time.getEpochSecond() + offset, time.getNano(), type.getScale());
            return zoned ? clock.setOffset_seconds(offset) : clock;
        } catch (DateTimeException | ArithmeticException e) {
            throw new DateTimeException(
                    "Column " + type.getName() + " holds a date or time beyond the calendar (" + integer(vector, index)
                            + "); filter out that row",
                    e);
        }
    }

    /** Of a date, a time of day or a timestamp. */
    public static Instant instant(ValueVector vector, int index) {
        long ticks = integer(vector, index);
        ArrowType stored = vector.getField().getType();
        if (stored instanceof ArrowType.Date date) {
            return date.getUnit() == DateUnit.DAY
                    ? Instant.ofEpochSecond(ticks * SECONDS_PER_DAY)
                    : Instant.ofEpochMilli(ticks);
        }
        TimeUnit unit = stored instanceof ArrowType.Time day ? day.getUnit() : ((ArrowType.Timestamp) stored).getUnit();
        long perSecond = switch (unit) {
            case SECOND -> 1;
            case MILLISECOND -> 1_000;
            case MICROSECOND -> 1_000_000;
            case NANOSECOND -> NANOS_PER_SECOND;
        };
        return Instant.ofEpochSecond(
                Math.floorDiv(ticks, perSecond), Math.floorMod(ticks, perSecond) * (NANOS_PER_SECOND / perSecond));
    }

    /** Of any type that is stored as an integer. */
    static long integer(ValueVector vector, int index) {
        if (vector instanceof BaseIntVector integers) {
            return integers.getValueAsLong(index);
        }
        int width = ((BaseFixedWidthVector) vector).getTypeWidth();
        return width == Integer.BYTES
                ? vector.getDataBuffer().getInt((long) index * width)
                : vector.getDataBuffer().getLong((long) index * width);
    }
}

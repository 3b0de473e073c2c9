package io.squire.be.query;

import io.squire.be.dataset.Cells;
import io.squire.be.dataset.Jsonb;
import io.squire.be.dataset.Span;
import io.squire.be.error.BackendException;
import io.squire.thrift.TClock;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TValue;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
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
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.jspecify.annotations.Nullable;

/** Reads values out of Arrow vectors, and counts about how many bytes they take. Used by one thread. */
final class Values {
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final long SECONDS_PER_DAY = 86_400;

    private final ZoneId zone;
    private final Cells rows;
    private long bytes;

    Values(ZoneId zone, Cells rows) {
        this.zone = zone;
        this.rows = rows;
    }

    long bytes() {
        return bytes;
    }

    /** @param vector null if a struct around the value is NULL */
    TValue of(TField type, @Nullable ValueVector vector, int index) {
        bytes += Long.BYTES + Integer.BYTES;
        if (vector == null || type.getKind() == TTypeKind.NULL_TYPE || vector.isNull(index)) {
            return TValue.none(true);
        }
        DictionaryEncoding encoding = vector.getField().getDictionary();
        if (encoding != null) {
            return of(type, rows.dictionaries().lookup(encoding.getId()).getVector(), (int)
                    ((BaseIntVector) vector).getValueAsLong(index));
        }
        return switch (type.getKind()) {
            case BOOLEAN -> TValue.truth(((BitVector) vector).get(index) != 0);
            case TINYINT, SMALLINT, INT, BIGINT ->
                TValue.whole(
                        vector instanceof BaseIntVector integers ? integers.getValueAsLong(index) : raw(vector, index));
            case LARGEINT -> TValue.decimal(Long.toUnsignedString(raw(vector, index)));
            // A bfloat16 is the upper half of a float.
            case FLOAT ->
                TValue.single(
                        vector instanceof FloatingPointVector floats
                                ? floats.getValueAsDouble(index)
                                : Float.intBitsToFloat(
                                        vector.getDataBuffer().getShort((long) index * Short.BYTES) << Short.SIZE));
            case DOUBLE -> TValue.real(((FloatingPointVector) vector).getValueAsDouble(index));
            case DECIMAL -> TValue.decimal(((BigDecimal) vector.getObject(index)).toPlainString());
            case TEXT -> TValue.text(content(vector, index));
            case JSON ->
                TValue.json(
                        Jsonb.isStored(type, vector.getField().getType())
                                ? ByteBuffer.wrap(
                                        Jsonb.text(content(vector, index).array()))
                                : content(vector, index));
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
            byte[] packed = new byte[(span.end() - span.start()) * Float.BYTES];
            floats.getDataBuffer().getBytes((long) span.start() * Float.BYTES, packed);
            bytes += packed.length;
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

    private ByteBuffer content(ValueVector vector, int index) {
        byte[] content = vector instanceof VariableWidthFieldVector values
                ? values.get(index)
                : (byte[]) vector.getObject(index);
        bytes += content.length;
        return ByteBuffer.wrap(content);
    }

    private TClock clock(TField type, ValueVector vector, int index) {
        long ticks = raw(vector, index);
        ArrowType stored = vector.getField().getType();
        try {
            Instant time = stored instanceof ArrowType.Date date
                    ? date.getUnit() == DateUnit.DAY
                            ? Instant.ofEpochSecond(ticks * SECONDS_PER_DAY)
                            : Instant.ofEpochMilli(ticks)
                    : instant(
                            ticks,
                            stored instanceof ArrowType.Time day
                                    ? day.getUnit()
                                    : ((ArrowType.Timestamp) stored).getUnit());
            boolean zoned = type.getKind() == TTypeKind.TIMESTAMPTZ;
            int offset = time.atZone(zoned ? zone : ZoneOffset.UTC).getOffset().getTotalSeconds();
            TClock clock = new TClock(time.getEpochSecond() + offset, time.getNano(), type.getScale());
            return zoned ? clock.setOffset_seconds(offset) : clock;
        } catch (DateTimeException | ArithmeticException e) {
            throw BackendException.invalid("Column " + type.getName() + " holds a date or time beyond the calendar ("
                    + ticks + "); filter out that row");
        }
    }

    private static Instant instant(long ticks, TimeUnit unit) {
        long perSecond = switch (unit) {
            case SECOND -> 1;
            case MILLISECOND -> 1_000;
            case MICROSECOND -> 1_000_000;
            case NANOSECOND -> NANOS_PER_SECOND;
        };
        return Instant.ofEpochSecond(
                Math.floorDiv(ticks, perSecond), Math.floorMod(ticks, perSecond) * (NANOS_PER_SECOND / perSecond));
    }

    /** The stored integer of a type that is four or eight bytes wide. */
    private static long raw(ValueVector vector, int index) {
        int width = ((BaseFixedWidthVector) vector).getTypeWidth();
        return width == Integer.BYTES
                ? vector.getDataBuffer().getInt((long) index * width)
                : vector.getDataBuffer().getLong((long) index * width);
    }
}

package io.squire.be.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Utf8;
import io.squire.common.arrow.Span;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Puts the values of {@link ValueReader} into a column of any type, or throws {@link Misfit}. Only a float column rounds.
 * Text is read as the column's type, and as JSON for a list, a struct or a map.
 *
 * @param zone that of a time which names none, for a column with a zone
 */
record ValueWriter(ZoneId zone) {
    private static final ObjectReader JSON = JsonMapper.builder()
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build()
            .readerFor(Object.class);

    /** A target's rows must be set in ascending order. */
    void write(ValueVector target, int at, @Nullable Object given) {
        if (given == null) {
            return;
        }
        ArrowType type = target.getField().getType();
        boolean json = JsonColumns.isStored(target.getField());
        boolean binary = !json
                && (type instanceof ArrowType.Binary
                        || type instanceof ArrowType.LargeBinary
                        || type instanceof ArrowType.FixedSizeBinary);
        if (binary) {
            writeBytes(target, at, given);
            return;
        }
        Object value = given instanceof byte[] bytes ? text(bytes) : given;
        switch (type.getTypeID()) {
            case LargeBinary -> ((VariableWidthFieldVector) target).setSafe(at, JsonbEncoder.encode(value));
            case Utf8, LargeUtf8 ->
                ((VariableWidthFieldVector) target).setSafe(at, print(value).getBytes(UTF_8));
            case Bool -> ((BitVector) target).setSafe(at, truth(value) ? 1 : 0);
            case Int -> ((BaseIntVector) target).setWithPossibleTruncate(at, integer(value, (ArrowType.Int) type));
            case FloatingPoint -> writeFloat(target, at, Numerals.approximate(value));
            case Decimal -> writeDecimal(target, at, Numerals.exact(value), (ArrowType.Decimal) type);
            case Date, Time, Timestamp, Duration ->
                writeTicks((BaseFixedWidthVector) target, at, Times.ticks(value, type, zone));
            case List, LargeList, FixedSizeList, Map -> writeList(target, at, parsed(value, target.getField()));
            case Struct -> writeStruct((StructVector) target, at, parsed(value, target.getField()));
            default -> throw new Misfit("it holds only NULL");
        }
    }

    private static void writeBytes(ValueVector target, int at, Object value) {
        if (!(value instanceof byte[] || value instanceof String)) {
            throw new Misfit("it is neither bytes nor text");
        }
        byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
        if (target instanceof FixedSizeBinaryVector fixed) {
            if (bytes.length != fixed.getByteWidth()) {
                throw new Misfit("it has " + bytes.length + " bytes");
            }
            fixed.setSafe(at, bytes);
        } else {
            ((VariableWidthFieldVector) target).setSafe(at, bytes);
        }
    }

    private static String text(byte[] bytes) {
        if (!Utf8.isWellFormed(bytes)) {
            throw new Misfit("its bytes are not UTF-8");
        }
        return new String(bytes, UTF_8);
    }

    private static String print(Object value) {
        if (value instanceof List || value instanceof Map) {
            throw new Misfit("it is a list or a struct");
        }
        return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }

    private static boolean truth(Object value) {
        if (value instanceof String text && (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))) {
            return Boolean.parseBoolean(text);
        }
        BigDecimal number = Numerals.exact(value);
        if (number.signum() != 0 && number.compareTo(BigDecimal.ONE) != 0) {
            throw new Misfit("it is neither 0 nor 1");
        }
        return number.signum() != 0;
    }

    private static long integer(Object value, ArrowType.Int type) {
        BigInteger whole = rescaled(Numerals.exact(value), 0).toBigInteger();
        if (type.getIsSigned()
                ? whole.bitLength() >= type.getBitWidth()
                : whole.signum() < 0 || whole.bitLength() > type.getBitWidth()) {
            throw new Misfit("it is out of range");
        }
        return whole.longValue();
    }

    private static BigDecimal rescaled(BigDecimal number, int scale) {
        try {
            return number.setScale(scale, RoundingMode.UNNECESSARY);
        } catch (ArithmeticException e) {
            throw new Misfit("it has more decimal places than the column");
        }
    }

    private static void writeFloat(ValueVector target, int at, double value) {
        if (target instanceof Float2Vector halves) {
            halves.setSafeWithPossibleTruncate(at, (float) value);
        } else {
            ((FloatingPointVector) target).setSafeWithPossibleTruncate(at, value);
        }
        if (Double.isFinite(value) && Double.isInfinite(((FloatingPointVector) target).getValueAsDouble(at))) {
            throw new Misfit("it is out of range");
        }
    }

    private static void writeDecimal(ValueVector target, int at, BigDecimal value, ArrowType.Decimal type) {
        BigDecimal number = rescaled(value, type.getScale());
        if (number.precision() > type.getPrecision()) {
            throw new Misfit("it is out of range");
        }
        if (target instanceof Decimal256Vector wide) {
            wide.setSafe(at, number);
        } else {
            ((DecimalVector) target).setSafe(at, number);
        }
    }

    /** The vectors of dates and times have no setter in common. */
    private static void writeTicks(BaseFixedWidthVector target, int at, long ticks) {
        target.setIndexDefined(at);
        if (target.getTypeWidth() == Integer.BYTES) {
            target.getDataBuffer().setInt((long) at * Integer.BYTES, (int) ticks);
        } else {
            target.getDataBuffer().setLong((long) at * Long.BYTES, ticks);
        }
    }

    private void writeList(ValueVector target, int at, Object value) {
        Object elements = value;
        if (target instanceof MapVector map && value instanceof Map<?, ?> pairs) {
            List<Field> names = map.getDataVector().getField().getChildren();
            elements = pairs.entrySet().stream()
                    .map(pair -> {
                        Map<String, @Nullable Object> entry = new HashMap<>();
                        entry.put(names.get(0).getName(), pair.getKey());
                        entry.put(names.get(1).getName(), pair.getValue());
                        return entry;
                    })
                    .toList();
        }
        if (!(elements instanceof List<?> list)) {
            throw new Misfit("it is not a list");
        }
        if (target instanceof FixedSizeListVector fixed && fixed.getListSize() != list.size()) {
            throw new Misfit("it has " + list.size() + " elements");
        }
        Span span = Span.append(target, at, list.size());
        for (int i = 0; i < list.size(); i++) {
            write(span.elements(), span.start() + i, list.get(i));
        }
    }

    private void writeStruct(StructVector target, int at, Object value) {
        if (!(value instanceof Map<?, ?> members)) {
            throw new Misfit("it is not a struct");
        }
        if (!target.getChildFieldNames().containsAll(members.keySet())) {
            throw new Misfit("it has a member other than " + String.join(", ", target.getChildFieldNames()));
        }
        target.setIndexDefined(at);
        for (FieldVector member : target.getChildrenFromFields()) {
            write(member, at, members.get(member.getName()));
        }
    }

    private static Object parsed(Object value, Field column) {
        if (!(value instanceof String text)) {
            return value;
        }
        try {
            ObjectReader reader =
                    holdsOnlyFloats(column) ? JSON : JSON.with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
            return Objects.<Object>requireNonNullElse(reader.readValue(text), text);
        } catch (IOException e) {
            throw new Misfit("it is not JSON, as in [1, 2] or {\"a\": 1}");
        }
    }

    /** Other numbers must not pass through a double. */
    private static boolean holdsOnlyFloats(Field field) {
        return field.getChildren().isEmpty()
                ? field.getType() instanceof ArrowType.FloatingPoint
                : field.getChildren().stream().allMatch(ValueWriter::holdsOnlyFloats);
    }
}

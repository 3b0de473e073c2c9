package io.squire.be.query;

import com.google.common.base.Strings;
import io.squire.be.error.BackendException;
import io.squire.common.FloatText;
import io.squire.thrift.TTypeKind;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.Locale;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Prints a value that is not NULL and not nested. */
final class ScalarText {
    private static final DateTimeFormatter DATE_TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final long MILLIS_PER_DAY = 86_400_000;

    private final ZoneId zone;

    ScalarText(ZoneId zone) {
        this.zone = zone;
    }

    static byte[] bytes(Cell cell) {
        return cell.vector() instanceof VariableWidthFieldVector values
                ? values.get(cell.index())
                : (byte[]) cell.vector().getObject(cell.index());
    }

    String of(Cell cell) {
        try {
            return print(cell);
        } catch (DateTimeException | ArithmeticException e) {
            throw BackendException.invalid("Column " + cell.type().getName()
                    + " holds a date or time beyond the calendar (" + raw(cell) + "); filter out that row");
        }
    }

    private String print(Cell cell) {
        return switch (cell.type().getKind()) {
            case BOOLEAN -> Integer.toString(((BitVector) cell.vector()).get(cell.index()));
            case TINYINT, SMALLINT, INT, BIGINT ->
                Long.toString(
                        cell.vector() instanceof BaseIntVector integers
                                ? integers.getValueAsLong(cell.index())
                                : raw(cell));
            case LARGEINT -> Long.toUnsignedString(raw(cell));
            case FLOAT -> FloatText.of(single(cell));
            case DOUBLE -> FloatText.of(((FloatingPointVector) cell.vector()).getValueAsDouble(cell.index()));
            case DECIMAL -> ((BigDecimal) cell.vector().getObject(cell.index())).toPlainString();
            case TEXT, JSON -> new String(bytes(cell), StandardCharsets.UTF_8);
            case VARBINARY -> "0x" + HexFormat.of().withUpperCase().formatHex(bytes(cell));
            case DATE -> {
                boolean days = ((ArrowType.Date) arrowType(cell)).getUnit() == DateUnit.DAY;
                yield LocalDate.ofEpochDay(days ? raw(cell) : Math.floorDiv(raw(cell), MILLIS_PER_DAY))
                        .toString();
            }
            case TIME -> {
                Instant time = instant(cell, ((ArrowType.Time) arrowType(cell)).getUnit());
                yield DateTimeFormatter.ISO_LOCAL_TIME.format(
                                time.atOffset(ZoneOffset.UTC).withNano(0))
                        + fraction(cell, time);
            }
            case DATETIME, TIMESTAMPTZ -> {
                Instant time = instant(cell, ((ArrowType.Timestamp) arrowType(cell)).getUnit());
                ZoneId shown = cell.type().getKind() == TTypeKind.DATETIME ? ZoneOffset.UTC : zone;
                yield DATE_TIME.format(time.atZone(shown)) + fraction(cell, time);
            }
            case NULL_TYPE, UNSUPPORTED, ARRAY, STRUCT, MAP ->
                throw new IllegalStateException(cell.type().getSql_type() + " is not a scalar");
        };
    }

    private static float single(Cell cell) {
        if (cell.vector() instanceof FloatingPointVector floats) {
            return (float) floats.getValueAsDouble(cell.index());
        }
        // A bfloat16 is the upper half of a float.
        return Float.intBitsToFloat(
                cell.vector().getDataBuffer().getShort((long) cell.index() * Short.BYTES) << Short.SIZE);
    }

    private static Instant instant(Cell cell, org.apache.arrow.vector.types.TimeUnit unit) {
        long perSecond = switch (unit) {
            case SECOND -> 1;
            case MILLISECOND -> 1_000;
            case MICROSECOND -> 1_000_000;
            case NANOSECOND -> NANOS_PER_SECOND;
        };
        long ticks = raw(cell);
        return Instant.ofEpochSecond(
                Math.floorDiv(ticks, perSecond), Math.floorMod(ticks, perSecond) * (NANOS_PER_SECOND / perSecond));
    }

    private static String fraction(Cell cell, Instant time) {
        int scale = cell.type().getScale();
        return scale == 0
                ? ""
                : "."
                        + Strings.padStart(Integer.toString(time.get(ChronoField.NANO_OF_SECOND)), 9, '0')
                                .substring(0, scale);
    }

    private static ArrowType arrowType(Cell cell) {
        return cell.vector().getField().getType();
    }

    /** The stored integer of a type that is four or eight bytes wide. */
    private static long raw(Cell cell) {
        int width = ((BaseFixedWidthVector) cell.vector()).getTypeWidth();
        long at = (long) cell.index() * width;
        return width == Integer.BYTES
                ? cell.vector().getDataBuffer().getInt(at)
                : cell.vector().getDataBuffer().getLong(at);
    }
}

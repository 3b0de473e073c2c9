package io.squire.be.check;

import com.google.common.base.CaseFormat;
import java.util.Optional;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.util.Text;

/** Stored values as literals of Lance's SQL. */
final class Literals {
    private static final int MAX_TEXT = 4096;

    private Literals() {}

    static Optional<String> text(ValueVector column, int row) {
        return column.getObject(row) instanceof Text text ? Optional.of(text.toString()) : Optional.empty();
    }

    static String quoted(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    /** Empty for NULL, and for a value that has no literal. */
    static Optional<String> of(ValueVector column, int row) {
        if (column.isNull(row) || column.getField().getDictionary() != null) {
            return Optional.empty();
        }
        if (column instanceof BitVector bits) {
            return Optional.of(String.valueOf(bits.get(row) != 0));
        }
        if (column instanceof BaseIntVector numbers) {
            // Lance reads a bare number beyond 63 bits as a float.
            long value = numbers.getValueAsLong(row);
            return value == Long.MIN_VALUE || (value < 0 && column instanceof UInt8Vector)
                    ? Optional.empty()
                    : Optional.of(Long.toString(value));
        }
        if (column instanceof FloatingPointVector numbers) {
            double value = numbers.getValueAsDouble(row);
            return Optional.of(column instanceof Float4Vector ? "CAST(" + value + " AS FLOAT)" : Double.toString(value))
                    .filter(literal -> Double.isFinite(value));
        }
        if (column instanceof DateDayVector days) {
            return Optional.of("CAST(" + days.get(row) + " AS date)");
        }
        if (column instanceof DecimalVector decimals) {
            return Optional.of(cast(
                    quoted(decimals.getObject(row).toPlainString()),
                    "Decimal128(" + decimals.getPrecision() + ", " + decimals.getScale() + ")"));
        }
        if (column instanceof TimeStampVector times) {
            ArrowType.Timestamp type = (ArrowType.Timestamp) times.getField().getType();
            String unit = CaseFormat.UPPER_UNDERSCORE.to(
                    CaseFormat.UPPER_CAMEL, type.getUnit().name());
            String zone = type.getTimezone() == null ? "None" : "Some(\"" + type.getTimezone() + "\")";
            return Optional.of(cast(Long.toString(times.get(row)), "Timestamp(" + unit + ", " + zone + ")"));
        }
        return text(column, row).filter(text -> text.length() <= MAX_TEXT).map(Literals::quoted);
    }

    private static String cast(String literal, String arrowType) {
        return "arrow_cast(" + literal + ", " + quoted(arrowType) + ")";
    }
}

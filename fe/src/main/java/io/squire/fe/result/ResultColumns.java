package io.squire.fe.result;

import com.google.common.collect.Lists;
import io.squire.thrift.TField;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/** Chooses the MySQL type under which a value is sent. */
public final class ResultColumns {
    /** The protocol's mark for a float without a fixed number of decimals. */
    private static final int FLOATING = 31;

    private static final int MAX_LONG_DIGITS = 18;

    private ResultColumns() {}

    public static Column of(String label, TField field) {
        Column sent = asSent(label, field);
        return new Column(label, sent.type(), sent.length(), sent.decimals(), sent.nullable(), Optional.of(field));
    }

    private static Column asSent(String label, TField field) {
        int scale = field.getScale();
        int fraction = scale == 0 ? 0 : scale + 1;
        boolean nullable = field.isNullable();
        return switch (field.getKind()) {
            // Drivers read a TINY of length 1 as a boolean.
            case BOOLEAN -> new Column(label, Column.Type.TINY, 1, 0, nullable);
            case TINYINT -> new Column(label, Column.Type.TINY, 4, 0, nullable);
            case SMALLINT -> new Column(label, Column.Type.SHORT, 6, 0, nullable);
            case INT -> new Column(label, Column.Type.LONG, 11, 0, nullable);
            case BIGINT -> new Column(label, Column.Type.LONGLONG, 20, 0, nullable);
            case LARGEINT -> new Column(label, Column.Type.DECIMAL, 21, 0, nullable);
            case FLOAT -> new Column(label, Column.Type.FLOAT, 12, FLOATING, nullable);
            case DOUBLE -> real(label, nullable);
            case DECIMAL ->
                new Column(label, Column.Type.DECIMAL, field.getPrecision() + (scale == 0 ? 1 : 2), scale, nullable);
            case DATE -> new Column(label, Column.Type.DATE, 10, 0, nullable);
            case TIME -> new Column(label, Column.Type.TIME, 10 + fraction, scale, nullable);
            case DATETIME, TIMESTAMPTZ -> new Column(label, Column.Type.DATETIME, 19 + fraction, scale, nullable);
            case VARBINARY -> new Column(label, Column.Type.BLOB, Integer.MAX_VALUE, 0, nullable);
            case TEXT, JSON, ARRAY, STRUCT, MAP, NULL_TYPE, UNSUPPORTED -> Column.text(label);
        };
    }

    /** The narrowest type that holds all the values. */
    public static Column computed(String label, List<Value> values) {
        List<Value> present = values.stream().filter(value -> !value.isNull()).toList();
        if (present.isEmpty() || !present.stream().allMatch(Value::isNumber)) {
            return Column.text(label);
        }
        if (present.stream().anyMatch(Value.Real.class::isInstance)) {
            return real(label, true);
        }
        List<BigDecimal> numbers = Lists.transform(present, Value::toNumber);
        int scale = numbers.stream().mapToInt(BigDecimal::scale).reduce(0, Math::max);
        int digits = numbers.stream()
                .mapToInt(number -> number.precision() - number.scale())
                .reduce(1, Math::max);
        return scale == 0 && digits <= MAX_LONG_DIGITS
                ? Column.bigint(label)
                : new Column(label, Column.Type.DECIMAL, digits + scale + 2, Math.min(scale, FLOATING - 1), true);
    }

    public static Column real(String label, boolean nullable) {
        return new Column(label, Column.Type.DOUBLE, 22, FLOATING, nullable);
    }
}

package io.squire.fe.engine;

import com.google.common.base.CharMatcher;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import io.squire.thrift.TTypeKind;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * An expression in DuckDB's dialect that needs no parentheses around it.
 *
 * @param literal its value, if the frontend knows it
 */
record Typed(String sql, SqlType type, Collation collation, Optional<Value> literal) {
    /** A template may repeat its argument, so that nested calls could grow without bound. */
    static final int MAX_CHARS = 8 << 20;

    static final Typed NULL = constant("NULL", SqlType.NULL, Value.none());

    private static final Pattern PLACE = Pattern.compile("\\$([1-9*])");

    private static final CharMatcher HARMLESS = CharMatcher.inRange(' ', '~').and(CharMatcher.isNot('\''));

    Typed {
        checkLength(sql.length());
    }

    static void checkLength(long chars) {
        if (chars > MAX_CHARS) {
            throw SqlException.generic(
                    "The query is longer than " + MAX_CHARS + " characters once rendered for the engine; simplify it");
        }
    }

    static Typed column(String sql, SqlType type, Collation collation) {
        return new Typed(sql, type, collation, Optional.empty());
    }

    static Typed of(SqlType type, String template, Typed... arguments) {
        return of(type, template, List.of(arguments));
    }

    /** Fills in {@code $1} to {@code $9}, and {@code $*} with all arguments. The template must hold no text of a user. */
    static Typed of(SqlType type, String template, List<Typed> arguments) {
        String sql = PLACE.matcher(template)
                .replaceAll(place -> Matcher.quoteReplacement(
                        place.group(1).equals("*")
                                ? join(", ", arguments)
                                : arguments.get(Integer.parseInt(place.group(1)) - 1).sql));
        return computed(type, sql, arguments);
    }

    /** Casts, so that the engine's idea of the type cannot differ from ours. */
    static Typed computed(SqlType type, String sql, List<Typed> from) {
        return column("CAST(" + sql + " AS " + type.sql() + ")", type, Collation.of(from));
    }

    /** Not cast, which would hide comparisons and AND from the engine's choice of joins. */
    static Typed condition(String sql) {
        return column("(" + sql + ")", SqlType.BOOLEAN, Collation.CASELESS);
    }

    static String join(String separator, List<Typed> values) {
        checkLength(values.stream().mapToLong(value -> value.sql.length()).sum());
        return values.stream().map(Typed::sql).collect(Collectors.joining(separator));
    }

    static Typed of(Value value) {
        if (value instanceof Value.Numeric numeric) {
            return number(numeric.number());
        } else if (value instanceof Value.Real real) {
            return constant("'" + real.number() + "'", SqlType.DOUBLE, value);
        } else if (value instanceof Value.Moment) {
            return constant("'" + value.text() + "'", SqlType.DATETIME, value);
        }
        return value.isNull() ? NULL : text(value.text());
    }

    static Typed bool(boolean truth) {
        return constant(String.valueOf(truth), SqlType.BOOLEAN, Value.of(truth));
    }

    /** Text with a quote, or anything else that a lexer might care about, travels as hexadecimal digits. */
    static Typed text(String text) {
        String sql = HARMLESS.matchesAllOf(text)
                ? "'" + text + "'"
                : "decode(from_hex('" + HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8)) + "'))";
        return constant(sql, SqlType.TEXT, Value.of(text));
    }

    static Typed number(BigDecimal typed) {
        BigDecimal number = typed.setScale(Math.max(0, typed.scale()));
        Value value = new Value.Numeric(number);
        String digits = "'" + number.toPlainString() + "'";
        if (value.isBigint()) {
            return constant(digits, SqlType.BIGINT, value);
        }
        if (value.isExact()) {
            return constant(digits, SqlType.decimal(number.precision(), number.scale()), value);
        }
        return constant("'" + value.toBounded().doubleValue() + "'", SqlType.DOUBLE, value);
    }

    /** A number that the type holds, or for a float the nearest one. */
    static Typed number(BigDecimal number, SqlType type) {
        double nearest = type.is(TTypeKind.FLOAT) ? (float) number.doubleValue() : number.doubleValue();
        String digits =
                type.isFloating() && Double.isFinite(nearest) ? Double.toString(nearest) : number.toPlainString();
        return cast("'" + digits + "'", type);
    }

    static Typed none(SqlType type) {
        return cast("NULL", type);
    }

    Typed collated(Collation stated) {
        return new Typed(sql, type, stated, literal);
    }

    Optional<String> constantText() {
        return literal.filter(Value.Text.class::isInstance).map(Value::text);
    }

    Optional<BigDecimal> constantNumber() {
        return literal.filter(Value::isNumber).map(Value::toNumber);
    }

    private static Typed cast(String sql, SqlType type) {
        return computed(type, sql, List.of());
    }

    private static Typed constant(String sql, SqlType type, Value value) {
        return new Typed("CAST(" + sql + " AS " + type.sql() + ")", type, Collation.CASELESS, Optional.of(value));
    }
}

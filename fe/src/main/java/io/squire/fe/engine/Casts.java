package io.squire.fe.engine;

import com.google.common.math.LongMath;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression;
import io.squire.thrift.TTypeKind;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Optional;

/** Converts between types by MySQL's rules. Text that is not a value of the wanted type becomes NULL. */
final class Casts {
    private static final int WHOLE_SECONDS_CHARS = 19;
    private static final int DEFAULT_DIGITS = 10;
    /** A double holds this many digits exactly. */
    private static final int DOUBLE_DIGITS = 15;

    private final ZoneId zone;

    Casts(ZoneId zone) {
        this.zone = zone;
    }

    static Typed moment(Instant instant, SqlType type) {
        long micros = instant.getEpochSecond() * 1_000_000 + instant.get(ChronoField.MICRO_OF_SECOND);
        return Typed.of(type, "make_timestamp($1)", Typed.of(Value.of(micros)));
    }

    static SqlType common(List<Typed> values) {
        return values.stream().map(Typed::type).reduce(SqlType.NULL, SqlType::common);
    }

    ZoneId zone() {
        return zone;
    }

    List<Typed> all(List<Typed> values, SqlType type) {
        return values.stream().map(value -> to(value, type)).toList();
    }

    List<Typed> unified(List<Typed> values) {
        return all(values, common(values));
    }

    Typed to(Typed value, SqlType type) {
        SqlType from = value.type();
        if (from.equals(type)) {
            return value;
        }
        if (from.is(TTypeKind.NULL_TYPE) || (from.isText() && type.is(TTypeKind.TEXT))) {
            return Typed.of(type, "$1", value);
        }
        Optional<Typed> converted = switch (type.kind()) {
            case TEXT -> text(value, type);
            case JSON -> Optional.of(json(value));
            case VARBINARY -> Optional.of(Typed.of(type, "encode($1)", to(value, SqlType.TEXT)));
            case DATE, TIME, DATETIME, TIMESTAMPTZ -> temporal(value, type);
            case ARRAY -> array(value, type);
            default -> type.isNumeric() ? number(value, type) : Optional.empty();
        };
        return converted.orElseThrow(
                () -> SqlException.generic("A value of type " + from + " cannot be used as " + type));
    }

    /** A number as it is, and anything else as the number that arithmetic takes it for. */
    Typed numeric(Typed value) {
        if (value.type().isWhole() || value.type().is(TTypeKind.NULL_TYPE)) {
            return to(value, SqlType.BIGINT);
        }
        return value.type().isNumeric() ? value : to(value, SqlType.DOUBLE);
    }

    /** A date or a datetime, on the session's clock. */
    Typed calendar(Typed value) {
        if (value.type().is(TTypeKind.DATE)) {
            return value;
        }
        if (!value.type().isText()) {
            return to(value, SqlType.DATETIME.withScale(value.type().scale()));
        }
        return to(
                value,
                value.constantText()
                        .map(text -> text.contains(".")
                                ? SqlType.DATETIME.withScale(SqlType.MICROS)
                                : text.contains(":") ? SqlType.DATETIME : SqlType.DATE)
                        .orElse(SqlType.DATETIME.withScale(SqlType.MICROS)));
    }

    /** CAST and CONVERT. */
    Typed explicit(Typed value, Expression.Cast cast) {
        SqlType type = named(cast.type(), cast.sizes());
        if (cast.array()) {
            return to(value, SqlType.array(type));
        }
        Typed result = to(value, type);
        if (type.is(TTypeKind.TEXT) && !cast.sizes().isEmpty()) {
            return Typed.of(type, "left($1, " + Math.min(cast.sizes().get(0), Integer.MAX_VALUE) + ")", result);
        }
        if (cast.type().startsWith("unsigned")) {
            return Typed.of(type, "CAST($1 AS HUGEINT) & CAST('18446744073709551615' AS HUGEINT)", result);
        }
        if (type.is(TTypeKind.DATETIME) && type.scale() < SqlType.MICROS) {
            // Digits that are not shown must not decide a comparison.
            long step = LongMath.pow(10, SqlType.MICROS - type.scale());
            return Typed.of(type, "time_bucket(to_microseconds(" + step + "), $1)", result);
        }
        return result;
    }

    private static SqlType named(String name, List<Long> sizes) {
        return switch (name) {
            case "signed", "signed int", "signed integer", "bigint" -> SqlType.BIGINT;
            case "unsigned", "unsigned int", "unsigned integer" -> SqlType.UNSIGNED;
            case "int", "integer" -> SqlType.of(TTypeKind.INT);
            case "smallint" -> SqlType.of(TTypeKind.SMALLINT);
            case "tinyint" -> SqlType.of(TTypeKind.TINYINT);
            case "largeint" -> SqlType.decimal(SqlType.MAX_DIGITS, 0);
            case "boolean", "bool" -> SqlType.BOOLEAN;
            case "float" -> SqlType.FLOAT;
            case "double", "double precision", "real" -> SqlType.DOUBLE;
            case "decimal", "numeric" -> {
                int precision = size(sizes, 0, DEFAULT_DIGITS, SqlType.MAX_DIGITS);
                yield SqlType.decimal(precision, size(sizes, 1, 0, precision));
            }
            case "char", "nchar", "varchar", "string", "text" -> SqlType.TEXT;
            case "json" -> SqlType.JSON;
            case "binary", "varbinary" -> SqlType.BINARY;
            case "date" -> SqlType.DATE;
            case "time" -> SqlType.TIME.withScale(size(sizes, 0, 0, SqlType.MICROS));
            case "datetime", "timestamp" -> SqlType.DATETIME.withScale(size(sizes, 0, 0, SqlType.MICROS));
            default ->
                throw SqlException.generic("Unknown type '" + name
                        + "'; use SIGNED, UNSIGNED, DOUBLE, DECIMAL, CHAR, BINARY, DATE, TIME or DATETIME");
        };
    }

    private static int size(List<Long> sizes, int position, int otherwise, int max) {
        long size = position < sizes.size() ? sizes.get(position) : otherwise;
        if (size > max) {
            throw SqlException.generic("The type asks for " + size + " digits, and the limit is " + max);
        }
        return (int) size;
    }

    private Optional<Typed> text(Typed value, SqlType type) {
        SqlType from = value.type();
        int chars = WHOLE_SECONDS_CHARS + (from.scale() == 0 ? 0 : from.scale() + 1);
        return Optional.ofNullable(
                switch (from.kind()) {
                    case ARRAY, STRUCT, MAP -> null;
                    case BOOLEAN -> Typed.of(type, "CAST($1 AS INT)", value);
                    case FLOAT, DOUBLE ->
                        Typed.of(type, "replace(regexp_replace(CAST($1 AS VARCHAR), '\\.0$', ''), 'e+', 'e')", value);
                    case VARBINARY -> Typed.of(type, "decode($1, 'replace')", value);
                    case DATETIME, TIMESTAMPTZ ->
                        Typed.of(type, "left(strftime($1, '%Y-%m-%d %H:%M:%S.%f'), " + chars + ")", calendar(value));
                    default -> Typed.of(type, "$1", value);
                });
    }

    private Typed json(Typed value) {
        if (value.type().isText() || value.type().is(TTypeKind.VARBINARY)) {
            return Typed.of(SqlType.JSON, "CASE WHEN json_valid($1) THEN $1 END", to(value, SqlType.TEXT));
        }
        return Json.scalar(value.type().isNumeric() ? value : to(value, SqlType.TEXT));
    }

    private Optional<Typed> number(Typed value, SqlType type) {
        SqlType from = value.type();
        if (Json.is(value)) {
            return number(Json.numberText(value), type);
        }
        if (from.isText()) {
            if (type.is(TTypeKind.BOOLEAN)) {
                return number(to(value, SqlType.DOUBLE), type);
            }
            String source = type.isFloating() || type.scale() > 0 ? "$1" : "trunc(TRY_CAST($1 AS DECIMAL(38,10)))";
            return Optional.of(Typed.of(type, "TRY_CAST(" + source + " AS " + type.sql() + ")", value));
        }
        // DuckDB's own cast from a long decimal rounds twice.
        if (type.isFloating() && value.constantNumber().isPresent()) {
            return Optional.of(Typed.number(value.constantNumber().get(), type));
        } else if (type.isFloating() && from.precision() > DOUBLE_DIGITS) {
            return Optional.of(Typed.of(type, "CAST($1 AS VARCHAR)", value));
        }
        return from.isNumeric()
                ? Optional.of(Typed.of(type, type.is(TTypeKind.BOOLEAN) ? "$1 <> 0" : "$1", value))
                : Optional.empty();
    }

    private Optional<Typed> temporal(Typed value, SqlType type) {
        SqlType from = value.type();
        if (from.kind() == type.kind()) {
            return Optional.of(Typed.of(type, "$1", value));
        } else if (type.is(TTypeKind.TIMESTAMPTZ) && value.literal().orElse(null) instanceof Value.Moment now) {
            return Optional.of(moment(now.time().toInstant(), type));
        } else if (type.is(TTypeKind.TIMESTAMPTZ)) {
            return Optional.of(shift(to(value, SqlType.DATETIME), type, zone, ZoneOffset.UTC));
        } else if (from.is(TTypeKind.TIMESTAMPTZ)) {
            return temporal(shift(value, SqlType.DATETIME, ZoneOffset.UTC, zone), type);
        } else if (from.isText()) {
            return Optional.of(Typed.of(
                    type, "TRY_CAST($1 AS " + type.sql() + ")", Json.is(value) ? Json.unquoted(value) : value));
        }
        return from.isDayOrMoment()
                ? Optional.of(Typed.of(type, type.is(TTypeKind.TIME) ? "CAST($1 AS TIMESTAMP)" : "$1", value))
                : Optional.empty();
    }

    /** From the clock of one zone to that of another, one of which is UTC. */
    private Typed shift(Typed value, SqlType type, ZoneId from, ZoneId to) {
        if (zone.getRules().isFixedOffset()) {
            int seconds = to.getRules().getOffset(Instant.EPOCH).getTotalSeconds()
                    - from.getRules().getOffset(Instant.EPOCH).getTotalSeconds();
            return Typed.of(type, "$1 + to_seconds(" + seconds + ")", value);
        }
        return Typed.of(type, "timezone($3, timezone($2, $1))", value, name(from), name(to));
    }

    private static Typed name(ZoneId zone) {
        return Typed.text(zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId());
    }

    private static Optional<Typed> array(Typed value, SqlType type) {
        boolean fromText = value.type().isText()
                || (value.type().is(TTypeKind.ARRAY) && value.type().member(0).isText());
        if (fromText && !type.member(0).isNested()) {
            return Optional.of(Typed.of(type, "TRY_CAST($1 AS " + type.sql() + ")", value));
        }
        return value.type().is(TTypeKind.ARRAY) ? Optional.of(Typed.of(type, "$1", value)) : Optional.empty();
    }
}

package io.squire.fe.engine;

import io.squire.common.arrow.ArrowTypes;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Column;
import io.squire.fe.result.Value;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * The type of a value in the engine.
 *
 * @param scale decimal places of a decimal or of a time's seconds
 * @param members a struct's members, an array's element, or a map's key and value
 */
record SqlType(TTypeKind kind, int precision, int scale, List<Member> members, Clock clock) {
    static final int MAX_DIGITS = Value.MAX_DIGITS;
    static final int MICROS = 6;

    static final SqlType NULL = of(TTypeKind.NULL_TYPE);
    static final SqlType BOOLEAN = of(TTypeKind.BOOLEAN);
    static final SqlType BIGINT = of(TTypeKind.BIGINT);
    static final SqlType FLOAT = of(TTypeKind.FLOAT);
    static final SqlType DOUBLE = of(TTypeKind.DOUBLE);
    static final SqlType TEXT = of(TTypeKind.TEXT);
    static final SqlType JSON = of(TTypeKind.JSON);
    static final SqlType BINARY = of(TTypeKind.VARBINARY);
    static final SqlType DATE = of(TTypeKind.DATE);
    static final SqlType TIME = of(TTypeKind.TIME);
    static final SqlType DATETIME = of(TTypeKind.DATETIME);
    static final SqlType UNSIGNED = decimal(20, 0);

    record Member(String name, SqlType type) {}

    /**
     * What LanceDB's functions need to know of a time. SQL goes by the session's zone alone.
     *
     * @param comparedInStoredZone whether a time without a zone meets a timestamptz on the clock of that one's column
     */
    record Clock(String storedZone, boolean comparedInStoredZone) {
        static final Clock NONE = new Clock("UTC", false);

        static Clock of(TField field) {
            return field.getKind() == TTypeKind.TIMESTAMPTZ
                            && ArrowTypes.type(field) instanceof ArrowType.Timestamp stored
                    ? new Clock(stored.getTimezone(), false)
                    : NONE;
        }
    }

    static SqlType of(TTypeKind kind) {
        return new SqlType(kind, 0, 0, List.of(), Clock.NONE);
    }

    static SqlType decimal(int precision, int scale) {
        return new SqlType(
                TTypeKind.DECIMAL, Math.min(Math.max(precision, scale + 1), MAX_DIGITS), scale, List.of(), Clock.NONE);
    }

    static SqlType array(SqlType element) {
        return new SqlType(TTypeKind.ARRAY, 0, 0, List.of(new Member("item", element)), Clock.NONE);
    }

    /** Refuses a type that the engine cannot hold. */
    static SqlType of(TField field) {
        if (field.getKind() == TTypeKind.UNSUPPORTED) {
            throw SqlException.generic(
                    "Column " + field.getName() + " has a type that cannot be read; list the other columns instead");
        }
        if (field.getPrecision() > MAX_DIGITS) {
            throw SqlException.generic("Column " + field.getName() + " has more than " + MAX_DIGITS
                    + " digits, so only a plain SELECT of one table can return it");
        }
        return switch (field.getKind()) {
            case LARGEINT -> UNSIGNED;
            case DECIMAL -> decimal(field.getPrecision(), field.getScale());
            case ARRAY -> array(of(field.getChildren().get(0)));
            default ->
                new SqlType(
                        field.getKind(),
                        0,
                        field.getScale(),
                        field.isSetChildren()
                                ? field.getChildren().stream()
                                        .map(child -> new Member(child.getName(), of(child)))
                                        .toList()
                                : List.of(),
                        Clock.of(field));
        };
    }

    static SqlType of(Column column) {
        return switch (column.type()) {
            case TINY, SHORT, LONG, LONGLONG -> BIGINT;
            case FLOAT, DOUBLE -> DOUBLE;
            case DECIMAL -> decimal(MAX_DIGITS, column.decimals());
            case DATE -> DATE;
            case DATETIME -> DATETIME.withScale(column.decimals());
            default -> TEXT;
        };
    }

    /** The type that holds the values of both, as in CASE and UNION. */
    SqlType common(SqlType other) {
        if (equals(other) || other.is(TTypeKind.NULL_TYPE)) {
            return this;
        } else if (is(TTypeKind.NULL_TYPE)) {
            return other;
        } else if (isNumeric() && other.isNumeric()) {
            return commonNumber(other);
        } else if (is(TTypeKind.ARRAY) && other.is(TTypeKind.ARRAY)) {
            return array(member(0).common(other.member(0)));
        } else if (isNested() || other.isNested()) {
            throw SqlException.generic("Values of type " + this + " and " + other + " do not mix");
        } else if (kind == other.kind) {
            return withScale(Math.max(scale, other.scale));
        } else if (isDayOrMoment() && other.isDayOrMoment()) {
            return DATETIME.withScale(Math.max(scale, other.scale));
        }
        return is(TTypeKind.VARBINARY) || other.is(TTypeKind.VARBINARY) ? BINARY : TEXT;
    }

    SqlType withScale(int places) {
        return new SqlType(kind, precision, places, members, clock);
    }

    SqlType comparedInStoredZone() {
        return new SqlType(kind, precision, scale, members, new Clock(clock.storedZone(), true));
    }

    /** That of the column which a timestamptz comes from, and otherwise UTC. */
    ZoneId zone() {
        try {
            return ZoneId.of(clock.storedZone()).normalized();
        } catch (DateTimeException e) {
            throw SqlException.generic(
                    "A column has the unknown time zone '" + clock.storedZone() + "'; query it in SQL");
        }
    }

    SqlType member(int position) {
        return members.get(position).type();
    }

    boolean is(TTypeKind wanted) {
        return kind == wanted;
    }

    boolean isWhole() {
        return digits() > 0 && kind != TTypeKind.DECIMAL;
    }

    boolean isExact() {
        return digits() > 0;
    }

    boolean isFloating() {
        return kind == TTypeKind.FLOAT || kind == TTypeKind.DOUBLE;
    }

    boolean isNumeric() {
        return digits() > 0 || isFloating();
    }

    boolean isText() {
        return kind == TTypeKind.TEXT || kind == TTypeKind.JSON;
    }

    boolean isDayOrMoment() {
        return kind == TTypeKind.DATE || kind == TTypeKind.DATETIME || kind == TTypeKind.TIMESTAMPTZ;
    }

    boolean isNested() {
        return !members.isEmpty();
    }

    /** In DuckDB's dialect. A timestamptz is held as UTC, and members go by position, so that no stored name is in SQL. */
    String sql() {
        return switch (kind) {
            case NULL_TYPE, TEXT, JSON -> "VARCHAR";
            case VARBINARY -> "BLOB";
            case DATETIME, TIMESTAMPTZ -> "TIMESTAMP";
            case DECIMAL -> "DECIMAL(" + precision + "," + scale + ")";
            case ARRAY -> member(0).sql() + "[]";
            case MAP -> "MAP(" + member(0).sql() + ", " + member(1).sql() + ")";
            case STRUCT ->
                IntStream.range(0, members.size())
                        .mapToObj(i -> "m" + i + " " + member(i).sql())
                        .collect(Collectors.joining(", ", "STRUCT(", ")"));
            default -> kind.name();
        };
    }

    TField field(String name) {
        TField field = new TField(-1, name, true, kind, toString(), toString())
                .setPrecision(precision)
                .setScale(scale);
        members.forEach(member -> field.addToChildren(member.type().field(member.name())));
        return field;
    }

    @Override
    public String toString() {
        String name = kind.name().toLowerCase(Locale.ROOT);
        return isNested()
                ? members.stream()
                        .map(member -> member.type().toString())
                        .collect(Collectors.joining(",", name + "<", ">"))
                : name;
    }

    private SqlType commonNumber(SqlType other) {
        if (isFloating() || other.isFloating()) {
            return DOUBLE;
        }
        if (isWhole() && other.isWhole()) {
            return digits() > other.digits() ? this : other;
        }
        int places = Math.max(scale, other.scale);
        return decimal(Math.max(digits() - scale, other.digits() - other.scale) + places, places);
    }

    /** Zero unless the type is exact. */
    private int digits() {
        return switch (kind) {
            case BOOLEAN -> 1;
            case TINYINT -> 3;
            case SMALLINT -> 5;
            case INT -> 10;
            case BIGINT -> 19;
            case DECIMAL -> precision;
            default -> 0;
        };
    }
}

package io.squire.fe.result;

import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.Optional;

/**
 * A column of a result, as a client sees it.
 *
 * @param field its whole type, if a backend gives its values
 */
public record Column(String name, Type type, int length, int decimals, boolean nullable, Optional<TField> field) {
    private static final int TEXT_LENGTH = 65_535 * 4;

    /** What drivers are told, and information_schema says. */
    public enum Type {
        TINY,
        SHORT,
        LONG,
        FLOAT,
        DOUBLE,
        LONGLONG,
        DATE,
        TIME,
        DATETIME,
        DECIMAL,
        BLOB,
        STRING
    }

    public Column(String name, Type type, int length, int decimals, boolean nullable) {
        this(name, type, length, decimals, nullable, Optional.empty());
    }

    public static Column text(String name) {
        return new Column(name, Type.STRING, TEXT_LENGTH, 0, true);
    }

    public static Column bigint(String name) {
        return new Column(name, Type.LONGLONG, 20, 0, true);
    }

    /** A number from 0 to 1, to three places. */
    public static Column share(String name) {
        return new Column(name, Type.DECIMAL, 6, 3, true);
    }

    /** Whether it holds instants, shown in the session's time zone. MySQL calls such a DATETIME a TIMESTAMP. */
    public boolean isZoned() {
        return field.filter(stored -> stored.getKind() == TTypeKind.TIMESTAMPTZ).isPresent();
    }

    public Column named(String label) {
        return new Column(label, type, length, decimals, nullable, field);
    }

    /** Its whole type. One that the frontend computes is a bigint, a double or text. */
    public TField asField() {
        TTypeKind kind = switch (type) {
            case LONGLONG -> TTypeKind.BIGINT;
            case DOUBLE, DECIMAL -> TTypeKind.DOUBLE;
            default -> TTypeKind.TEXT;
        };
        return field.orElseGet(() -> new TField(-1, name, true, kind, "", ""));
    }
}

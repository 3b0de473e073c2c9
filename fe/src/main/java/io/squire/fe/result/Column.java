package io.squire.fe.result;

/** A column of a result, as a client sees it. */
public record Column(String name, Type type, int length, int decimals, boolean nullable) {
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

    public Column named(String label) {
        return new Column(label, type, length, decimals, nullable);
    }
}

package io.squire.fe.mysql;

import io.netty.buffer.ByteBuf;
import java.util.stream.Stream;

/** A column of a result, as a client sees it. */
public record Column(String name, Type type, int length, int decimals, boolean nullable) {
    private static final int TEXT_LENGTH = 65_535 * 4;
    private static final int NOT_NULL_FLAG = 1;
    private static final int BINARY_FLAG = 128;

    /** The protocol's column types. */
    public enum Type {
        TINY(1),
        SHORT(2),
        LONG(3),
        FLOAT(4),
        DOUBLE(5),
        LONGLONG(8),
        DATE(10),
        TIME(11),
        DATETIME(12),
        DECIMAL(246),
        BLOB(252),
        STRING(253);

        private final int code;

        Type(int code) {
            this.code = code;
        }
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

    void define(ByteBuf out) {
        boolean text = type == Type.STRING;
        // Catalog, database, table and its original, name and its original.
        Stream.of("def", "", "", "", name, name).forEach(part -> Wire.writeCounted(out, part));
        out.writeByte(0x0c)
                .writeShortLE(text ? Wire.UTF8MB4 : Wire.BINARY)
                .writeIntLE(length)
                .writeByte(type.code)
                .writeShortLE((nullable ? 0 : NOT_NULL_FLAG) | (text ? 0 : BINARY_FLAG))
                .writeByte(decimals)
                .writeZero(2);
    }
}

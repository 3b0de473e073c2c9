package io.squire.fe.mysql;

import com.google.common.collect.ImmutableMap;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Spells NaN and the infinities in the text protocol. MySQL has none, so no one spelling suits every driver. */
record NonFiniteFloats(ImmutableMap<ByteBuffer, ByteBuffer> spellings) {
    /**
     * npm's mysql2 takes any letter but an exponent's for a digit, so that NaN would be 3520. It overflows to infinity
     * as it should, and reads an exponent without digits as NaN.
     */
    private static final ImmutableMap<ByteBuffer, ByteBuffer> MYSQL2 = ImmutableMap.of(
            ascii("NaN"), ascii("e999"), ascii("Infinity"), ascii("1e999"), ascii("-Infinity"), ascii("-1e999"));

    static NonFiniteFloats forDriver(String name) {
        return new NonFiniteFloats(name.equals("Node-MySQL-2") ? MYSQL2 : ImmutableMap.of());
    }

    ByteBuffer spell(Column column, ByteBuffer value) {
        boolean floating = column.type() == Column.Type.DOUBLE || column.type() == Column.Type.FLOAT;
        return floating && !spellings.isEmpty() ? spellings.getOrDefault(value, value) : value;
    }

    private static ByteBuffer ascii(String text) {
        return ByteBuffer.wrap(text.getBytes(StandardCharsets.US_ASCII)).asReadOnlyBuffer();
    }
}

package io.squire.fe.mysql;

import io.squire.common.ValueText;
import io.squire.thrift.TValue;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Spells NaN and the infinities in the text protocol. MySQL has none, so no one spelling suits every driver. */
record NonFiniteFloats(boolean asOverflows) {
    /**
     * npm's mysql2 takes any letter but an exponent's for a digit, so that NaN would be 3520. It overflows to infinity
     * as it should, and reads an exponent without digits as NaN.
     */
    static NonFiniteFloats forDriver(String name) {
        return new NonFiniteFloats(name.equals("Node-MySQL-2"));
    }

    ByteBuffer spell(TValue value) {
        return asOverflows && value.getFieldValue() instanceof Double number && !Double.isFinite(number)
                ? StandardCharsets.US_ASCII.encode(number.isNaN() ? "e999" : number > 0 ? "1e999" : "-1e999")
                : ValueText.bytes(value);
    }
}

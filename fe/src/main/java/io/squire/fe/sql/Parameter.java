package io.squire.fe.sql;

import java.math.BigDecimal;
import java.nio.ByteBuffer;

/** The value of one {@code ?}. */
public sealed interface Parameter {
    record Null() implements Parameter {}

    record Numeral(BigDecimal value) implements Parameter {}

    record Bytes(ByteBuffer value) implements Parameter {}

    record Text(String value) implements Parameter {
        /** Leaves the value out, since it may be a secret. */
        @Override
        public String toString() {
            return "text";
        }
    }
}

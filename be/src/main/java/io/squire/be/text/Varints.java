package io.squire.be.text;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.lucene.store.ByteArrayDataOutput;

/** Writes Lucene's variable-length integers, which are also Lance's, into arrays. */
final class Varints {
    static final int MAX_BYTES = 5;

    private Varints() {}

    /** Returns the place after it. The array must have room. */
    static int put(byte[] bytes, int at, int value) {
        ByteArrayDataOutput out = new ByteArrayDataOutput(bytes, at, bytes.length - at);
        try {
            out.writeVInt(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.getPosition();
    }
}

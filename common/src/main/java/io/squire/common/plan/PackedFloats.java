package io.squire.common.plan;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A query vector as it is sent: little-endian floats. */
public final class PackedFloats {
    private PackedFloats() {}

    public static ByteBuffer pack(float[] vector) {
        ByteBuffer bytes = ByteBuffer.allocate(vector.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asFloatBuffer().put(vector);
        return bytes;
    }

    public static float[] unpack(byte[] bytes) {
        float[] vector = new float[bytes.length / Float.BYTES];
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(vector);
        return vector;
    }
}

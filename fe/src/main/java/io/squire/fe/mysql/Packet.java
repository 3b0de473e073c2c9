package io.squire.fe.mysql;

import io.netty.buffer.ByteBuf;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import org.jspecify.annotations.Nullable;

/**
 * One message from the client.
 *
 * @param sequence the number of its last frame
 * @param payload unpooled heap memory, so it needs no release; null if the message was over the limit
 */
record Packet(int sequence, @Nullable ByteBuf payload) {
    /** A frame of this length is continued by the next. */
    static final int FULL_FRAME = 0xffffff;

    static final int HEADER_BYTES = 4;

    int size() {
        return payload == null ? 0 : payload.capacity();
    }

    ByteBuf payloadWithin(int limit) {
        if (payload == null) {
            throw new SqlException(
                    ErrorCode.PACKET_TOO_LARGE,
                    "The packet is larger than the limit of " + limit + " bytes; send a shorter one");
        }
        return payload;
    }
}

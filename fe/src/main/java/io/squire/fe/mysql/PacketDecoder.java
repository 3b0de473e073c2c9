package io.squire.fe.mysql;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins frames into packets. Memory grows only with the bytes that really arrive. A packet over the limit is read to
 * its end and dropped, because a client that is still writing would not see the error.
 */
final class PacketDecoder extends ByteToMessageDecoder {
    private int limit;
    private @Nullable ByteArrayOutputStream payload = new ByteArrayOutputStream();
    private boolean inFrame;
    private boolean lastFrame;
    private int missing;
    private int sequence;

    PacketDecoder(int limit) {
        this.limit = limit;
    }

    void raiseLimit(int bytes) {
        limit = bytes;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) throws IOException {
        if (!inFrame) {
            if (in.readableBytes() < Packet.HEADER_BYTES) {
                return;
            }
            missing = in.readUnsignedMediumLE();
            sequence = in.readUnsignedByte();
            lastFrame = missing < Packet.FULL_FRAME;
            inFrame = true;
            if (payload != null && (long) payload.size() + missing > limit) {
                payload = null;
            }
        }
        int taken = Math.min(missing, in.readableBytes());
        if (payload == null) {
            in.skipBytes(taken);
        } else {
            in.readBytes(payload, taken);
        }
        missing -= taken;
        inFrame = missing > 0;
        if (!inFrame && lastFrame) {
            out.add(new Packet(sequence, payload == null ? null : Unpooled.wrappedBuffer(payload.toByteArray())));
            payload = new ByteArrayOutputStream();
        }
    }
}

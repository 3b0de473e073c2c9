package io.squire.fe.mysql;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.squire.fe.error.SqlException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Frames the packets of one reply and sends them in batches. Used by one thread at a time. */
final class PacketWriter {
    private static final int BATCH_BYTES = 64 * 1024;

    private final Channel channel;
    private final Optional<Backlog> backlog;
    private final ByteBuf payload = Unpooled.buffer();
    private ByteBuf batch = Unpooled.buffer();
    private int sequence;

    PacketWriter(Channel channel, int firstSequence) {
        this.channel = channel;
        this.backlog = Optional.ofNullable(channel.attr(Backlog.OF_CHANNEL).get());
        this.sequence = firstSequence;
    }

    static PacketWriter answering(Channel channel, Packet request) {
        return new PacketWriter(channel, request.sequence() + 1);
    }

    @CanIgnoreReturnValue
    PacketWriter packet(Consumer<ByteBuf> content) {
        content.accept(payload.clear());
        int length;
        do {
            length = Math.min(payload.readableBytes(), Packet.FULL_FRAME);
            batch.writeMediumLE(length).writeByte(sequence++).writeBytes(payload, length);
        } while (length == Packet.FULL_FRAME);
        if (batch.readableBytes() >= BATCH_BYTES) {
            flush();
        }
        return this;
    }

    @CanIgnoreReturnValue
    PacketWriter error(SqlException error) {
        return packet(out -> out.writeByte(0xff)
                .writeShortLE(error.code().number())
                .writeBytes(("#" + error.code().sqlState() + error.getMessage()).getBytes(StandardCharsets.UTF_8)));
    }

    /** The future completes once the socket has taken everything so far, or has closed. */
    @CanIgnoreReturnValue
    CompletableFuture<Void> flush() {
        CompletableFuture<Void> sent = new CompletableFuture<>();
        flushThen(() -> sent.complete(null));
        return sent;
    }

    /** The action runs on the event loop. */
    void flushThen(Runnable action) {
        int bytes = batch.readableBytes();
        backlog.ifPresent(all -> all.add(channel, bytes));
        channel.writeAndFlush(batch).addListener(result -> {
            backlog.ifPresent(all -> all.sent(channel, bytes));
            action.run();
        });
        batch = Unpooled.buffer();
    }

    void flushAndClose() {
        flushThen(() -> channel.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE));
    }
}

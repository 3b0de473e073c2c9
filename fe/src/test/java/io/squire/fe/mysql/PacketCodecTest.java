package io.squire.fe.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PacketCodecTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 70_000, Packet.FULL_FRAME - 1, Packet.FULL_FRAME, Packet.FULL_FRAME + 1})
    void aPacketSurvivesFramingHoweverTheBytesAreCut(int size) {
        Random random = new Random(size);
        byte[] payload = new byte[size];
        random.nextBytes(payload);
        ByteBuf wire = framed(payload);
        int frames = size / Packet.FULL_FRAME + 1;
        assertThat(wire.readableBytes()).isEqualTo(size + frames * Packet.HEADER_BYTES);

        EmbeddedChannel reader = new EmbeddedChannel(new PacketDecoder(Integer.MAX_VALUE));
        while (wire.isReadable()) {
            int most = random.nextBoolean() ? 3 : 100_000;
            reader.writeInbound(
                    Unpooled.copiedBuffer(wire.readSlice(Math.min(wire.readableBytes(), 1 + random.nextInt(most)))));
        }
        Packet packet = reader.readInbound();
        assertThat(packet.sequence()).isEqualTo(frames - 1);
        assertThat(Arrays.mismatch(ByteBufUtil.getBytes(packet.payload()), payload))
                .isEqualTo(-1);
        assertThat(reader.inboundMessages()).isEmpty();
    }

    @Test
    void aPacketOverTheLimitIsDroppedAndTheNextIsRead() {
        EmbeddedChannel reader = new EmbeddedChannel(new PacketDecoder(10));
        reader.writeInbound(framed(new byte[11]), framed(new byte[10]));
        assertThat(reader.<Packet>readInbound().payload()).isNull();
        assertThat(reader.<Packet>readInbound().size()).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"250, fa", "251, fcfb00", "65535, fcffff", "65536, fd000001", "16777216, fe0000000100000000"})
    void lengthsTakeTheShortestForm(long value, String hex) {
        ByteBuf buffer = Unpooled.buffer();
        Wire.writeLength(buffer, value);
        assertThat(ByteBufUtil.hexDump(buffer)).isEqualTo(hex);
        assertThat(Wire.readLength(buffer)).isEqualTo(value);
    }

    @Test
    void aDamagedConversationIsRefusedWithErrorsOfTheProtocol() {
        Random random = new Random(7);
        Set<Integer> errors = new HashSet<>();
        for (int i = 0; i < 3000; i++) {
            byte[] bytes = PacketFuzzer.sample();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            errors.addAll(PacketFuzzer.converse(bytes));
        }
        assertThat(PacketFuzzer.converse(PacketFuzzer.sample())).isEmpty();
        assertThat(errors).contains(1043, 1045, 1047, 1105, 1210, 1243);
    }

    private static ByteBuf framed(byte[] payload) {
        EmbeddedChannel channel = new EmbeddedChannel();
        new PacketWriter(channel, 0).packet(out -> out.writeBytes(payload)).flush();
        return Unpooled.wrappedBuffer(channel.outboundMessages().toArray(ByteBuf[]::new));
    }
}

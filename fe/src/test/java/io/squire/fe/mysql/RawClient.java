package io.squire.fe.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/** Sends what drivers do not. */
final class RawClient implements AutoCloseable {
    private final Socket socket;

    RawClient(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(60_000);
    }

    static byte[] response(int flags, String user, String database, String plugin) {
        ByteBuf out = Unpooled.buffer().writeIntLE(flags).writeZero(28);
        Wire.writeTerminated(out, user);
        out.writeByte(0);
        Wire.writeTerminated(out, database);
        Wire.writeTerminated(out, plugin);
        return ByteBufUtil.getBytes(out);
    }

    static RawClient loggedIn(int port, int flags) throws IOException {
        RawClient client = new RawClient(port);
        client.read();
        client.send(1, response(flags, "root", "", "caching_sha2_password"));
        assertThat(client.read()).startsWith("\0");
        return client;
    }

    void send(int sequence, byte[] payload) throws IOException {
        sendUnframed(ByteBufUtil.getBytes(Unpooled.buffer()
                .writeMediumLE(payload.length)
                .writeByte(sequence)
                .writeBytes(payload)));
    }

    void sendUnframed(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    int readByte() throws IOException {
        return socket.getInputStream().read();
    }

    void command(int code, String argument) throws IOException {
        send(0, ((char) code + argument).getBytes(StandardCharsets.ISO_8859_1));
    }

    /** One character for each byte. */
    @CanIgnoreReturnValue
    String read() throws IOException {
        byte[] header = socket.getInputStream().readNBytes(Packet.HEADER_BYTES);
        if (header.length == 0) {
            throw new EOFException();
        }
        return new String(
                socket.getInputStream()
                        .readNBytes(Unpooled.wrappedBuffer(header).readUnsignedMediumLE()),
                StandardCharsets.ISO_8859_1);
    }

    /** The number of the error that comes next; 0 if it is none. */
    int error() throws IOException {
        String packet = read();
        return packet.charAt(0) == 0xff ? packet.charAt(1) | packet.charAt(2) << 8 : 0;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}

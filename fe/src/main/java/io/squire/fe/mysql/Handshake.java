package io.squire.fe.mysql;

import io.netty.buffer.ByteBuf;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.service.Authenticator;
import io.squire.fe.session.ClientSession;
import io.squire.fe.state.Password.Method;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The exchange that opens a connection: greeting, response and, for some clients, a switch of method. */
final class Handshake {
    static final int PACKET_BYTES = 64 * 1024;

    private static final int NONCE_BYTES = 20;
    private static final int NONCE_HEAD = 8;
    private static final int FIXED_RESPONSE_BYTES = 28;

    private final Authenticator authenticator;
    private final Tls tls;
    private final InetAddress peer;
    private final int offered;
    private final Runnable startTls;
    private boolean secure;
    private final byte[] nonce = new byte[NONCE_BYTES];
    private Method method = Method.CACHING_SHA2_PASSWORD;
    private @Nullable Request request;

    /** What the client asked for; the database and the name of its driver are empty if it named none. */
    record Request(String user, String database, String driver) {}

    record Accepted(Request request, long account, boolean secure) {}

    /** {@code startTls} must put TLS under all later packets. */
    Handshake(MysqlServer.Shared server, InetAddress peer, Runnable startTls) {
        this.authenticator = server.authenticator();
        this.tls = server.tls();
        this.peer = peer;
        this.offered = Capabilities.OFFERED | (tls.context().isPresent() ? Capabilities.SSL : 0);
        this.startTls = startTls;
        for (int i = 0; i < NONCE_BYTES; i++) {
            // Printable, since some clients treat the nonce as a string.
            nonce[i] = (byte) ('!' + server.random().nextInt('~' - '!'));
        }
    }

    void greet(ByteBuf out, long connectionId) {
        Wire.writeTerminated(out.writeByte(10), ClientSession.VERSION);
        out.writeIntLE((int) connectionId)
                .writeBytes(nonce, 0, NONCE_HEAD)
                .writeByte(0)
                .writeShortLE(offered)
                .writeByte(Wire.UTF8MB4)
                .writeShortLE(2)
                .writeShortLE(offered >>> 16)
                .writeByte(NONCE_BYTES + 1)
                .writeZero(10)
                .writeBytes(nonce, NONCE_HEAD, NONCE_BYTES - NONCE_HEAD)
                .writeByte(0);
        Wire.writeTerminated(out, method.plugin());
    }

    /** Gives the request once the client is accepted, nothing while more must come, and throws to refuse it. */
    Optional<Accepted> read(ByteBuf in, PacketWriter writer) {
        try {
            return request == null
                    ? readResponse(in, writer)
                    : Optional.of(check(request, Wire.readBytes(in, in.readableBytes()), writer));
        } catch (IndexOutOfBoundsException e) {
            throw new SqlException(ErrorCode.BAD_HANDSHAKE, "Bad handshake; this port speaks the MySQL protocol", e);
        }
    }

    private Optional<Accepted> readResponse(ByteBuf in, PacketWriter writer) {
        int asked = in.readIntLE();
        if (!Capabilities.has(asked, Capabilities.PROTOCOL_41)) {
            throw new SqlException(ErrorCode.BAD_HANDSHAKE, "Bad handshake; use a client for MySQL 4.1 or later");
        }
        in.skipBytes(FIXED_RESPONSE_BYTES);
        if (Capabilities.has(asked, Capabilities.SSL) && !in.isReadable()) {
            if (tls.context().isEmpty()) {
                throw new SqlException(
                        ErrorCode.BAD_HANDSHAKE,
                        "This server does not offer TLS; turn it off in the client, or set ssl_certificate_path");
            }
            if (secure) {
                throw new SqlException(ErrorCode.BAD_HANDSHAKE, "Bad handshake; TLS has already started");
            }
            secure = true;
            startTls.run();
            return Optional.empty();
        }
        if (tls.required() && !secure) {
            throw new SqlException(ErrorCode.TLS_REQUIRED, "This server requires TLS; turn it on in the client");
        }
        int flags = asked & Capabilities.OFFERED;
        String user = Wire.readTerminated(in);
        byte[] proof = Wire.readBytes(
                in,
                Capabilities.has(flags, Capabilities.PLUGIN_AUTH_LENENC_DATA)
                        ? Wire.readLength(in)
                        : in.readUnsignedByte());
        String database = Capabilities.has(flags, Capabilities.CONNECT_WITH_DB) ? Wire.readTerminated(in) : "";
        String plugin = Capabilities.has(flags, Capabilities.PLUGIN_AUTH) ? Wire.readTerminated(in) : "";
        request = new Request(user, database, Capabilities.has(flags, Capabilities.CONNECT_ATTRS) ? driver(in) : "");
        if (!Capabilities.has(flags, Capabilities.PLUGIN_AUTH)) {
            method = Method.MYSQL_NATIVE_PASSWORD;
            return Optional.of(check(request, proof, writer));
        }

        if (plugin.equals(method.plugin())) {
            return Optional.of(check(request, proof, writer));
        }
        // A client that prefers another method may have left its proof out, so ask again.
        if (plugin.equals(Method.MYSQL_NATIVE_PASSWORD.plugin())) {
            method = Method.MYSQL_NATIVE_PASSWORD;
        }
        writer.packet(out -> {
            Wire.writeTerminated(out.writeByte(0xfe), method.plugin());
            out.writeBytes(nonce).writeByte(0);
        });
        return Optional.empty();
    }

    /** From the connection's attributes. Nothing needs them, so a client that garbles them may still log in. */
    private static String driver(ByteBuf in) {
        try {
            Wire.readLength(in);
            while (in.isReadable()) {
                String key = attribute(in);
                String value = attribute(in);
                if (key.equals("_client_name")) {
                    return value;
                }
            }
            return "";
        } catch (IndexOutOfBoundsException garbled) {
            return "";
        }
    }

    private static String attribute(ByteBuf in) {
        return new String(Wire.readBytes(in, Wire.readLength(in)), StandardCharsets.UTF_8);
    }

    private Accepted check(Request asked, byte[] sent, PacketWriter writer) {
        // Some clients spell "no password" as one zero byte.
        byte[] proof = sent.length == 1 && sent[0] == 0 ? new byte[0] : sent;
        long account =
                authenticator.authenticate(new Authenticator.Attempt(asked.user(), peer, method, nonce.clone(), proof));
        if (method == Method.CACHING_SHA2_PASSWORD && proof.length > 0) {
            // "Fast authentication succeeded".
            writer.packet(out -> out.writeByte(1).writeByte(3));
        }
        return new Accepted(asked, account, secure);
    }
}

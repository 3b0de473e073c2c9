package io.squire.fe.mysql;

import com.google.common.net.HostAndPort;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.squire.fe.audit.QueryRecord;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.session.ClientSession;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection; all of its state belongs to the event loop. It goes on reading while a command runs, which is how it
 * notices that the client has left.
 */
final class ClientHandler extends SimpleChannelInboundHandler<Packet> {
    private static final Logger LOG = LoggerFactory.getLogger(ClientHandler.class);
    private static final int PIPELINED_PACKETS = 64;
    private static final int PIPELINED_BYTES = 1 << 20;

    private final MysqlServer.Shared server;
    private final Channel channel;
    private final InetSocketAddress peer;
    private final long id;
    private final Handshake login;
    private final Queue<Packet> waiting = new ArrayDeque<>();
    private PacketDecoder decoder = new PacketDecoder(Handshake.PACKET_BYTES);
    private long waitingBytes;
    private boolean admitted;
    private boolean busy;
    private @Nullable Commands commands;
    private @Nullable Future<?> timeout;

    ClientHandler(MysqlServer.Shared server, Channel channel, InetSocketAddress peer, long id) {
        this.server = server;
        this.channel = channel;
        this.peer = peer;
        this.id = id;
        this.login = new Handshake(server, peer.getAddress(), this::startTls);
    }

    void attach() {
        channel.pipeline().addLast(decoder, this);
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        PacketWriter writer = new PacketWriter(channel, 0);
        closeAfter(server.limits().loginTimeout());
        admitted = server.seats().tryAcquire();
        if (admitted) {
            busy = true;
            server.statements().execute(() -> greet(writer));
        } else {
            refuse(
                    writer,
                    new SqlException(
                            ErrorCode.TOO_MANY_CONNECTIONS,
                            "Too many connections: the limit is "
                                    + server.limits().connections() + "; close some, or raise qe_max_connection"));
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Packet packet) {
        waiting.add(packet);
        waitingBytes += packet.size();
        advance();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        cancelTimeout();
        waiting.clear();
        if (commands != null) {
            commands.close();
        }
        if (admitted) {
            server.seats().release();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (!(cause instanceof IOException || cause.getCause() instanceof IOException)) {
            LOG.warn("Closing connection {}", id, cause);
        }
        disconnect();
    }

    /** Off the event loop, since the users may have to be brought up to date first. */
    private void greet(PacketWriter writer) {
        try {
            server.authenticator().catchUp();
            writer.packet(out -> login.greet(out, id)).flushThen(this::resume);
        } catch (SqlException e) {
            writer.error(e).flushAndClose();
        }
    }

    private void resume() {
        busy = false;
        advance();
    }

    private void advance() {
        while (!busy && !waiting.isEmpty() && channel.isActive()) {
            Packet packet = waiting.remove();
            waitingBytes -= packet.size();
            PacketWriter writer = PacketWriter.answering(channel, packet);
            Commands ready = commands;
            if (ready == null) {
                logIn(packet, writer);
            } else {
                offload(writer, () -> ready.run(packet, writer));
            }
        }
        channel.config().setAutoRead(waiting.size() < PIPELINED_PACKETS && waitingBytes < PIPELINED_BYTES);
    }

    private void logIn(Packet packet, PacketWriter writer) {
        try {
            login.read(packet.payloadWithin(Handshake.PACKET_BYTES), writer)
                    .ifPresentOrElse(request -> open(request, writer), writer::flush);
        } catch (SqlException e) {
            refuse(writer, e);
        }
    }

    /** Removing the old decoder hands on what it has not read, which is the start of the TLS handshake. */
    private void startTls() {
        PacketDecoder plain = decoder;
        decoder = new PacketDecoder(Handshake.PACKET_BYTES);
        String name = channel.pipeline().context(plain).name();
        channel.pipeline()
                .addAfter(name, null, decoder)
                .addAfter(name, null, server.tls().context().orElseThrow().newHandler(channel.alloc()))
                .remove(plain);
    }

    private void open(Handshake.Accepted accepted, PacketWriter writer) {
        Handshake.Request request = accepted.request();
        String address =
                HostAndPort.fromParts(peer.getHostString(), peer.getPort()).toString();
        ClientSession session = server.sessions()
                .open(new ClientSession.Client(
                        id,
                        request.user(),
                        accepted.account(),
                        QueryRecord.Protocol.MYSQL,
                        address,
                        accepted.secure(),
                        this::disconnect));
        Commands opened = new Commands(server, session, request);
        commands = opened;
        decoder.raiseLimit(server.limits().packetBytes());
        offload(writer, () -> opened.welcome(request.database(), writer));
    }

    private void refuse(PacketWriter writer, SqlException error) {
        busy = true;
        writer.error(error).flushAndClose();
    }

    private void offload(PacketWriter writer, BooleanSupplier staysOpen) {
        busy = true;
        cancelTimeout();
        server.statements().execute(() -> {
            boolean open = false;
            try {
                open = staysOpen.getAsBoolean();
            } finally {
                boolean proceed = open;
                if (channel.isActive()) {
                    channel.eventLoop().execute(() -> finish(writer, proceed));
                }
            }
        });
    }

    private void finish(PacketWriter writer, boolean open) {
        if (!channel.isActive()) {
            return;
        }
        closeAfter(server.limits().idleTimeout());
        if (!open) {
            writer.flushAndClose();
            return;
        }
        // Replies must not pile up behind a client that sends and never reads.
        writer.flushThen(this::resume);
    }

    private void closeAfter(Duration delay) {
        cancelTimeout();
        timeout = channel.eventLoop().schedule(this::disconnect, delay.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void cancelTimeout() {
        if (timeout != null) {
            timeout.cancel(false);
        }
    }

    private void disconnect() {
        channel.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
    }
}

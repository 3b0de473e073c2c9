package io.squire.fe.mysql;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.squire.common.Messages;
import io.squire.fe.service.Authenticator;
import io.squire.fe.session.ClientSession;
import io.squire.fe.time.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Listens for MySQL clients. Sockets share a few event loops, and each running command has a thread. */
public final class MysqlServer implements AutoCloseable {

    private static final int MAX_EVENT_LOOPS = 4;
    /** Of the heap. */
    private static final int BACKLOG_SHARE = 4;

    private final Shared shared;
    private final EventLoopGroup loops;
    private final Channel listener;

    /** What all connections use. */
    record Shared(
            ServerLimits limits,
            Tls tls,
            Authenticator authenticator,
            ClientSession.Factory sessions,
            ExecutorService statements,
            Semaphore seats,
            CursorQuota cursors,
            SecureRandom random,
            AtomicLong questions,
            Clock clock,
            Instant started) {
        String statistics() {
            return "Uptime: " + Duration.between(started, clock.instant()).toSeconds() + "  Threads: "
                    + (limits.connections() - seats.availablePermits()) + "  Questions: " + questions.get();
        }
    }

    private MysqlServer(Shared shared, EventLoopGroup loops, Channel listener) {
        this.shared = shared;
        this.loops = loops;
        this.listener = listener;
    }

    public static MysqlServer start(
            InetSocketAddress address,
            ServerLimits limits,
            Tls tls,
            Authenticator authenticator,
            ClientSession.Factory sessions,
            Clock clock)
            throws IOException {
        Shared shared = new Shared(
                limits,
                tls,
                authenticator,
                sessions,
                Executors.newCachedThreadPool(Threads.named("statement")),
                new Semaphore(limits.connections()),
                new CursorQuota(limits.cursorDiskBytes()),
                new SecureRandom(),
                new AtomicLong(),
                clock,
                clock.instant());
        EventLoopGroup loops = new NioEventLoopGroup(
                Math.min(MAX_EVENT_LOOPS, Runtime.getRuntime().availableProcessors()), Threads.named("mysql-io"));
        AtomicLong connections = new AtomicLong();
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childAttr(Backlog.OF_CHANNEL, new Backlog(Runtime.getRuntime().maxMemory() / BACKLOG_SHARE))
                // Until the greeting is out. A request for TLS that had to wait would see its handshake read as
                // packets.
                .childOption(ChannelOption.AUTO_READ, false)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {

                        // The greeting has 32 bits for the id, and some drivers read them as signed.
                        long id = connections.getAndIncrement() % Integer.MAX_VALUE + 1;
                        new ClientHandler(shared, channel, channel.remoteAddress(), id).attach();
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        MysqlServer server = new MysqlServer(shared, loops, bound.channel());
        if (!bound.isSuccess()) {
            server.close();
            throw new IOException(Messages.of(bound.cause()), bound.cause());
        }
        return server;
    }

    public int port() {
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }

    /** Ends every connection. Statements are not interrupted, since that would read as KILL QUERY. */
    @Override
    public void close() {
        loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
        shared.statements().shutdown();
    }
}

package io.squire.be.service;

import com.google.common.io.ByteStreams;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.build.Trainings;
import io.squire.common.Messages;
import io.squire.common.secret.ClusterSecret;
import io.squire.thrift.BackendService;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.thrift.TException;
import org.apache.thrift.TProcessor;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TIOStreamTransport;
import org.apache.thrift.transport.TTransportException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves Thrift's binary protocol on unframed sockets, one thread for each. */
public final class ThriftServer implements Closeable {
    static final int MAX_CONNECTIONS = 4096;
    static final int MAX_REQUEST_BYTES = Trainings.MAX_BYTES + (16 << 20);

    private static final Logger LOG = LoggerFactory.getLogger(ThriftServer.class);
    private static final int MAX_ELEMENTS = 1 << 22;
    private static final int BUFFER_BYTES = 1 << 14;
    /** Lance plans a filter recursively on the caller's stack, and an overflow there ends the process. */
    private static final long STACK_BYTES = 64 << 20;

    private static final int HANDSHAKE_MS = 10_000;

    private final Optional<ClusterSecret> secret;
    private final ServerSocket listener;
    private final Set<Socket> connections = ConcurrentHashMap.newKeySet();

    private ThriftServer(ServerSocket listener, Optional<ClusterSecret> secret) {
        this.secret = secret;
        this.listener = listener;
    }

    public static ThriftServer bind(InetSocketAddress address, Optional<ClusterSecret> secret) throws IOException {
        ClusterSecret.requireBeyondLoopback(address.getAddress(), secret);
        if (secret.isEmpty()) {
            LOG.warn(
                    "Any program on this machine can call this backend, past all grants; start all nodes without --no-secret");
        }
        ServerSocket listener = new ServerSocket();
        try {
            listener.setReuseAddress(true);
            listener.bind(address, MAX_CONNECTIONS);
        } catch (IOException e) {
            listener.close();
            throw new IOException(
                    "port %d of %s is not available (%s); stop what uses it, or set be_port"
                            .formatted(address.getPort(), address.getHostString(), e.getMessage()),
                    e);
        }
        return new ThriftServer(listener, secret);
    }

    public int port() {
        return listener.getLocalPort();
    }

    public boolean hasClients() {
        return !connections.isEmpty();
    }

    public void serve(BackendService.Iface handler) {
        TProcessor processor = new BackendService.Processor<>(handler);
        start("be-accept", () -> {
            while (!listener.isClosed()) {
                accept(processor);
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket connection : connections) {
            connection.close();
        }
    }

    private void accept(TProcessor processor) {
        try {
            Socket socket = listener.accept();
            if (connections.size() >= MAX_CONNECTIONS) {
                LOG.warn("Refused a connection: {} are open", MAX_CONNECTIONS);
                socket.close();
                return;
            }
            connections.add(socket);
            start("be-call-" + socket.getPort(), () -> converse(socket, processor));
        } catch (IOException e) {
            if (!listener.isClosed()) {
                LOG.warn("Cannot accept a connection: {}", Messages.of(e));
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
            }
        }
    }

    private void converse(Socket socket, TProcessor processor) {
        try (socket) {
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            socket.setSoTimeout(HANDSHAKE_MS);
            Socket trusted = secret.isPresent() ? secret.get().secure(socket, false) : socket;
            socket.setSoTimeout(0);
            InputStream in = new BufferedInputStream(trusted.getInputStream(), BUFFER_BYTES);
            OutputStream out = new BufferedOutputStream(trusted.getOutputStream(), BUFFER_BYTES);
            while (!listener.isClosed()) {
                TBinaryProtocol protocol = new TBinaryProtocol(
                        new TIOStreamTransport(ByteStreams.limit(in, MAX_REQUEST_BYTES), out),
                        MAX_REQUEST_BYTES,
                        MAX_ELEMENTS);
                processor.process(protocol, protocol);
            }
        } catch (IOException | TTransportException e) {
            LOG.trace("A connection ended", e);
        } catch (TException e) {
            LOG.warn(
                    "Closed a connection that sent a malformed request ({})",
                    e.getClass().getSimpleName());
        } finally {
            connections.remove(socket);
        }
    }

    private static void start(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
    }
}

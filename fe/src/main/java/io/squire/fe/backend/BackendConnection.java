package io.squire.fe.backend;

import com.google.common.base.Stopwatch;
import com.google.common.net.HostAndPort;
import io.squire.thrift.BackendService;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One socket to a backend. Closing it from another thread ends a call that is waiting on it. */
final class BackendConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackendConnection.class);

    private final Socket socket;
    private final BackendService.Client client;
    private final Stopwatch sinceAnswer = Stopwatch.createUnstarted();

    private BackendConnection(Socket socket) throws TException {
        this.socket = socket;
        this.client = new BackendService.Client(new TBinaryProtocol(new TSocket(socket)));
    }

    static BackendConnection open(HostAndPort address, Duration timeout) throws IOException, TException {
        Socket socket = SocketChannel.open().socket();
        try {
            socket.connect(
                    new InetSocketAddress(address.getHost(), address.getPort()), Math.toIntExact(timeout.toMillis()));
            return new BackendConnection(socket);
        } catch (IOException | TException e) {
            socket.close();
            throw e;
        }
    }

    /** A zero timeout waits until the connection is closed. */
    <T> T call(Duration timeout, BackendCall<T> call) throws IOException, TException {
        socket.setSoTimeout(Math.toIntExact(timeout.toMillis()));
        T answer = call.on(client);
        sinceAnswer.reset().start();
        return answer;
    }

    /** Sends nothing: if the backend has closed its end, this host already knows. */
    boolean isOpenAndAnsweredWithin(Duration age) {
        if (!sinceAnswer.isRunning() || sinceAnswer.elapsed().compareTo(age) > 0) {
            return false;
        }
        SocketChannel channel = socket.getChannel();
        try {
            channel.configureBlocking(false);
            int read = channel.read(ByteBuffer.allocate(1));
            channel.configureBlocking(true);
            return read == 0;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Could not close a backend connection", e);
        }
    }
}

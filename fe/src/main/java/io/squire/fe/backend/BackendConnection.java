package io.squire.fe.backend;

import com.google.common.base.Stopwatch;
import io.squire.thrift.BackendService;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import javax.net.ssl.SSLSocket;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One socket to a backend. Closing it from another thread ends a call that is waiting on it. */
final class BackendConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackendConnection.class);

    private final SocketChannel channel;
    private final Socket socket;
    private final BackendService.Client client;
    private final Stopwatch sinceAnswer = Stopwatch.createUnstarted();

    /** The socket is the channel's own, or TLS over it. */
    BackendConnection(SocketChannel channel, Socket socket) throws TException {
        this.channel = channel;
        this.socket = socket;
        this.client = new BackendService.Client(new TBinaryProtocol(new TSocket(socket)));
    }

    /** A zero timeout waits until the connection is closed. */
    <T> T call(Duration timeout, BackendCall<T> call) throws IOException, TException {
        socket.setSoTimeout(Math.toIntExact(timeout.toMillis()));
        try {
            T answer = call.on(client);
            sinceAnswer.reset().start();
            return answer;
        } catch (TTransportException e) {
            // Thrift reads the start of a TLS alert as a length.
            if (e.getType() == TTransportException.MESSAGE_SIZE_LIMIT
                    && !sinceAnswer.isRunning()
                    && !(socket instanceof SSLSocket)) {
                throw new TTransportException(
                        "the answer is not Thrift; if the backend has a cluster secret, give this frontend the same",
                        e);
            }
            throw e;
        }
    }

    /** Sends nothing: if the backend has closed its end, this host already knows. */
    boolean isOpenAndAnsweredWithin(Duration age) {
        if (!sinceAnswer.isRunning() || sinceAnswer.elapsed().compareTo(age) > 0) {
            return false;
        }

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
            // Closing TLS would write to a peer that may not be reading.
            channel.close();
        } catch (IOException e) {
            LOG.debug("Could not close a backend connection", e);
        }
    }
}

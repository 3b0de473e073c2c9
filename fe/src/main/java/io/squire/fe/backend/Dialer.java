package io.squire.fe.backend;

import com.google.common.net.HostAndPort;
import io.squire.common.secret.ClusterSecret;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Optional;
import org.apache.thrift.TException;

/** Opens connections to one backend. */
record Dialer(HostAndPort address, Duration timeout, Optional<ClusterSecret> secret) {
    BackendConnection open() throws IOException, TException {
        SocketChannel channel = SocketChannel.open();
        try {
            Socket socket = channel.socket();
            int millis = Math.toIntExact(timeout.toMillis());
            socket.connect(new InetSocketAddress(address.getHost(), address.getPort()), millis);
            socket.setSoTimeout(millis);
            socket.setTcpNoDelay(true);
            return new BackendConnection(
                    channel, secret.isPresent() ? secret.get().secure(socket, true) : socket);
        } catch (IOException | TException e) {
            channel.close();
            throw e;
        }
    }
}

package io.squire.cli.local;

import com.google.common.net.InetAddresses;
import java.io.Closeable;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.random.RandomGenerator;

/**
 * Claims loopback ports for nodes that have yet to listen. The UDP port of the same number is the claim, so that two
 * clusters which start together cannot choose the same one, and no claim outlives its process.
 */
public final class PortClaims implements Closeable {
    // Below the range that systems give to outgoing connections, which could take the port of a node that is down.
    static final int FIRST = 15_000;
    static final int END = 32_000;
    private static final int MAX_TRIES = 1000;

    private final List<DatagramSocket> claims = new ArrayList<>();
    private final RandomGenerator random = new SplittableRandom();

    public int any() throws IOException {
        return anyBut(port -> false);
    }

    int anyBut(IntPredicate reserved) throws IOException {
        for (int i = 0; i < MAX_TRIES; i++) {
            int port = random.nextInt(FIRST, END);
            if (!reserved.test(port) && take(port)) {
                return port;
            }
        }
        throw new ClusterException("found no free loopback port from " + FIRST + " to " + END);
    }

    boolean take(int port) {
        InetAddress host = InetAddresses.forString(LocalCluster.HOST);
        try (ServerSocket probe = new ServerSocket(port, 1, host)) {
            claims.add(new DatagramSocket(probe.getLocalPort(), host));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void close() {
        claims.forEach(DatagramSocket::close);
    }
}

package io.squire.regression.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.SplittableRandom;

/** Loopback ports below the range of outgoing connections, which could take a port while its node is down. */
public final class FreePorts {
    private int last = 10_000 + new SplittableRandom().nextInt(4000);

    public int next() {
        while (true) {
            try (ServerSocket probe = new ServerSocket(++last, 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (IOException taken) {
                // The next may be free.
            }
        }
    }
}

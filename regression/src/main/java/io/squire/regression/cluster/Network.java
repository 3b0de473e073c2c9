package io.squire.regression.cluster;

import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.fe.time.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The paths between frontends, which a test can cut. Each frontend resolves the names of the others to a loopback address
 * of its own, where a relay listens; so the relay knows both ends. This needs all of 127/8, as on Linux.
 */
public final class Network implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Network.class);

    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("relay"));
    private final Set<Closeable> open = ConcurrentHashMap.newKeySet();
    private volatile int isolated = -1;

    static String host(int frontend) {
        return "fe" + frontend + ".test";
    }

    /** Starts the relays from one frontend, and gives the hosts file that leads it to them. */
    String connect(int from, List<Integer> ports) throws IOException {
        InetAddress relay = InetAddresses.forString("127.0." + (from + 1) + ".1");
        StringBuilder hosts = new StringBuilder("127.0.0.1 localhost\n");
        for (int to = 0; to < ports.size(); to++) {
            hosts.append(relay.getHostAddress()).append(' ').append(host(to)).append('\n');
            ServerSocket listener = new ServerSocket(ports.get(to), 64, relay);
            open.add(listener);
            int target = to;
            threads.execute(() -> accept(listener, () -> isolated == from || isolated == target));
        }
        return hosts.toString();
    }

    /** Bytes to and from this frontend are held back, as by a cable that is pulled. Clients and backends still reach it. */
    public void isolate(int frontend) {
        isolated = frontend;
    }

    public void heal() {
        isolated = -1;
    }

    @Override
    public void close() throws IOException {
        heal();
        threads.shutdownNow();
        for (Closeable socket : open) {
            socket.close();
        }
    }

    private void accept(ServerSocket listener, BooleanSupplier cut) {
        try {
            while (true) {
                Socket near = listener.accept();
                threads.execute(() -> relay(near, cut));
            }
        } catch (IOException | RejectedExecutionException e) {
            LOG.debug("The relay is closed", e);
        }
    }

    private void relay(Socket near, BooleanSupplier cut) {
        open.add(near);
        try (near;
                Socket far = new Socket(InetAddress.getLoopbackAddress(), near.getLocalPort())) {
            threads.execute(() -> pump(far, near, cut));
            pump(near, far, cut);
        } catch (IOException | RejectedExecutionException e) {
            LOG.debug("The frontend is down", e);
        } finally {
            open.remove(near);
        }
    }

    private static void pump(Socket from, Socket to, BooleanSupplier cut) {
        byte[] buffer = new byte[1 << 14];
        try (to) {
            to.setTcpNoDelay(true);
            for (int count = from.getInputStream().read(buffer);
                    count >= 0;
                    count = from.getInputStream().read(buffer)) {
                while (cut.getAsBoolean()) {
                    Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException e) {
            LOG.debug("A relayed connection ended", e);
        }
    }
}

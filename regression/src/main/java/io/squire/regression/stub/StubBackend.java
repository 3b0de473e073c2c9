package io.squire.regression.stub;

import static java.util.Objects.requireNonNull;

import com.google.common.reflect.Reflection;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.time.Threads;
import io.squire.thrift.BackendService;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TMemoryBuffer;
import org.apache.thrift.transport.TSocket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Thrift server on loopback that stands in front of a real backend, counts calls and misbehaves as told. */
public final class StubBackend implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StubBackend.class);

    private final int realPort;
    private final ServerSocket listener = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("stub"));
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Map<String, Behaviour> behaviours = new ConcurrentHashMap<>();
    private final Map<String, AtomicInteger> calls = new ConcurrentHashMap<>();

    public StubBackend(int realPort) throws IOException {
        this.realPort = realPort;
        threads.execute(this::accept);
    }

    public String address() {
        return listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
    }

    /** Applies to calls that arrive from now on. */
    @CanIgnoreReturnValue
    public <B extends Behaviour> B on(String method, B behaviour) {
        behaviours.put(method, behaviour);
        return behaviour;
    }

    public int calls(String method) {
        return counter(method).get();
    }

    /** Forwards everything again, and counts from zero. */
    public void reset() {
        behaviours.clear();
        calls.clear();
    }

    /** Breaks the open connections, as a restart does. */
    public void disconnect() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        disconnect();
        threads.shutdownNow();
    }

    private AtomicInteger counter(String method) {
        return calls.computeIfAbsent(method, unused -> new AtomicInteger());
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = listener.accept();
                sockets.add(socket);
                threads.execute(() -> serve(socket));
            }
        } catch (IOException | RejectedExecutionException e) {
            LOG.debug("The stub is closed", e);
        }
    }

    private void serve(Socket socket) {
        try (socket;
                Socket upstream = new Socket(InetAddress.getLoopbackAddress(), realPort)) {
            BackendService.Iface real = new BackendService.Client(new TBinaryProtocol(new TSocket(upstream)));
            AtomicReference<Exchange> current = new AtomicReference<>();
            BackendService.Processor<BackendService.Iface> processor = new BackendService.Processor<>(
                    Reflection.newProxy(BackendService.Iface.class, (proxy, method, arguments) -> {
                        Exchange exchange = new Exchange(method, arguments, real);
                        current.set(exchange);
                        counter(method.getName()).incrementAndGet();
                        return behaviours
                                .getOrDefault(method.getName(), Behaviour.FORWARD)
                                .answer(exchange);
                    }));
            TBinaryProtocol in = new TBinaryProtocol(new TSocket(socket));
            double share;
            do {
                TMemoryBuffer answer = new TMemoryBuffer(256);
                processor.process(in, new TBinaryProtocol(answer));
                share = requireNonNull(current.get()).delivered();
                socket.getOutputStream().write(answer.getArray(), 0, (int) (answer.length() * share));
            } while (share == 1);
        } catch (IOException | TException e) {
            LOG.debug("A connection to the stub ended", e);
        } finally {
            sockets.remove(socket);
        }
    }
}

package io.squire.fe.journal;

import io.squire.fe.time.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls between frontends. They travel as Ratis's reads of one named server, which never touch the log, so they need no
 * port or authentication of their own. Thread-safe.
 */
public final class PeerCalls implements AutoCloseable {
    public static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Logger LOG = LoggerFactory.getLogger(PeerCalls.class);
    private static final int MAX_CALLS = 1024;

    private final RaftSetup setup;
    private final RaftStateMachine machine;
    private final Map<String, RaftClient> clients = new ConcurrentHashMap<>();
    private final ExecutorService callers = new ThreadPoolExecutor(
            0, MAX_CALLS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), Threads.named("peer-call"));

    PeerCalls(RaftSetup setup, RaftStateMachine machine) {
        this.setup = setup;
        this.machine = machine;
    }

    /** The handler must not block. */
    public <Q> void serve(Class<Q> type, Function<Q, CompletableFuture<?>> handler) {
        machine.answerWith(request -> handler.apply(decode(request, type)).thenApply(PeerCalls::encode));
    }

    /** Sends the request at most once. The result is empty if no answer came, whatever the peer did. */
    public <A> CompletableFuture<Optional<A>> call(Voter member, Object request, Class<A> answer) {
        try {
            return CompletableFuture.supplyAsync(() -> exchange(member.peer(), request, answer), callers);
        } catch (RejectedExecutionException e) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
    }

    @Override
    public void close() {
        callers.shutdownNow();
        clients.values().forEach(PeerCalls::close);
    }

    private <A> Optional<A> exchange(RaftPeer peer, Object request, Class<A> answer) {
        RaftClient client = clients.computeIfAbsent(peer.getAddress(), address -> setup.clientOf(peer));
        try {
            RaftClientReply reply = client.io().sendStaleRead(encode(request), 0, peer.getId());
            return reply.isSuccess() ? Optional.of(decode(reply.getMessage(), answer)) : Optional.empty();
        } catch (IOException | RuntimeException e) {
            LOG.debug("No answer from frontend {}", peer.getAddress(), e);
            // A channel that has failed waits ever longer before it connects again.
            if (clients.remove(peer.getAddress(), client)) {
                CompletableFuture.delayedExecutor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                        .execute(() -> close(client));
            }
            return Optional.empty();
        }
    }

    private static void close(RaftClient client) {
        try {
            client.close();
        } catch (IOException e) {
            LOG.debug("Could not close a client", e);
        }
    }

    static Message encode(Object value) {
        ByteString.Output bytes = ByteString.newOutput();
        try {
            JournalFormat.write(value, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Message.valueOf(bytes.toByteString());
    }

    private static <T> T decode(Message message, Class<T> type) {
        try {
            return JournalFormat.read(message.getContent().newInput(), type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

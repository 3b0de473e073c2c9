package io.squire.fe.journal;

import com.google.common.base.Throwables;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.common.Messages;
import io.squire.common.config.Config;
import io.squire.common.secret.ClusterSecret;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.Journal;
import io.squire.fe.time.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.exceptions.LeaderNotReadyException;
import org.apache.ratis.protocol.exceptions.LeaderSteppingDownException;
import org.apache.ratis.protocol.exceptions.NotLeaderException;
import org.apache.ratis.server.RaftServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The journal on Apache Ratis. Only the leader's takes changes. Thread-safe. */
public final class RaftJournal implements Journal, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftJournal.class);
    private static final Duration START_TIMEOUT = Duration.ofMinutes(10);

    /** Ratis takes 4 MiB with its own framing, and gives up its log after a larger record. */
    private static final int MAX_RECORD_BYTES = (4 << 20) - (16 << 10);

    private final JournalDirectory directory;
    private final RaftServer server;
    private final RaftStateMachine machine;
    private final Group group;
    private final PeerCalls peers;
    // Keeps the order of the calls, which Ratis would not across its threads.
    private final ExecutorService writer = Executors.newSingleThreadExecutor(Threads.named("journal"));

    private RaftJournal(JournalDirectory directory, RaftSetup setup, RaftServer server, RaftStateMachine machine)
            throws IOException {
        this.directory = directory;
        this.server = server;
        this.machine = machine;
        this.group = new Group(setup, server);
        this.peers = new PeerCalls(setup, machine);
    }

    /**
     * For a frontend alone, returns once the state holds everything that was ever acknowledged. One of several has to
     * {@link Group#catchUp}.
     */
    public static RaftJournal open(Config config, Optional<ClusterSecret> secret, ClusterState state)
            throws IOException {
        JournalDirectory directory = JournalDirectory.lock(config.get(FeConfig.META_DIR));
        Closer onFailure = Closer.create();
        onFailure.register(directory);
        try {
            return start(directory, new RaftSetup(config, secret, directory), new RaftStateMachine(state), onFailure);
        } catch (IOException e) {
            onFailure.close();
            throw e;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback does not throw.
    private static RaftJournal start(
            JournalDirectory directory, RaftSetup setup, RaftStateMachine machine, Closer onFailure)
            throws IOException {
        try {
            TornTail.repair(directory.log());
            RaftServer server = onFailure.register(setup.server(machine));
            server.start();
            RaftJournal journal = new RaftJournal(directory, setup, server, machine);
            journal.group.checkOwnAddress();
            if (!setup.clustered()) {
                Uninterruptibles.getUninterruptibly(
                        CompletableFuture.anyOf(machine.ready(), machine.failed()), START_TIMEOUT);
            }
            if (machine.failed().isDone()) {
                throw new ExecutionException(machine.failed().join());
            }
            machine.failed()
                    .thenRunAsync(
                            journal::giveUp,
                            task -> Threads.named("journal-failure")
                                    .newThread(task)
                                    .start());
            return journal;
        } catch (IOException | RuntimeException | ExecutionException | TimeoutException e) {
            throw new IOException(
                    "Cannot open the journal in " + directory.path() + ": " + Messages.of(Throwables.getRootCause(e))
                            + ". If the disk is full, free some space; if the journal is damaged, restore it from a copy.",
                    e);
        }
    }

    public Group group() {
        return group;
    }

    public PeerCalls peers() {
        return peers;
    }

    @Override
    public CompletableFuture<Answer> append(Change change) {
        CompletableFuture<Answer> receipt = new CompletableFuture<>();
        try {
            writer.execute(() -> receipt.complete(write(change)));
        } catch (RejectedExecutionException e) {
            receipt.complete(unsure());
        }
        return receipt;
    }

    @Override
    public Optional<String> failure() {
        return Optional.ofNullable(machine.failed().getNow(null))
                .map(cause -> "The journal in " + directory.path() + " cannot be written ("
                        + Messages.of(Throwables.getRootCause(cause))
                        + "). Free some space or mend the disk, then restart the frontend.");
    }

    @Override
    public void close() {
        writer.shutdown();
        group.handOver();
        peers.close();
        try (directory) {
            server.close();
        } catch (IOException e) {
            LOG.warn("Could not close the journal", e);
        }
    }

    private Answer write(Change change) {
        try {
            Message record = PeerCalls.encode(change);
            if (record.getContent().size() > MAX_RECORD_BYTES) {
                return Answer.refused(
                        "Nothing was changed: the journal holds at most 4 MiB for one user, catalog or job; use fewer or shorter grants and properties");
            }
            if (!machine.failed().isDone()) {
                CompletableFuture<RaftClientReply> reply =
                        server.submitClientRequestAsync(group.request(record, RaftClientRequest.writeRequestType()));
                CompletableFuture.anyOf(reply, machine.failed()).join();
                if (reply.isDone()) {
                    return receiptOf(reply.join());
                }
            }
        } catch (IOException | RuntimeException e) {
            if (!writer.isShutdown() && Throwables.getCausalChain(e).stream().noneMatch(RaftJournal::isLossOfLead)) {
                machine.failed().complete(e);
            }
        }
        return unsure();
    }

    private Answer unsure() {
        return new Answer.Unsure(0, failure().orElse("The leader changed before the journal answered."));
    }

    private static boolean isLossOfLead(Throwable cause) {
        return cause instanceof NotLeaderException
                || cause instanceof LeaderNotReadyException
                || cause instanceof LeaderSteppingDownException;
    }

    private static Answer receiptOf(RaftClientReply reply) throws IOException {
        if (!reply.isSuccess()) {
            throw new IOException("the write was not accepted", reply.getException());
        }
        String refusal = reply.getMessage().getContent().toStringUtf8();
        return refusal.isEmpty() ? Answer.done() : Answer.refused(refusal);
    }

    /** A frontend that cannot write must not keep the others from electing one that can. */
    private void giveUp() {
        LOG.error("{}", failure().orElseThrow());
        if (!group.isAlone()) {
            try {
                server.close();
            } catch (IOException e) {
                LOG.warn("Could not leave the group", e);
            }
        }
    }
}

package io.squire.fe.journal;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.common.Messages;
import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import io.squire.fe.time.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The journal on Apache Ratis, as a group of one. Thread-safe. */
public final class RaftJournal implements Journal, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftJournal.class);
    // Both are part of the stored format: the group names a directory.
    private static final RaftGroupId GROUP =
            RaftGroupId.valueOf(UUID.fromString("53717569-7265-4000-8000-000000000001"));
    private static final RaftPeerId SELF = RaftPeerId.valueOf("fe-1");
    private static final Duration START_TIMEOUT = Duration.ofMinutes(10);

    private final Path directory;
    private final FileChannel lock;
    private final RaftServer server;
    private final RaftStateMachine machine;
    private final ClientId client = ClientId.randomId();

    // Keeps the order of the calls, which Ratis would not across its threads.
    private final ExecutorService writer = Executors.newSingleThreadExecutor(Threads.named("journal"));
    private long lastCall;

    private RaftJournal(Path directory, FileChannel lock, RaftServer server, RaftStateMachine machine) {
        this.directory = directory;
        this.lock = lock;
        this.server = server;
        this.machine = machine;
    }

    /** Returns once the state holds everything that was ever acknowledged. */
    public static RaftJournal open(Config config, ClusterState state) throws IOException {
        Path directory = config.get(FeConfig.META_DIR).toAbsolutePath().resolve("journal");
        FileChannel lock = lock(directory);
        RaftJournal journal = null;
        try {
            Path log = directory.resolve(GROUP.getUuid().toString()).resolve("current");
            TornTail.repair(log);
            RaftStateMachine machine = new RaftStateMachine(state);
            InetSocketAddress address = freeAddress(config);
            RaftServer server = RaftServer.newBuilder()
                    .setServerId(SELF)
                    .setGroup(RaftGroup.valueOf(
                            GROUP,
                            RaftPeer.newBuilder()
                                    .setId(SELF)
                                    .setAddress(address)
                                    .build()))
                    .setProperties(properties(directory, address, config.get(FeConfig.SNAPSHOT_RECORDS)))
                    .setStateMachine(machine)
                    .setOption(RaftStorage.StartupOption.RECOVER)
                    .build();
            journal = new RaftJournal(directory, lock, server, machine);
            journal.start();
            return journal;
        } catch (IOException | RuntimeException | ExecutionException | TimeoutException e) {
            if (journal != null) {
                journal.close();
            }
            lock.close();
            throw new IOException(
                    "Cannot open the journal in " + directory + ": " + Messages.of(Throwables.getRootCause(e))
                            + ". If the disk is full, free some space; if the journal is damaged, restore it from a copy.",
                    e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback does not throw.
    private void start() throws IOException, ExecutionException, TimeoutException {
        server.start();
        Uninterruptibles.getUninterruptibly(CompletableFuture.anyOf(machine.ready(), machine.failed()), START_TIMEOUT);
        if (machine.failed().isDone()) {
            throw new ExecutionException(machine.failed().join());
        }
        machine.failed().thenRun(() -> LOG.error("{}", failure().orElseThrow()));
    }

    @Override
    public CompletableFuture<Receipt> append(Change change) {
        CompletableFuture<Receipt> receipt = new CompletableFuture<>();

        try {
            writer.execute(() -> write(change, receipt));
        } catch (RejectedExecutionException e) {
            receipt.complete(new Receipt.InDoubt());
        }
        return receipt;
    }

    private void write(Change change, CompletableFuture<Receipt> receipt) {
        try {
            if (!machine.failed().isDone()) {
                CompletableFuture<RaftClientReply> reply = server.submitClientRequestAsync(request(change));
                CompletableFuture.anyOf(reply, machine.failed()).join();
                if (reply.isDone()) {
                    receipt.complete(receiptOf(reply.join()));
                }
            }
        } catch (IOException | RuntimeException e) {
            machine.failed().complete(e);
        }
        receipt.complete(new Receipt.InDoubt());
    }

    private RaftClientRequest request(Change change) throws IOException {
        ByteString.Output bytes = ByteString.newOutput();
        JournalFormat.write(change, bytes);
        return RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(SELF)
                .setGroupId(GROUP)
                .setCallId(++lastCall)
                .setMessage(Message.valueOf(bytes.toByteString()))
                .setType(RaftClientRequest.writeRequestType())
                .build();
    }

    private static Receipt receiptOf(RaftClientReply reply) throws IOException {
        if (!reply.isSuccess()) {
            throw new IOException("the write was not accepted", reply.getException());
        }
        String refusal = reply.getMessage().getContent().toStringUtf8();
        return refusal.isEmpty() ? new Receipt.Applied() : new Receipt.Refused(refusal);
    }

    @Override
    public Optional<String> failure() {
        return Optional.ofNullable(machine.failed().getNow(null))
                .map(cause -> "The journal in " + directory + " cannot be written ("
                        + Messages.of(Throwables.getRootCause(cause))
                        + "). Free some space or mend the disk, then restart the frontend.");
    }

    @Override
    public void close() {
        writer.shutdown();
        try {
            server.close();
            lock.close();
        } catch (IOException e) {
            LOG.warn("Could not close the journal", e);
        }
    }

    /** Ratis has a lock too, but the repair of a torn record comes before it. */
    private static FileChannel lock(Path directory) throws IOException {
        FileChannel file;
        try {
            Files.createDirectories(directory.getParent());
            if (!Files.isDirectory(directory)) {
                Files.createDirectory(
                        directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            }
            file = FileChannel.open(
                    directory.resolveSibling("fe.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new IOException("Cannot create the journal in " + directory + " (" + e + "); check meta_dir", e);
        }
        try {
            if (file.tryLock() != null) {
                return file;
            }
        } catch (OverlappingFileLockException e) {
            LOG.debug("This process holds the journal", e);
        }
        file.close();
        throw new IOException("Another frontend is using " + directory.getParent() + "; stop it, or change meta_dir");
    }

    /** Ratis ends the process if its port is taken, so try it first. */
    private static InetSocketAddress freeAddress(Config config) throws IOException {
        int port = config.get(FeConfig.EDIT_LOG_PORT);
        // Raft does not authenticate its callers.
        InetAddress host = InetAddress.getLoopbackAddress();
        try (ServerSocket trial = new ServerSocket(port, 1, host)) {
            return new InetSocketAddress(host, port);
        } catch (IOException e) {
            throw new IOException("edit_log_port " + port + " is taken; choose another");
        }
    }

    private static RaftProperties properties(Path directory, InetSocketAddress address, int snapshotRecords) {
        RaftProperties properties = new RaftProperties();
        RaftServerConfigKeys.setStorageDir(properties, List.of(directory.toFile()));
        GrpcConfigKeys.Server.setHost(properties, address.getAddress().getHostAddress());
        GrpcConfigKeys.Server.setPort(properties, address.getPort());
        // Alone, the node elects itself at once, and has no reason to step down after a long pause.
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(
                properties, TimeDuration.valueOf(10, TimeUnit.MILLISECONDS));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(
                properties, TimeDuration.valueOf(20, TimeUnit.MILLISECONDS));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(
                properties, TimeDuration.valueOf(365, TimeUnit.DAYS));
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(365, TimeUnit.DAYS));
        // These would double the number of flushes, to speed up a replay that needs no help.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf("8MB"));
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf("256KB"));
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(properties, snapshotRecords);
        RaftServerConfigKeys.Snapshot.setRetentionFileNum(properties, 2);
        return properties;
    }
}

package io.squire.fe.journal;

import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.Image;
import java.io.BufferedInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.MD5FileUtil;
import org.jspecify.annotations.Nullable;

/** Feeds Ratis's log and snapshots into the {@link ClusterState}. The reply to a record is its refusal, or empty. */
final class RaftStateMachine extends BaseStateMachine {
    private final ClusterState state;
    private final SimpleStateMachineStorage storage = new SimpleStateMachineStorage();
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private final CompletableFuture<Throwable> failed = new CompletableFuture<>();

    private volatile Function<Message, CompletableFuture<Message>> answers =
            request -> CompletableFuture.failedFuture(new IOException("The frontend is starting"));

    RaftStateMachine(ClusterState state) {
        this.state = state;
    }

    void answerWith(Function<Message, CompletableFuture<Message>> handler) {
        answers = handler;
    }

    /** A read only has to wait for the log, which Ratis has done by now. */
    @Override
    public CompletableFuture<Message> query(Message request) {
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    /** See {@link PeerCalls}. */
    @Override
    public CompletableFuture<Message> queryStale(Message request, long minIndex) {
        return answers.apply(request);
    }

    /** Completes when this node leads and has replayed the log. */
    CompletableFuture<Void> ready() {
        return ready;
    }

    /** Completes when a record could not be written or understood. */
    CompletableFuture<Throwable> failed() {
        return failed;
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage raftStorage) throws IOException {
        super.initialize(server, group, raftStorage);
        storage.init(raftStorage);
        getLifeCycle().startAndTransition(this::loadSnapshot);
    }

    /** The leader is about to send a snapshot, because this frontend is too far behind for the log. */
    @Override
    public void pause() {
        if (getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING)) {
            getLifeCycle().transition(LifeCycle.State.PAUSED);
        }
    }

    @Override
    public void reinitialize() throws IOException {
        getLifeCycle().startAndTransition(this::loadSnapshot);
    }

    private void loadSnapshot() throws IOException {
        SingleFileSnapshotInfo snapshot = storage.loadLatestSnapshot();
        if (snapshot == null) {
            return;
        }
        File file = snapshot.getFile().getPath().toFile();
        if (snapshot.getFile().getFileDigest() != null) {
            MD5FileUtil.verifySavedMD5(file, MD5FileUtil.computeMd5ForFile(file));
        }
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file.toPath()))) {
            state.restore(JournalFormat.read(in, Image.class));
        }
        setLastAppliedTermIndex(snapshot.getTermIndex());
    }

    @Override
    public StateMachineStorage getStateMachineStorage() {
        return storage;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        try {
            // Skipping a record would make every later one wrong.
            if (failed.isDone()) {
                return CompletableFuture.failedFuture(failed.join());
            }
            Change change = JournalFormat.read(
                    entry.getStateMachineLogEntry().getLogData().newInput(), Change.class);
            Answer receipt = change instanceof Change.InTerm decided && decided.term() != entry.getTerm()
                    ? Answer.refused("The leader changed; run the statement again")
                    : state.apply(change);
            updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
            return CompletableFuture.completedFuture(
                    receipt instanceof Answer.Refused refused ? Message.valueOf(refused.reason()) : Message.EMPTY);
        } catch (IOException | RuntimeException e) {
            failed.complete(e);
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public long takeSnapshot() throws IOException {
        if (failed.isDone()) {
            throw new IOException("No snapshot is taken of a failed journal");
        }
        TermIndex last = getLastAppliedTermIndex();
        File file = storage.getSnapshotFile(last.getTerm(), last.getIndex());
        Path draft = file.toPath().resolveSibling("snapshot.draft");
        try {
            JournalFormat.writeDurably(state.image(), draft);
            Files.move(draft, file.toPath(), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        // Ratis purges the log next, so the new name must be durable first.
        try (FileChannel directory = FileChannel.open(draft.getParent())) {
            directory.force(true);
        }
        storage.updateLatestSnapshot(new SingleFileSnapshotInfo(
                new FileInfo(file.toPath(), MD5FileUtil.computeAndSaveMd5ForFile(file)), last));
        return last.getIndex();
    }

    @Override
    public void notifyLeaderReady() {
        ready.complete(null);
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        failed.complete(cause);
    }
}

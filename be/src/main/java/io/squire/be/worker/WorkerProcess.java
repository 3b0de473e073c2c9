package io.squire.be.worker;

import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.be.storage.LocalStorage;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTaskProgress;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The backend's end of one worker: its pipes, its temporary directory and its sign of life. */
final class WorkerProcess {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerProcess.class);
    private static final int MAILBOX = 4;

    private final Process process;
    private final Path directory;
    private final DataOutputStream orders;
    private final StderrTail stderrTail = new StderrTail();
    private final BlockingQueue<Frame> mail = new ArrayBlockingQueue<>(MAILBOX);
    private final ExecutorService sender = Executors.newSingleThreadExecutor(work -> thread("send", work));
    private final Thread stdout;
    private final Thread stderr;
    private volatile long heardAt = System.nanoTime();
    private volatile boolean heard;
    private volatile @Nullable Task task;

    private WorkerProcess(Process process, Path directory) {
        this.process = process;
        this.directory = directory;
        orders = new DataOutputStream(process.getOutputStream());
        stdout = thread("read", this::listen);
        stderr = thread("log", () -> stderrTail.listen(process.getErrorStream()));
    }

    /** The kernel kills the worker when the calling thread ends, so that thread must live as long as the backend. */
    static WorkerProcess start(WorkerSettings settings, boolean practises) throws IOException {
        Path directory = Files.createTempDirectory(Files.createDirectories(settings.scratch()), "worker-");
        WorkerProcess worker;
        try {
            worker = new WorkerProcess(
                    WorkerCommand.of(settings, directory, practises).start(), directory);
        } catch (IOException e) {
            Files.delete(directory);
            throw e;
        }
        worker.stdout.start();
        worker.stderr.start();
        return worker;
    }

    long pid() {
        return process.pid();
    }

    StderrTail stderrTail() {
        return stderrTail;
    }

    void begin(Task newTask, Frame order) {
        if (heard) {
            stderrTail.clear();
        }
        task = newTask;
        send(order);
    }

    /** Does not block, though a frozen worker's pipe may be full. */
    void send(Frame frame) {
        sender.execute(() -> {
            try {
                frame.write(orders);
            } catch (IOException e) {
                kill();
            }
        });
    }

    /** The next reply or question, if one comes within the wait. */
    Optional<Frame> receive(Duration wait) {
        try {
            return Optional.ofNullable(mail.poll(wait.toNanos(), TimeUnit.NANOSECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BackendException(TStatusCode.CANCELLED, "The backend is stopping");
        }
    }

    /** Whether it can no longer answer, and all that it said has been received. */
    boolean isGone() {
        return !stdout.isAlive() && mail.isEmpty();
    }

    boolean isAlive() {
        return process.isAlive() && stdout.isAlive();
    }

    /** False while its JVM is starting. */
    boolean hasSpoken() {
        return heard;
    }

    Duration silence() {
        return Duration.ofNanos(System.nanoTime() - heardAt);
    }

    /** Zero if it cannot be found out. */
    long residentBytes() {
        try {
            Process ps = new ProcessBuilder("ps", "-o", "rss=", "-p", Long.toString(pid())).start();
            Long kib =
                    Longs.tryParse(new String(ps.getInputStream().readAllBytes(), StandardCharsets.US_ASCII).strip());
            return kib == null ? 0 : kib << 10;
        } catch (IOException e) {
            return 0;
        }
    }

    /** Through the handle, because {@link Process#destroyForcibly} would also cut off the end of its stderr. */
    void kill() {
        process.toHandle().destroyForcibly();
    }

    /** Kills the worker, waits until it is gone however long that takes, and returns its exit status. */
    @CanIgnoreReturnValue
    synchronized int reap() {
        kill();
        int status = process.onExit().join().exitValue();
        Uninterruptibles.joinUninterruptibly(stderr, Duration.ofSeconds(1));
        sender.shutdownNow();
        try {
            new LocalStorage(directory).delete("");
        } catch (IOException e) {
            LOG.warn("Cannot delete {}: {}", directory, Failures.explain(e));
        }
        return status;
    }

    private void listen() {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(process.getInputStream()))) {
            while (true) {
                Frame frame = Frame.read(in);
                heardAt = System.nanoTime();
                heard = true;
                switch (frame.kind()) {
                    case ALIVE -> {}
                    case PROGRESS -> note(frame.into(new TTaskProgress()));
                    default -> mail.add(frame);
                }
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("The pipe of worker {} has ended", pid());
        }
    }

    private void note(TTaskProgress progress) {
        Task current = task;
        if (current != null && current.id().equals(progress.getInvocation_id())) {
            current.advance(progress.getPhase(), progress.getDone());
        }
    }

    private Thread thread(String role, Runnable work) {
        Thread thread = new Thread(work, "worker-" + pid() + "-" + role);
        thread.setDaemon(true);
        return thread;
    }
}

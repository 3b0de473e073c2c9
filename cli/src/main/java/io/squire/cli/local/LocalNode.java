package io.squire.cli.local;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.common.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One process of a {@link LocalCluster}, started again whenever it dies. Thread-safe. */
public final class LocalNode {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);
    /** A node that lived this long did not die of starting. */
    private static final Duration STEADY = Duration.ofSeconds(10);

    private static final Duration STOP_GRACE = Duration.ofSeconds(10);
    private static final int REASON_BYTES = 4096;

    private final String name;
    private final int port;
    private final ProcessBuilder command;
    private final Path pidFile;
    private final Path log;
    private final Path output;
    private final long outputStart;
    private final Stopwatch uptime = Stopwatch.createUnstarted();
    private final CountDownLatch stopping = new CountDownLatch(1);
    private volatile Process process;

    LocalNode(String name, int port, ProcessBuilder command, ClusterDir dir) throws IOException {
        this.name = name;
        this.port = port;
        this.command = command;
        this.pidFile = dir.run(name + ".pid");
        this.log = dir.log(name);
        this.output = dir.output(name);
        this.outputStart = Files.exists(output) ? Files.size(output) : 0;
        this.process = launch();
    }

    /** Such as {@code fe-1} or {@code be-2}. */
    public String name() {
        return name;
    }

    /** The SQL port of a frontend, or the Thrift port of a backend. */
    public int port() {
        return port;
    }

    /** The latest process, which may just have died. */
    public ProcessHandle process() {
        return process.toHandle();
    }

    public Path log() {
        return log;
    }

    /** Fails with the node's last words if it has ended. */
    void checkStarting() throws ClusterException {
        if (!process.isAlive()) {
            throw new ClusterException("%s could not start (exit status %d): %s%nIts log is %s"
                    .formatted(name, process.exitValue(), lastWords(), log));
        }
    }

    void supervise(Consumer<String> events) {
        Thread supervisor = new Thread(() -> restartUntilStopped(events), name + "-supervisor");
        supervisor.setDaemon(true);
        supervisor.start();
    }

    void stopRestarting() {
        stopping.countDown();
    }

    synchronized void stop() throws IOException {
        stopRestarting();
        process.destroy();
        if (!endsWithin(STOP_GRACE)) {
            process.destroyForcibly().onExit().join();
        }
        Files.deleteIfExists(pidFile);
    }

    private void restartUntilStopped(Consumer<String> events) {
        Duration pause = FIRST_PAUSE;
        while (true) {
            int status = process.onExit().join().exitValue();
            if (uptime.isRunning() && uptime.stop().elapsed().compareTo(STEADY) >= 0) {
                pause = FIRST_PAUSE;
            }
            try {
                Files.deleteIfExists(pidFile);
            } catch (IOException e) {
                events.accept("cannot remove " + pidFile + ": " + Messages.of(e));
            }
            if (Uninterruptibles.awaitUninterruptibly(stopping, pause)) {
                return;
            }
            events.accept(
                    "%s ended with exit status %d; starting it again. Its log is %s".formatted(name, status, log));
            try {
                relaunch();
            } catch (IOException e) {
                events.accept(name + " could not start: " + Messages.of(e));
            }
            pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        }
    }

    private synchronized void relaunch() throws IOException {
        if (stopping.getCount() > 0) {
            process = launch();
        }
    }

    /** The node's standard input stays open and silent: its end tells the node that the launcher is gone. */
    private Process launch() throws IOException {
        Process started = command.start();
        try {
            ClusterDir.replace(pidFile, started.pid() + "\n");
        } catch (IOException e) {
            started.destroyForcibly();
            throw e;
        }
        uptime.reset().start();
        return started;
    }

    private boolean endsWithin(Duration limit) {
        return process.onExit()
                .thenApply(ended -> true)
                .completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** The last line of this run's output that is not part of a stack trace. */
    private String lastWords() {
        try (InputStream in = Files.newInputStream(output)) {
            in.skipNBytes(Math.max(outputStart, Files.size(output) - REASON_BYTES));
            List<String> lines = new String(in.readNBytes(REASON_BYTES), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("\t"))
                    .toList();
            return lines.isEmpty() ? "it printed nothing" : Messages.clean(lines.get(lines.size() - 1));
        } catch (IOException e) {
            return "its log is unreadable";
        }
    }
}

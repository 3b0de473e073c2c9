package io.squire.regression.cluster;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Kills, freezes and thaws processes that this JVM started, directly or not. */
public final class Signals {
    private Signals() {}

    /** SIGKILL. Returns once the process runs no more. */
    public static void kill(ProcessHandle process) {
        process.destroyForcibly();
        awaitEnd(process);
    }

    public static void freeze(ProcessHandle process) {
        send("STOP", process);
    }

    public static void thaw(ProcessHandle process) {
        send("CONT", process);
    }

    /** Does nothing to a process that has ended. */
    public static void send(String signal, ProcessHandle process) {
        checkState(!process.equals(ProcessHandle.current()), "The node runs inside the test's process");
        if (!process.isAlive()) {
            return;
        }
        try {
            int status = new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + process.pid())
                    .start()
                    .onExit()
                    .join()
                    .exitValue();
            checkState(status == 0 || !process.isAlive(), "could not send %s to %s", signal, process);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void awaitEnd(ProcessHandle process) {
        Waiting.forThe("end of process " + process.pid()).until(() -> !isRunning(process));
    }

    /** A dead process that nobody has reaped counts as alive to Java, but has no command. */
    public static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}

package io.squire.fe.backend;

import org.jspecify.annotations.Nullable;

/**
 * A thread that would only wait for a call, and so may as well make it, which spares two hand-overs between threads. It
 * takes one task, from itself, and runs it once its owner has prepared for that.
 */
public final class WaitingThread {
    private final Thread owner = Thread.currentThread();
    private @Nullable Runnable task;
    private boolean taken;

    /** One that takes nothing, for a caller that does not wait. */
    public static WaitingThread none() {
        WaitingThread none = new WaitingThread();
        none.taken = true;
        return none;
    }

    boolean isFree() {
        return Thread.currentThread().equals(owner) && !taken;
    }

    void take(Runnable call) {
        taken = true;
        task = call;
    }

    void run() {
        taken = true;
        if (task != null) {
            task.run();
        }
    }
}

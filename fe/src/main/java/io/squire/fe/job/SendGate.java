package io.squire.fe.job;

import java.time.Clock;
import java.util.concurrent.atomic.AtomicReference;

/** The one permission to send a job's commit. Taking it and withdrawing it exclude each other. Thread-safe. */
public final class SendGate {
    private enum State {
        OPEN,
        TAKEN,
        WITHDRAWN
    }

    private final AtomicReference<State> state = new AtomicReference<>(State.OPEN);
    private final Clock clock;
    private final long deadlineMs;

    SendGate(Clock clock, long deadlineMs) {
        this.clock = clock;
        this.deadlineMs = deadlineMs;
    }

    boolean isOpen() {
        return state.get() == State.OPEN && clock.millis() < deadlineMs;
    }

    /** True at most once. */
    boolean take() {
        return isOpen() && state.compareAndSet(State.OPEN, State.TAKEN);
    }

    /** Tells whether it is now certain that the commit is never sent. */
    boolean withdraw() {
        return state.compareAndExchange(State.OPEN, State.WITHDRAWN) != State.TAKEN;
    }
}

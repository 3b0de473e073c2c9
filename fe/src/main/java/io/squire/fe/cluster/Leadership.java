package io.squire.fe.cluster;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.Messages;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.job.Services;
import io.squire.fe.journal.Group;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Job;
import io.squire.fe.time.Threads;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the jobs while this frontend leads, and serves the requests that only a leader can. Thread-safe. */
public final class Leadership implements Leader, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);
    private static final long LOOK_MS = 100;

    private final Group group;
    private final Services services;
    private final Levels levels;
    private final Consumer<Job> onOutcome;
    private final ScheduledExecutorService watcher =
            Executors.newSingleThreadScheduledExecutor(Threads.named("leadership"));
    private @Nullable LeaderTerm term;
    private boolean closed;

    private Leadership(Group group, Levels levels, Services services, Consumer<Job> onOutcome) {
        this.group = group;
        this.levels = levels;
        this.services = services;
        this.onOutcome = onOutcome;
    }

    /** {@code onOutcome} is told of each outcome that this frontend decides. */
    @SuppressWarnings("FutureReturnValueIgnored") // Looking does not throw.
    public static Leadership start(Group group, Levels levels, Services services, Consumer<Job> onOutcome) {
        Leadership leadership = new Leadership(group, levels, services, onOutcome);
        Decommissions decommissions = new Decommissions(services);
        leadership.watcher.scheduleWithFixedDelay(
                () -> {
                    // Also on a follower, so that heartbeats to an added backend begin before it is needed.
                    List<BackendStatus> backends = services.link().statuses();
                    leadership.current().ifPresent(term -> {
                        decommissions.dropIdle(backends, term);
                        levels.raiseIfAllRead(term);
                    });
                },
                0,
                LOOK_MS,
                TimeUnit.MILLISECONDS);
        return leadership;
    }

    @Override
    public boolean leads() {
        return group.leadingTerm().isPresent();
    }

    @Override
    public synchronized CompletableFuture<Answer> serve(Request request) {
        LeaderTerm leading = current().orElse(null);
        if (leading == null) {
            return CompletableFuture.completedFuture(new Answer.NotLeader());
        }
        if (request instanceof Request.Submit submit) {
            return leading.submit(submit);
        } else if (request instanceof Request.Cancel cancel) {
            return leading.cancel(cancel);
        } else if (request instanceof Request.Release release) {
            return leading.release(release);
        } else if (request instanceof Request.Append append) {
            return leading.append(append.change());
        }
        Request.ChangeMembers change = (Request.ChangeMembers) request;
        return levels.changingMembers(() -> group.change(HostAndPort.fromString(change.address()), change.add())
                .handle((objection, failure) -> failure != null
                        ? new Answer.Unsure(
                                0,
                                "A new frontend must be running this release, with an empty meta_dir: "
                                        + Messages.of(Throwables.getRootCause(failure)))
                        : objection.map(Answer::refused).orElse(Answer.done())));
    }

    @Override
    public synchronized void close() {
        closed = true;
        watcher.shutdown();
        current();
    }

    @CanIgnoreReturnValue
    private synchronized Optional<LeaderTerm> current() {
        OptionalLong leading = closed ? OptionalLong.empty() : group.leadingTerm();
        if (term != null && !leading.equals(OptionalLong.of(term.number()))) {
            LOG.info("This frontend no longer leads");
            term.close();
            term = null;
        }
        if (term == null && leading.isPresent()) {
            LOG.info("This frontend leads, in term {}", leading.getAsLong());
            term = new LeaderTerm(
                    leading.getAsLong(), services, () -> group.leadingTerm().equals(leading), onOutcome);
        }
        return Optional.ofNullable(term);
    }
}

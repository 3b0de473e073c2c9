package io.squire.regression.simulation;

import io.squire.common.config.Config;
import io.squire.fe.audit.AuditLog;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.cluster.JobKinds;
import io.squire.fe.cluster.Leader;
import io.squire.fe.cluster.Request;
import io.squire.fe.job.JobLoop;
import io.squire.fe.job.Scheduler;
import io.squire.fe.job.Services;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.Journal;
import io.squire.fe.upkeep.Observations;
import io.squire.fe.upkeep.Watcher;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One frontend process, running the product's job logic on a simulated loop and journal. */
final class SimFrontend implements JobLoop, Journal, Leader {
    final ClusterState state = new ClusterState();
    final Scheduler engine;

    private final World world;
    private final PlantedBug bug;
    private final Consumer<Change> disk;
    private final Runnable onCrash;
    private final Deque<Runnable> writes = new ArrayDeque<>();
    private boolean alive = true;
    private boolean diskFull;

    /** @param history what earlier processes made durable */
    SimFrontend(
            World world,
            PlantedBug bug,
            Config config,
            SimNetwork network,
            Invariants invariants,
            List<Change> history,
            Runnable onCrash) {
        this.world = world;
        this.bug = bug;
        this.onCrash = onCrash;
        this.disk = change -> {
            history.add(change);
            invariants.journalled(change);
        };
        int snapshot = world.random.nextInt(history.size() + 1);
        ClusterState earlier = new ClusterState();
        history.subList(0, snapshot).forEach(earlier::apply);
        state.restore(earlier.image());
        history.subList(snapshot, history.size()).forEach(state::apply);

        BackendLink link = network.linkFor(() -> alive, invariants::sent);
        Metadata metadata = new Metadata(state, link, config, world);
        Services services = new Services(
                this, world, world.random, config, state, this, link, metadata, new AuditLog(line -> {}, world));
        engine = new Scheduler(services, new JobKinds());
        engine.start();
        Watcher.start(services, this, new Observations(state));
    }

    @Override
    public boolean leads() {
        return alive;
    }

    @Override
    public CompletableFuture<Answer> serve(Request request) {
        return request instanceof Request.Submit submit
                ? engine.submit(submit.plan(), submit.creator(), submit.deadlineMs())
                : append(((Request.Append) request).change());
    }

    void crash() {
        if (alive) {
            alive = false;
            onCrash.run();
        }
    }

    @Override
    public Runnable schedule(long delayMs, Runnable task) {
        AtomicBoolean wanted = new AtomicBoolean(true);
        world.after(delayMs, () -> {
            if (alive && wanted.get()) {
                task.run();
            }
        });
        return () -> wanted.set(false);
    }

    @Override
    public void step(String debugPoint, Runnable task) {
        if (world.fault("frontend killed at " + debugPoint, 0.01)) {
            crash();
        }
        schedule(world.delay("frontend paused", 0.01), task);
    }

    @Override
    public CompletableFuture<Answer> append(Change change) {
        CompletableFuture<Answer> receipt = new CompletableFuture<>();
        writes.add(() -> write(change, receipt));
        schedule(world.delay("slow journal", 0.01), () -> writes.remove().run());
        return receipt;
    }

    private void write(Change change, CompletableFuture<Answer> receipt) {
        if (diskFull) {
            receipt.complete(new Answer.Unsure(0, ""));
        } else if (world.fault("journal fails", 0.002)) {
            diskFull = true;
            if (world.random.nextBoolean()) {
                disk.accept(change);
            }
            receipt.complete(new Answer.Unsure(0, ""));
            schedule(world.random.nextLong(5000), this::crash);
        } else if (bug == PlantedBug.EARLY_ACKNOWLEDGEMENT) {
            schedule(20, () -> disk.accept(change));
            receipt.complete(state.apply(change));
        } else {
            disk.accept(change);
            if (world.fault("frontend killed before an acknowledgement", 0.004)) {
                crash();
            } else {
                receipt.complete(state.apply(change));
            }
        }
    }

    @Override
    public Optional<String> failure() {
        return diskFull ? Optional.of("disk full") : Optional.empty();
    }
}

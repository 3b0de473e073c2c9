package io.squire.regression.simulation;

import io.squire.common.config.Config;
import io.squire.fe.audit.AuditLog;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.journal.Change;
import io.squire.fe.journal.ClusterState;
import io.squire.fe.journal.Journal;
import io.squire.fe.mutation.JobContext;
import io.squire.fe.mutation.JobEngine;
import io.squire.fe.mutation.JobLoop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One frontend process, running the product's job logic on a simulated loop and journal. */
final class SimFrontend implements JobLoop, Journal {
    final ClusterState state = new ClusterState();
    final JobEngine engine;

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
        Metadata metadata = new Metadata(state.catalogs(), link, config, world);
        engine = new JobEngine(new JobContext(
                this, world, world.random, config, state, this, link, metadata, new AuditLog(line -> {}, world)));
        engine.start();
    }

    void crash() {
        if (alive) {
            alive = false;
            onCrash.run();
        }
    }

    @Override
    public void execute(Runnable task) {
        schedule(0, task);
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
    public CompletableFuture<Receipt> append(Change change) {
        CompletableFuture<Receipt> receipt = new CompletableFuture<>();
        writes.add(() -> write(change, receipt));
        schedule(world.delay("slow journal", 0.01), () -> writes.remove().run());
        return receipt;
    }

    private void write(Change change, CompletableFuture<Receipt> receipt) {
        if (diskFull) {
            receipt.complete(new Receipt.InDoubt());
        } else if (world.fault("journal fails", 0.002)) {
            diskFull = true;
            if (world.random.nextBoolean()) {
                disk.accept(change);
            }
            receipt.complete(new Receipt.InDoubt());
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

package io.squire.regression.simulation;

import com.google.common.collect.Maps;
import io.squire.be.commit.IndexChange;
import io.squire.be.commit.Transaction;
import io.squire.be.commit.VersionSummary;
import io.squire.be.commit.VersionedDataset;
import io.squire.be.commit.WriteResult;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TRewrite;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** A worker process's view of storage. At every access it may stall, fail or be found dead. */
final class SimWorker implements VersionedDataset {
    /** Unwinds the real code of a worker that was killed. */
    static final class Died extends Error {
        Died() {
            super(null, null, false, false);
        }
    }

    private final World world;
    private final SimStorage storage;
    private final PlantedBug bug;
    private final List<VersionSummary> imaginedSeals = new ArrayList<>();
    private boolean dead;

    SimWorker(World world, SimStorage storage, PlantedBug bug) {
        this.world = world;
        this.storage = storage;
        this.bug = bug;
    }

    void kill() {
        dead = true;
    }

    void work(long ms) {
        world.stall(ms);
        if (dead) {
            throw new Died();
        }
    }

    /** A step of the protocol, where faults are most telling. */
    void step(String name) {
        dead |= world.fault("worker killed at " + name, 0.02);
        work(world.delay("worker frozen at " + name, 0.05));
    }

    private void access() throws IOException {
        work(world.random.nextInt(8) == 0 ? world.delay("slow storage", 0.02) : 0);
        if (world.fault("storage error", 0.002)) {
            throw new IOException("storage error");
        }
    }

    @Override
    public long latestVersion() throws IOException {
        access();
        return imaginedSeals.isEmpty()
                ? storage.latest().number()
                : imaginedSeals.get(0).number();
    }

    @Override
    public Optional<VersionSummary> read(long version) throws IOException {
        access();
        return imaginedSeals.stream()
                .filter(seal -> seal.number() == version)
                .findFirst()
                .or(() -> storage.read(version));
    }

    @Override
    public Map<Integer, List<String>> dataFiles(long version, int fieldId) throws IOException {
        if (read(version).isEmpty()) {
            throw new IOException("cleaned up");
        }
        return Maps.transformValues(storage.fragments(version), List::of);
    }

    @Override
    public boolean holds(TIndexSegment segment) throws IOException {
        access();
        return storage.segmentFiles.contains(segment.getUuid());
    }

    @Override
    public boolean holds(TRewrite rewrite) throws IOException {
        access();
        return storage.segmentFiles.contains(rewrite.getUuid());
    }

    @Override
    public WriteResult write(Transaction change, Gate gate) throws IOException {
        Optional<VersionSummary> onto = storage.read(change.onto());
        if (onto.isEmpty()) {
            return new WriteResult.Taken();
        }
        BooleanSupplier put = storage.draft(change);
        try {
            Optional<WriteResult> objection = gate.check();
            if (objection.isPresent()) {
                return objection.get();
            }
        } catch (IOException e) {
            return new WriteResult.Refused("storage error");
        }
        step("the write itself");
        if (bug == PlantedBug.NO_SEAL
                && change instanceof IndexChange index
                && index.sealed().isPresent()) {
            VersionSummary.Origin origin = new VersionSummary.Origin(
                    change.transactionId(), index.sealed(), VersionSummary.Reach.CONTAINED, Set.of());
            imaginedSeals.add(new VersionSummary(
                    new TVersionStamp(change.onto() + 1, 0),
                    onto.get().schema(),
                    onto.get().segments(),
                    origin));
            return new WriteResult.Written();
        }
        if (world.fault("write in doubt", 0.05)) {
            if (world.random.nextInt(4) > 0) {
                // As on an object store, the request may land even after its sender has died.
                world.after(
                        world.random.nextLong(8000),
                        () -> world.note("late write " + (put.getAsBoolean() ? "landed" : "was kept out")));
            }
            throw new IOException("no answer from storage");
        }
        return put.getAsBoolean() ? new WriteResult.Written() : new WriteResult.Taken();
    }
}

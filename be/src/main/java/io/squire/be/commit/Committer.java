package io.squire.be.commit;

import java.io.IOException;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Commits by compare-and-swap, and says only what the dataset's history proves. */
public final class Committer {
    private final Pacing pacing;
    private final BooleanSupplier permission;

    /** @param permission asked before each write; whoever has not granted it knows that nothing was written */
    public Committer(Pacing pacing, BooleanSupplier permission) {
        this.pacing = pacing;
        this.permission = permission;
    }

    public CommitOutcome commit(VersionedDataset dataset, Intent intent) {
        pacing.points().reach("worker.commit.begin");
        History history = null;
        for (int attempt = 0; attempt < Pacing.MAX_ATTEMPTS; attempt++) {
            try {
                history = history == null ? History.since(dataset, intent.admitted()) : history.extended();
            } catch (IOException | Obstacle e) {
                return new CommitOutcome.Refused(Obstacle.reason(e));
            }
            Optional<CommitOutcome> outcome = attempt(dataset, intent, history);
            if (outcome.isPresent()) {
                return outcome.get();
            }
            pacing.backOff(attempt);
        }
        return new CommitOutcome.Refused("Other writers took the next version " + Pacing.MAX_ATTEMPTS
                + " times in a row; run the statement again when the dataset is quieter");
    }

    /** Empty if another writer took the version. */
    private Optional<CommitOutcome> attempt(VersionedDataset dataset, Intent intent, History history) {
        Optional<? extends Transaction> change;
        try {
            if (history.commitOf(intent.invocationId()).isPresent()) {
                return Optional.of(confirm(dataset, intent));
            }
            change = intent instanceof Mutation mutation
                    ? new CommitChecks(dataset, mutation, history).plan()
                    : Optional.of(
                            intent instanceof TableIntent table
                                    ? table.plan(dataset, history)
                                    : new GuardChange(
                                            (Guard) intent, history.latest().number()));
        } catch (IOException | Obstacle e) {
            return Optional.of(new CommitOutcome.Refused(Obstacle.reason(e)));
        }
        if (change.isEmpty()) {
            return Optional.of(new CommitOutcome.Unchanged(history.latest().number()));
        }
        pacing.points().reach("worker.commit.checked");
        WriteResult result;
        try {
            result = dataset.write(change.get(), () -> gate(intent, history));
        } catch (IOException e) {
            return afterDoubt(dataset, intent, change.get(), e);
        }
        if (result instanceof WriteResult.Refused refused) {
            return Optional.of(new CommitOutcome.Refused(refused.reason()));
        }
        if (result instanceof WriteResult.Taken) {
            return Optional.empty();
        }
        pacing.points().reach("worker.commit.written");
        return Optional.of(confirm(dataset, intent));
    }

    private Optional<WriteResult> gate(Intent intent, History history) throws IOException {
        if (pacing.isPast(intent.deadline()) || !permission.getAsBoolean()) {
            return Optional.of(new WriteResult.Refused("The job ran out of time or was stopped before its commit"));
        }
        pacing.points().reach("worker.commit.write");
        return history.stillCurrent();
    }

    /** A write in doubt may still be on its way, so only another commit in its place disproves it. */
    private static Optional<CommitOutcome> afterDoubt(
            VersionedDataset dataset, Intent intent, Transaction change, IOException ineligibility) {
        try {
            History history = History.since(dataset, intent.admitted());
            if (history.commitOf(intent.invocationId()).isPresent()) {
                return Optional.of(confirm(dataset, intent));
            }
            if (history.latest().number() > change.onto()) {
                history.confirm(change.onto() + 1);
                return Optional.empty();
            }
        } catch (IOException | Obstacle e) {
            ineligibility.addSuppressed(e);
        }
        return Optional.of(new CommitOutcome.Unknown(Obstacle.reason(ineligibility)));
    }

    private static CommitOutcome confirm(VersionedDataset dataset, Intent intent) {
        try {
            History history = History.since(dataset, intent.admitted());
            long version = history.commitOf(intent.invocationId())
                    .orElseThrow(() -> new Obstacle("It is not in the dataset's history"));
            history.confirm(version);
            return new CommitOutcome.Committed(version);
        } catch (IOException | Obstacle e) {
            return new CommitOutcome.Unknown(
                    "The commit was written but could not be confirmed. " + Obstacle.reason(e));
        }
    }
}

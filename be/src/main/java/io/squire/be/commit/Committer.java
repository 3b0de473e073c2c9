package io.squire.be.commit;

import io.squire.thrift.TVersionStamp;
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

    /**
     * Publishes a version that was made for exactly one base. Empty if that is not the latest, so that the writes must be
     * planned again.
     */
    public Optional<CommitOutcome> commit(VersionedDataset dataset, WriteChange change) {
        WriteResult result;
        try {
            result = dataset.write(change, () -> gate(dataset, change));
        } catch (IOException e) {
            return afterDoubt(dataset, change, e);
        }
        if (result instanceof WriteResult.Refused refused) {
            return Optional.of(new CommitOutcome.Refused(refused.reason()));
        }
        if (result instanceof WriteResult.Taken) {
            return Optional.empty();
        }
        pacing.points().reach("be.write.written");
        return Optional.of(confirm(dataset, change, result instanceof WriteResult.WrittenLatest));
    }

    /** Whether a version is the latest, of the same dataset. Without one, whether there is no dataset. */
    public static boolean isLatest(VersionedDataset dataset, Optional<TVersionStamp> stamp) throws IOException {
        long number = stamp.map(TVersionStamp::getVersion).orElse(0L);
        return (stamp.isEmpty()
                        || dataset.read(number).map(VersionSummary::stamp).equals(stamp))
                && dataset.latestVersion() == number;
    }

    private Optional<WriteResult> gate(VersionedDataset dataset, WriteChange change) throws IOException {
        pacing.points().reach("be.write.staged");
        if (pacing.isPast(change.deadline()) || !permission.getAsBoolean()) {
            return Optional.of(new WriteResult.Refused("The write ran out of time before its commit"));
        }
        boolean current = isLatest(dataset, change.base());
        pacing.points().reach("be.write.checked");
        return current ? Optional.empty() : Optional.of(new WriteResult.Taken());
    }

    private static Optional<CommitOutcome> afterDoubt(VersionedDataset dataset, WriteChange change, IOException doubt) {
        try {
            Optional<VersionSummary> found = dataset.read(change.onto() + 1);
            if (found.isPresent()) {
                // If it is ours, the failure may have been that of making it durable.
                return found.get().origin().transactionId().equals(change.transactionId())
                        ? Optional.of(new CommitOutcome.Unknown(Obstacle.reason(doubt)))
                        : Optional.empty();
            }
        } catch (IOException e) {
            doubt.addSuppressed(e);
        }
        return Optional.of(new CommitOutcome.Unknown(Obstacle.reason(doubt)));
    }

    /** After a long stall, the number may have been one that a clean-up had freed, or one of another dataset. */
    private static CommitOutcome confirm(VersionedDataset dataset, WriteChange change, boolean seenAsLatest) {
        long version = change.onto() + 1;
        try {
            long latest = seenAsLatest ? version : dataset.latestVersion();
            if (change.base().isPresent()
                    && dataset.read(change.onto())
                            .filter(base -> !base.stamp().equals(change.base().get()))
                            .isPresent()) {
                throw new Obstacle("The dataset was deleted, and another was created at its path");
            }
            if (latest != version) {
                History.requireSuccessor(dataset, version, change.addedFragments());
            }
            return new CommitOutcome.Committed(version);
        } catch (IOException | Obstacle e) {
            return new CommitOutcome.Unknown(
                    "The commit was written but could not be confirmed. " + Obstacle.reason(e));
        }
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

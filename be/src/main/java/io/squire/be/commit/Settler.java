package io.squire.be.commit;

import io.squire.common.Messages;
import io.squire.common.Statuses;
import io.squire.thrift.TLanceIndexSettleRequest;
import io.squire.thrift.TLanceIndexSettleResult;
import io.squire.thrift.TVerdict;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** Finds out whether an invocation committed. If it has not, seals the dataset so that it never can. */
public final class Settler {
    private final Pacing pacing;
    private final Supplier<String> transactionIds;

    public Settler(Pacing pacing, Supplier<String> transactionIds) {
        this.pacing = pacing;
        this.transactionIds = transactionIds;
    }

    public TLanceIndexSettleResult settle(VersionedDataset dataset, TLanceIndexSettleRequest request) {
        pacing.points().reach("worker.settle.begin");
        try {
            return search(dataset, request);
        } catch (IOException | Obstacle e) {
            return verdict(TVerdict.UNKNOWN, Obstacle.reason(e));
        }
    }

    private TLanceIndexSettleResult search(VersionedDataset dataset, TLanceIndexSettleRequest request)
            throws IOException, Obstacle {
        String invocation = request.getInvocation_id();
        History read = History.since(dataset, request.getBase());
        for (int attempt = 0; ; attempt++, read = read.extended()) {
            History history = read;
            Optional<TLanceIndexSettleResult> evidence = evidence(history, invocation);
            if (evidence.isPresent()) {
                return evidence.get();
            }
            if (attempt == Pacing.MAX_ATTEMPTS || pacing.isPast(Instant.ofEpochMilli(request.getDeadline_ms()))) {
                throw new Obstacle("No seal could be written in time, as other writers keep the dataset busy");
            }
            long onto = history.latest().number();
            IndexChange seal = new IndexChange(
                    transactionIds.get(), onto, onto, "", List.of(), List.of(), Optional.of(invocation));
            WriteResult result = dataset.write(seal, () -> {
                pacing.points().reach("worker.settle.write");
                return history.stillCurrent();
            });
            if (result instanceof WriteResult.Refused refused) {
                throw new Obstacle("No seal could be written. " + refused.reason());
            }
            if (result instanceof WriteResult.Taken) {
                pacing.backOff(attempt);
            }
        }
    }

    private static Optional<TLanceIndexSettleResult> evidence(History history, String invocation)
            throws IOException, Obstacle {
        OptionalLong commit = history.commitOf(invocation);
        OptionalLong seal = history.sealOf(invocation);
        if (commit.isPresent() && seal.isPresent()) {
            throw new Obstacle("The history holds both the commit and its seal, so a clean-up has disturbed it");
        }
        if (commit.isEmpty() && seal.isEmpty()) {
            return Optional.empty();
        }
        long version = commit.orElseGet(seal::getAsLong);
        history.confirm(version);
        TLanceIndexSettleResult result = commit.isPresent()
                ? verdict(TVerdict.COMMITTED, "The commit is version " + version + " of the dataset")
                : verdict(
                        TVerdict.NOT_COMMITTED,
                        "The commit is not in the dataset's history, and the seal in version " + version
                                + " keeps it out");
        return Optional.of(result.setVersion(version));
    }

    private static TLanceIndexSettleResult verdict(TVerdict verdict, String message) {
        return new TLanceIndexSettleResult(Statuses.ok()).setVerdict(verdict).setMessage(Messages.clean(message));
    }
}

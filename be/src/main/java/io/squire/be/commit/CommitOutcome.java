package io.squire.be.commit;

import io.squire.common.LanceErrorCode;
import io.squire.common.Messages;
import io.squire.common.Statuses;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexWorkerPhase;

/** How a commit ended. */
public sealed interface CommitOutcome {
    /** The change is in the dataset's history. */
    record Committed(long version) implements CommitOutcome {}

    /** The IF condition left nothing to do. */
    record Unchanged(long latestVersion) implements CommitOutcome {}

    /** Proof that nothing was or will be written. */
    record Refused(String reason) implements CommitOutcome {}

    /** A write may have landed. */
    record Unknown(String reason) implements CommitOutcome {}

    /** The answer to {@code lance_index_mutate}. */
    default TLanceIndexMutationResult toResult() {
        TLanceIndexMutationResult result = new TLanceIndexMutationResult(Statuses.ok())
                .setWorker_phase(TLanceIndexWorkerPhase.NATIVE_RETURN)
                .setLance_error_code(LanceErrorCode.OK.number());
        if (this instanceof Committed committed) {
            return result.setCommitted_version(committed.version()).setObserved_latest_version(committed.version());
        }
        if (this instanceof Unchanged unchanged) {
            return result.setObserved_latest_version(unchanged.latestVersion());
        }
        if (this instanceof Refused refused) {
            return result.setLance_error_code(LanceErrorCode.COMMIT_CONFLICT.number())
                    .setMessage(Messages.clean(refused.reason()));
        }
        return result.setWorker_phase(TLanceIndexWorkerPhase.INDETERMINATE_AFTER_LAUNCH)
                .setLance_error_code(LanceErrorCode.IO.number())
                .setMessage(Messages.clean(((Unknown) this).reason()));
    }
}

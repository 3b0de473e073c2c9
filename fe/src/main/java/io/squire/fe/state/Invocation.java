package io.squire.fe.state;

import io.squire.fe.backend.BackendStatus;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One call that occupies a worker, journalled before it is sent. It holds a slot on its backend until there is proof
 * that the worker has ended.
 *
 * @param segmentUuid names the index files or the data file that the call writes, if it does
 * @param removedBytes what clean-up has deleted there
 */
public record Invocation(
        String id,
        Kind kind,
        String backend,
        long epoch,
        @Nullable String segmentUuid,
        TerminationProof proof,
        long removedBytes) {
    /** Only a commit can change what the dataset holds. */
    public enum Kind {
        RESERVE,
        REWRITE,
        TRAIN,
        STAGE,
        TUNE,
        COMMIT
    }

    public boolean possiblyLive() {
        return proof == TerminationProof.NONE;
    }

    /** Whether this is the live process that the call went to. */
    public boolean runsOn(BackendStatus status) {
        return status.alive() && status.address().equals(backend) && status.epoch() == epoch;
    }

    /** Such a call was made again under another UUID, so nothing that it wrote is committed. */
    boolean wasLostBeforeTheCommit() {
        return kind != Kind.COMMIT
                && proof != TerminationProof.WORKER_REPLIED
                && proof != TerminationProof.NEVER_LAUNCHED;
    }

    Invocation ended(TerminationProof how) {
        return possiblyLive() ? new Invocation(id, kind, backend, epoch, segmentUuid, how, removedBytes) : this;
    }

    Invocation removed(Map<String, Long> bytesByUuid) {
        return segmentUuid == null
                ? this
                : new Invocation(
                        id,
                        kind,
                        backend,
                        epoch,
                        segmentUuid,
                        proof,
                        removedBytes + bytesByUuid.getOrDefault(segmentUuid, 0L));
    }
}

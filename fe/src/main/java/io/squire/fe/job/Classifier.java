package io.squire.fe.job;

import io.squire.common.LanceErrorCode;
import io.squire.common.Statuses;
import io.squire.fe.backend.Delivery;
import io.squire.fe.state.JobResult;
import io.squire.fe.state.ResultCode;
import io.squire.fe.state.TerminationProof;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexSettleResult;
import io.squire.thrift.TLanceIndexWorkerPhase;
import io.squire.thrift.TVerdict;
import java.util.Objects;
import java.util.Optional;

/** Turns what came of a commit call into an outcome. Only typed fields count, never a message's text. */
public final class Classifier {
    private Classifier() {}

    static JobResult classify(Delivery<TLanceIndexMutationResult> delivery) {
        if (delivery instanceof Delivery.Answered<TLanceIndexMutationResult> answered) {
            return classify(answered.value());
        }
        String reason = ((Delivery.Failed<TLanceIndexMutationResult>) delivery).reason();
        if (delivery instanceof Delivery.NotSent) {
            return JobResult.of(ResultCode.PRE_INVOCATION_RESOURCE_REJECTED, reason);
        }
        return JobResult.of(
                delivery instanceof Delivery.Unsupported ? ResultCode.BACKEND_REFUSED : ResultCode.NO_TRUSTED_RESULT,
                reason);
    }

    static JobResult settled(TLanceIndexSettleResult answer) {
        if (answer.getVerdict() == TVerdict.COMMITTED) {
            return new JobResult(
                    ResultCode.FOUND_IN_HISTORY,
                    "The commit is in the dataset's history",
                    answer.isSetVersion() ? answer.getVersion() : null);
        }
        if (answer.getVerdict() == TVerdict.NOT_COMMITTED) {
            return JobResult.of(
                    ResultCode.SEALED,
                    "The commit was interrupted, and the seal at version " + answer.getVersion()
                            + " keeps it from landing; run the statement again");
        }
        return JobResult.of(
                ResultCode.NO_TRUSTED_RESULT,
                "It cannot be settled yet: "
                        + Objects.requireNonNullElse(answer.getMessage(), "the backend found no evidence"));
    }

    /** What the delivery shows about the worker. */
    static TerminationProof proof(Delivery<?> delivery) {
        if (delivery instanceof Delivery.Answered<?> answered) {
            // This phase also answers a repeated id, whose first worker may still run.
            boolean open = answered.value() instanceof TLanceIndexMutationResult result
                    && result.getWorker_phase() == TLanceIndexWorkerPhase.INDETERMINATE_AFTER_LAUNCH;
            return open ? TerminationProof.NONE : TerminationProof.WORKER_REPLIED;
        }
        return delivery instanceof Delivery.Lost ? TerminationProof.NONE : TerminationProof.NEVER_LAUNCHED;
    }

    private static JobResult classify(TLanceIndexMutationResult result) {
        if (!Statuses.isOk(result.getStatus())) {
            return JobResult.of(ResultCode.BACKEND_REFUSED, Statuses.message(result.getStatus()));
        }
        Optional<LanceErrorCode> code =
                result.isSetLance_error_code() ? LanceErrorCode.of(result.getLance_error_code()) : Optional.empty();
        if (code.equals(Optional.of(LanceErrorCode.OK))) {
            return new JobResult(
                    ResultCode.NATIVE_OK,
                    "Committed",
                    result.isSetCommitted_version() ? result.getCommitted_version() : null);
        }
        String detail = result.isSetMessage()
                ? result.getMessage()
                : "The backend answered " + code.map(LanceErrorCode::name).orElse("without a known result code");
        return JobResult.of(
                code.equals(Optional.of(LanceErrorCode.COMMIT_CONFLICT))
                        ? ResultCode.NATIVE_COMMIT_CONFLICT
                        : ResultCode.NO_TRUSTED_RESULT,
                detail);
    }
}

package io.squire.fe.mutation;

import io.squire.common.index.SearchSettings;
import io.squire.fe.admission.Decision;
import io.squire.fe.job.DatasetVersion;
import io.squire.fe.job.Invocation;
import io.squire.fe.job.Job;
import io.squire.fe.job.ResultCode;
import io.squire.fe.upkeep.Tuning;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Has a staged vector index searched, and lets it on to its commit only if it reaches its target. */
final class RecallGate {
    private final JobContext context;
    private final Job job;
    private final Dispatcher dispatcher;
    private final SendGate gate;
    private final BiConsumer<ResultCode, String> onFailed;

    RecallGate(
            JobContext context,
            Job job,
            Dispatcher dispatcher,
            SendGate gate,
            BiConsumer<ResultCode, String> onFailed) {
        this.context = context;
        this.job = job;
        this.dispatcher = dispatcher;
        this.gate = gate;
        this.onFailed = onFailed;
    }

    void measure(Decision.Mutate decision, Staged staged, double target, Consumer<Tuning> onReached) {
        if (staged.segments().isEmpty()) {
            onFailed.accept(
                    ResultCode.STAGE_FAILED,
                    "The backend is of an earlier release, which cannot measure recall; upgrade it");
            return;
        }
        Dispatcher.Call<TLanceIndexStageResult> call = new Dispatcher.Call<>(
                Invocation.Kind.TUNE,
                null,
                backend -> true,
                staged.backends(),
                draft -> {},
                gate::isOpen,
                invocation -> backend -> backend.lance_index_stage(new TLanceIndexStageRequest(
                                MutationRequests.of(job, context.datasetOf(job), decision, invocation)
                                        .setStaged_segments(staged.segments()))
                        .setTarget_recall(target)));
        dispatcher.dispatch(DatasetVersion.of(decision.admitted().getStamp()), call, (invocation, delivery) -> {
            Optional<Tuning> tuning = Replies.accepted(delivery, TLanceIndexStageResult::getStatus)
                    .filter(TLanceIndexStageResult::isSetSettings)
                    .map(result -> new Tuning(target, SearchSettings.of(result.getSettings()), result.getRecall()));
            if (tuning.isEmpty()) {
                onFailed.accept(
                        ResultCode.STAGE_FAILED,
                        "Measuring the recall failed: " + Replies.problem(delivery, TLanceIndexStageResult::getStatus));
            } else if (tuning.get().recall() < target) {
                onFailed.accept(ResultCode.RECALL_NOT_REACHED, shortfall(tuning.get()));
            } else {
                onReached.accept(tuning.get());
            }
        });
    }

    private static String shortfall(Tuning tuning) {
        return String.format(
                Locale.ROOT,
                "The index reaches a recall of %.3f even with %s, which is below target_recall %s; lower the target, raise num_sub_vectors, or use IVF_FLAT",
                tuning.recall(),
                tuning.settings(),
                tuning.target());
    }
}

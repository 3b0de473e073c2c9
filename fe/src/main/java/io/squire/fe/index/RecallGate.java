package io.squire.fe.index;

import io.squire.common.index.IndexProperty;
import io.squire.common.index.SearchSettings;
import io.squire.fe.backend.Replies;
import io.squire.fe.job.JobRun;
import io.squire.fe.state.Built;
import io.squire.fe.state.DatasetVersion;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.Policy;
import io.squire.fe.state.ResultCode;
import io.squire.fe.state.Tuning;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Has search settings found for a staged vector index. Only a target_recall that is missed, or cannot be measured, keeps
 * the index from its commit.
 */
final class RecallGate {
    private static final String REMEDY = "raise num_sub_vectors, or use IVF_FLAT";

    private RecallGate() {}

    static void measure(JobRun run, Decision.Mutate decision, Staged staged, BiConsumer<Staged, Built> onPassed) {
        Policy policy = decision.build().orElseThrow().definition().policy();
        double target = policy.recall();
        boolean stated = policy.targetRecall() != null;
        Consumer<String> unmeasured = problem -> {
            if (stated
                    || decision.build()
                            .orElseThrow()
                            .spec()
                            .find(IndexProperty.QUERY_TABLE)
                            .isPresent()) {
                run.fail(ResultCode.STAGE_FAILED, "Measuring the recall failed: " + problem);
            } else {
                onPassed.accept(staged, staged.built(decision, null).noting("its recall was not measured: " + problem));
            }
        };
        if (staged.segments().isEmpty()) {
            unmeasured.accept("The backend has only the single call, which cannot measure recall");
            return;
        }
        JobRun.Call<TLanceIndexStageResult> call = new JobRun.Call<>(
                Invocation.Kind.TUNE,
                null,
                any -> true,
                staged.backends(),
                draft -> {},
                invocation -> backend -> backend.lance_index_stage(new TLanceIndexStageRequest(
                                MutationRequests.of(run, decision, invocation).setStaged_segments(staged.segments()))
                        .setTarget_recall(target)
                        .setNeighbours(staged.neighbours())));
        run.dispatchAcrossCrashes(
                DatasetVersion.of(decision.admitted().getStamp()), () -> call, (invocation, delivery) -> {
                    Optional<TLanceIndexStageResult> answer =
                            Replies.accepted(delivery, TLanceIndexStageResult::getStatus);
                    Optional<Tuning> tuning = answer.filter(TLanceIndexStageResult::isSetSettings)
                            .map(result ->
                                    new Tuning(target, SearchSettings.of(result.getSettings()), result.getRecall()));
                    Staged since = answer.map(
                                    result -> staged.plus(invocation.backend(), result.setSegments(List.of())))
                            .orElse(staged);
                    if (tuning.isEmpty()) {
                        unmeasured.accept(Replies.problem(delivery, TLanceIndexStageResult::getStatus));
                    } else if (tuning.get().recall() >= target) {
                        onPassed.accept(since, staged.built(decision, tuning.get()));
                    } else if (stated) {
                        run.fail(
                                ResultCode.RECALL_NOT_REACHED,
                                "The index " + shortfall(tuning.get(), "target_recall ") + "; lower the target, "
                                        + REMEDY);
                    } else {
                        onPassed.accept(
                                since,
                                staged.built(decision, tuning.get())
                                        .noting("it " + shortfall(tuning.get(), "") + "; " + REMEDY));
                    }
                });
    }

    private static String shortfall(Tuning tuning, String name) {
        return String.format(
                Locale.ROOT,
                "reaches a recall of %.3f even with %s, which is below %s%s",
                tuning.recall(),
                tuning.settings(),
                name,
                tuning.target());
    }
}

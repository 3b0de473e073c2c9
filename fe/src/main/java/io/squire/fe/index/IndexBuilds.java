package io.squire.fe.index;

import io.squire.common.index.VectorColumn;
import io.squire.fe.job.JobRun;
import io.squire.fe.state.Built;
import io.squire.fe.state.ResultCode;
import io.squire.thrift.TIndexSwap;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Stages and tunes indexes, and commits nothing. */
public final class IndexBuilds {
    private IndexBuilds() {}

    static void start(JobRun run, Decision.Mutate decision, BiConsumer<Staged, Built> next) {
        start(run, decision, Optional.empty(), next);
    }

    private static void start(
            JobRun run, Decision.Mutate decision, Optional<String> training, BiConsumer<Staged, Built> next) {
        Decision.Build build = decision.build().orElseThrow();
        Optional<Runnable> untrainable = build.fallback()
                .map(earlier ->
                        () -> start(run, decision.with(build.with(earlier)), Optional.of(earlier.segment()), next));
        new Staging(run, decision, untrainable, staged -> {
                    // An extension keeps the settings of the index that it extends. Exact searches need none.
                    if (!build.spec().kind().isVector()
                            || build.extension().isPresent()
                            || !VectorColumn.isPlain(build.column())) {
                        next.accept(staged, staged.built(decision, null));
                    } else {
                        RecallGate.measure(run, decision, staged, next);
                    }
                })
                .start(training);
    }

    /** For a commit that several indexes share. */
    public static void swap(JobRun run, Decision.Mutate decision, BiConsumer<TIndexSwap, Built> next) {
        start(run, decision, (staged, built) -> {
            if (staged.segments().isEmpty()) {
                run.fail(ResultCode.STAGE_FAILED, "A backend cannot build without committing; upgrade it");
            } else {
                next.accept(
                        new TIndexSwap(
                                decision.storedName(),
                                staged.segments(),
                                decision.build()
                                        .flatMap(Decision.Build::extension)
                                        .map(Decision.Extension::kept)
                                        .orElse(List.of())),
                        built);
            }
        });
    }
}

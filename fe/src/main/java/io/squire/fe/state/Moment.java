package io.squire.fe.state;

import java.util.stream.Stream;

/** When a job's record first showed a step. */
public record Moment(long timeMs, Step step) {
    /** The first six are the kinds of {@link Invocation}, and the next three are states. */
    public enum Step {
        RESERVE,
        REWRITE,
        TRAIN,
        STAGE,
        TUNE,
        COMMIT,
        COMMITTED,
        NOT_COMMITTED,
        UNKNOWN,
        RELEASED,
        CLEANED_UP
    }

    /** What happened between two revisions, in order. */
    static Stream<Step> between(Job before, Job after) {
        Stream.Builder<Step> steps = Stream.builder();
        after.invocations().stream()
                .skip(before.invocations().size())
                .forEach(call -> steps.add(Step.valueOf(call.kind().name())));
        if (after.state() != before.state() && !after.state().isActive()) {
            steps.add(Step.valueOf(after.state().name()));
        }
        if (after.release() != null && before.release() == null) {
            steps.add(Step.RELEASED);
        }
        if (after.cleanup() == DiscardState.DONE && before.cleanup() != DiscardState.DONE) {
            steps.add(Step.CLEANED_UP);
        }
        return steps.build();
    }
}

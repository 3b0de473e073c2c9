package io.squire.regression.fault;

import com.google.common.collect.ImmutableList;
import java.time.Duration;
import java.util.List;

/**
 * What came of one fault.
 *
 * @param struck false if the statement ended before it reached the step, as a busy machine can make it
 * @param lateWriter whether a live committer went on only after its job had been decided
 * @param settling from the end of the fault until the job was seen to be decided, restarts included
 */
record Outcome(
        Fault fault,
        String table,
        boolean struck,
        boolean lateWriter,
        int answer,
        String state,
        Duration settling,
        List<String> problems) {
    static final Duration SETTLE_LIMIT = Duration.ofSeconds(30);

    Outcome with(String problem) {
        return new Outcome(
                fault,
                table,
                struck,
                lateWriter,
                answer,
                state,
                settling,
                ImmutableList.<String>builder().addAll(problems).add(problem).build());
    }

    @Override
    public String toString() {
        return "%s (%s)%s: answer %d, job %s after %.1f s%s"
                .formatted(
                        fault,
                        table,
                        struck ? "" : " missed",
                        answer,
                        state,
                        settling.toMillis() / 1000.0,
                        problems.isEmpty() ? "" : " " + problems);
    }
}

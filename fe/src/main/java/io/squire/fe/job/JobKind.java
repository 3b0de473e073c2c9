package io.squire.fe.job;

import static java.util.Objects.requireNonNull;

import io.squire.fe.backend.Replies;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobDraft;
import io.squire.thrift.TLanceIndexSettleRequest;
import io.squire.thrift.TLanceIndexSettleResult;
import java.util.function.Consumer;

/** Takes the jobs of one kind of plan from their start to their first outcome. */
@FunctionalInterface
public interface JobKind {
    /** Called on the loop, once the job's turn has come and its catalog is known to be in place. */
    void start(JobRun run);

    /** Tries once to decide a job whose commit went unanswered, and gives the edit that records what was learned. */
    default void settle(Services services, Job job, Consumer<Consumer<JobDraft>> learned) {
        long deadline = services.callDeadline();
        TLanceIndexSettleRequest request = new TLanceIndexSettleRequest(
                job.commit().orElseThrow().id(),
                deadline,
                services.datasetOf(job),
                requireNonNull(job.settleBase()).stamp());
        services.loop()
                .when(
                        services.link()
                                .sendToAny(
                                        services.random().nextInt(),
                                        deadline,
                                        backend -> backend.lance_index_settle(request)),
                        delivery ->
                                learned.accept(draft -> Replies.accepted(delivery, TLanceIndexSettleResult::getStatus)
                                        .ifPresent(answer -> draft.conclude(Classifier.settled(answer)))));
    }
}

package io.squire.fe.mutation;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.backend.BackendCall;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.job.DatasetVersion;
import io.squire.fe.job.Invocation;
import io.squire.fe.job.Job;
import io.squire.fe.job.JobDraft;
import io.squire.fe.job.JobResult;
import io.squire.fe.job.ResultCode;
import io.squire.fe.job.TerminationProof;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Sends one job's worker calls, each only once it is in the journal, and records the job's first outcome. After that
 * outcome no callback runs any more.
 */
final class Dispatcher {
    private static final long SLOT_RETRY_MS = 100;

    private final JobContext context;
    private final JobWriter writer;
    private final Slots slots;
    private final Job job;
    private final Runnable onConcluded;
    private final SendGate gate;
    // Proofs ride on the next record, which saves a flush for each.
    private final Map<String, TerminationProof> ended = new HashMap<>();
    private boolean concluded;

    /**
     * One worker call.
     *
     * @param segmentUuid where it will write index files, if it does
     * @param eligible the backends that may take it
     * @param preferred addresses that come first among equally busy backends
     * @param also more to journal with it
     */
    record Call<T>(
            Invocation.Kind kind,
            @Nullable String segmentUuid,
            Predicate<BackendStatus> eligible,
            Set<String> preferred,
            Consumer<JobDraft> also,
            BooleanSupplier permit,
            Function<Invocation, BackendCall<T>> request) {}

    Dispatcher(JobContext context, JobWriter writer, Slots slots, Job job, Runnable onConcluded) {
        this.context = context;
        this.writer = writer;
        this.slots = slots;
        this.job = job;
        this.onConcluded = onConcluded;
        this.gate = new SendGate(context.clock(), job.deadlineMs());
    }

    SendGate gate() {
        return gate;
    }

    /** Waits for a free slot, but fails the job if no backend is alive. */
    <T> void dispatch(DatasetVersion admitted, Call<T> call, BiConsumer<Invocation, Delivery<T>> next) {
        if (concluded) {
            return;
        }
        Optional<Invocation> slot =
                slots.reserve(call.kind(), call.segmentUuid(), ended.keySet(), call.eligible(), call.preferred());
        if (slot.isEmpty()) {
            if (slots.candidates(call.kind()).stream().noneMatch(call.eligible())) {
                // A range may still be waiting for a slot after the job has fallen back on the single call.
                stop(JobResult.of(ResultCode.PRE_INVOCATION_RESOURCE_REJECTED, BackendLink.NONE_ALIVE));
            } else {
                // Two jobs could otherwise wait for the slots that each other's records still hold.
                journalProofs();
                context.loop().schedule(SLOT_RETRY_MS, () -> dispatch(admitted, call, next));
            }
            return;
        }
        Invocation invocation = slot.get();
        String step = "fe." + call.kind().name().toLowerCase(Locale.ROOT);
        update(
                draft -> {
                    draft.dispatch(admitted, invocation);
                    call.also().accept(draft);
                },
                () -> {
                    slots.journalled(invocation);
                    step(
                            step + ".journalled",
                            () -> when(
                                    context.link()
                                            .send(
                                                    invocation.backend(),
                                                    job.deadlineMs(),
                                                    call.permit(),
                                                    call.request().apply(invocation)),
                                    delivery -> {
                                        TerminationProof proof = Classifier.proof(delivery);
                                        if (proof != TerminationProof.NONE) {
                                            ended.put(invocation.id(), proof);
                                        }
                                        step(step + ".answered", () -> next.accept(invocation, delivery));
                                    }));
                });
    }

    List<BackendStatus> stagers() {
        return slots.candidates(Invocation.Kind.STAGE);
    }

    /** Frees the slots of workers that have replied, for when the job's next record is a long way off. */
    void journalProofs() {
        update(draft -> {}, () -> {});
    }

    /** Ends the job as not committed. False, and without effect, once the commit has been sent. */
    @CanIgnoreReturnValue
    boolean stop(JobResult result) {
        if (!gate.withdraw()) {
            return false;
        }
        conclude(result);
        return true;
    }

    /** For what the commit's own call brought. Only the first outcome counts. */
    void conclude(JobResult result) {
        if (!concluded) {
            concluded = true;
            update(draft -> draft.conclude(result), onConcluded);
        }
    }

    <T> void when(CompletableFuture<T> future, Consumer<T> next) {
        context.loop()
                .when(future, value -> unlessConcluded(() -> next.accept(value)).run());
    }

    void step(String debugPoint, Runnable next) {
        context.loop().step(debugPoint, unlessConcluded(next));
    }

    private void update(Consumer<JobDraft> edit, Runnable then) {
        writer.update(job.id(), edit.andThen(draft -> ended.forEach(draft::workerEnded)), then);
    }

    private Runnable unlessConcluded(Runnable task) {
        return () -> {
            if (!concluded) {
                task.run();
            }
        };
    }
}

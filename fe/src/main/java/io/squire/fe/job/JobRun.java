package io.squire.fe.job;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.backend.BackendCall;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.backend.Replies;
import io.squire.fe.state.DatasetVersion;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobDraft;
import io.squire.fe.state.JobResult;
import io.squire.fe.state.Plan;
import io.squire.fe.state.ResultCode;
import io.squire.fe.state.TerminationProof;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TLanceIndexDiscardRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Sends one job's worker calls, each only once it is in the journal, and records the job's first outcome. After that
 * outcome no callback runs any more.
 */
public final class JobRun {
    private static final long SLOT_RETRY_MS = 100;
    private static final long RESTART_WAIT_MS = 20_000;
    private static final int MAX_CRASHES = 4;

    private final Services services;
    private final JobWriter writer;
    private final Slots slots;
    private final Job job;
    private final Runnable onConcluded;
    private final SendGate gate;
    // Proofs ride on the next record, which saves a flush for each.
    private final Map<String, TerminationProof> ended = new HashMap<>();
    private final List<Invocation> lost = new ArrayList<>();
    private boolean concluded;

    /**
     * One worker call.
     *
     * @param segmentUuid names the index files or the data file that it will write, if it does
     * @param eligible the backends that may take it
     * @param preferred addresses that come first among equally busy backends
     * @param also more to journal with it
     */
    public record Call<T>(
            Invocation.Kind kind,
            @Nullable String segmentUuid,
            Predicate<BackendStatus> eligible,
            Set<String> preferred,
            Consumer<JobDraft> also,

            Function<Invocation, BackendCall<T>> request) {}

    JobRun(Services services, JobWriter writer, Slots slots, Job job, Runnable onConcluded) {
        this.services = services;
        this.writer = writer;
        this.slots = slots;
        this.job = job;
        this.onConcluded = onConcluded;
        this.gate = new SendGate(services.clock(), job.deadlineMs());
    }

    public Services services() {
        return services;
    }

    /** As it was taken in. */
    public Job job() {
        return job;
    }

    void start(Plan.Cases<JobKind> kinds) {
        Plan plan = job.plan();
        // The journal keeps the catalog in place from the job's first record on, but it may have changed just before.
        if (gate.isOpen()
                && services.state()
                        .catalogs()
                        .findAt(plan.table().catalog(), plan.catalogLocation())
                        .isPresent()) {
            plan.match(kinds).start(this);
        } else {
            fail(
                    ResultCode.PRE_INVOCATION_UNREADABLE,
                    "Catalog " + plan.table().catalog() + " was dropped or moved after the statement was admitted");
        }
    }

    /** False once the commit has been sent. */
    boolean cancel(String actor) {
        return stop(JobResult.of(ResultCode.CANCELLED, "Cancelled by " + actor));
    }

    /** After the send, the call's own deadline ends the wait. */
    void expire() {
        stop(
                JobResult.of(
                        ResultCode.DEADLINE_EXCEEDED,
                        "The job ran out of time before its commit was sent; raise query_timeout, or SET lance_index_async = true"));
    }

    /** Whether the commit may still be sent. */
    public boolean isOpen() {
        return gate.isOpen();
    }

    /** Reports a failure before the send. One that the deadline caused is reported as that. */
    public void fail(ResultCode code, String message) {
        if (gate.isOpen()) {
            stop(JobResult.of(code, message));
        } else {
            expire();
        }
    }

    /** Reads the table afresh, and fails the job if that cannot be done. */
    public void describe(UnaryOperator<TDescribeRequest> options, Consumer<TDescribeResult> next) {
        TDescribeRequest request = options.apply(new TDescribeRequest(services.datasetOf(job)));
        when(
                services.link()
                        .sendToAny(
                                job.plan().uri().hashCode(),
                                Math.min(job.deadlineMs(), services.callDeadline()),
                                backend -> backend.lance_describe(request)),
                delivery -> Replies.accepted(delivery, TDescribeResult::getStatus)
                        .ifPresentOrElse(
                                next,
                                () -> fail(
                                        ResultCode.PRE_INVOCATION_UNREADABLE,
                                        "Cannot read table " + job.plan().table() + ": "
                                                + Replies.problem(delivery, TDescribeResult::getStatus))));
    }

    /** Sends the job's one commit, and records what comes of it. */
    public void commit(DatasetVersion admitted, Call<TLanceIndexMutationResult> call) {
        commit(admitted, call, answer -> CompletableFuture.completedFuture(draft -> {}));
    }

    /** The same, where an answer may call for more work. The edit that comes of it has the last word on the outcome. */
    public void commit(
            DatasetVersion admitted,
            Call<TLanceIndexMutationResult> call,
            Function<TLanceIndexMutationResult, CompletableFuture<Consumer<JobDraft>>> finish) {
        dispatch(admitted, call, (invocation, delivery) -> {
            if (delivery instanceof Delivery.NotSent && services.now() >= job.deadlineMs()) {
                expire();
            }
            Consumer<JobDraft> classified = draft -> draft.conclude(Classifier.classify(delivery));
            Replies.accepted(delivery, TLanceIndexMutationResult::getStatus)
                    .map(finish)
                    .ifPresentOrElse(
                            more -> when(more, edit -> conclude(classified.andThen(edit))), () -> conclude(classified));
        });
    }

    /** Deletes what workers that have replied staged in vain. Should that fail, a vacuum takes it in time. */
    public void discard(List<String> uuids, DatasetVersion since) {
        long deadline = services.callDeadline();
        TLanceIndexDiscardRequest request = new TLanceIndexDiscardRequest(services.datasetOf(job), uuids, deadline)
                .setSince_version(since.version());
        when(
                services.link()
                        .sendToAny(
                                job.plan().uri().hashCode(), deadline, backend -> backend.lance_index_discard(request)),
                delivery -> {});
    }

    /** Waits for a free slot, but fails the job if no backend is alive. */
    public <T> void dispatch(DatasetVersion admitted, Call<T> call, BiConsumer<Invocation, Delivery<T>> next) {
        if (concluded) {
            return;
        }
        // A call goes to a backend that failed an earlier call only if there is no other.
        Predicate<BackendStatus> sound = call.eligible().and(this::isNotLost).and(besideWrites(call));
        Predicate<BackendStatus> eligible =
                slots.candidates(call.kind()).stream().anyMatch(sound) ? sound : call.eligible();
        Optional<Invocation> slot =
                slots.reserve(call.kind(), call.segmentUuid(), ended.keySet(), eligible, call.preferred());
        if (slot.isEmpty()) {
            if (slots.candidates(call.kind()).stream().noneMatch(call.eligible())) {
                // A range may still be waiting for a slot after the job has fallen back on the single call.
                stop(JobResult.of(ResultCode.PRE_INVOCATION_RESOURCE_REJECTED, BackendLink.NONE_ALIVE));
            } else {
                // Two jobs could otherwise wait for the slots that each other's records still hold.
                journalProofs();
                services.loop().schedule(SLOT_RETRY_MS, () -> dispatch(admitted, call, next));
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
                                    services.link()
                                            .send(
                                                    invocation.backend(),
                                                    job.deadlineMs(),
                                                    call.kind() == Invocation.Kind.COMMIT ? gate::take : gate::isOpen,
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

    /**
     * For a call that commits nothing. If its backend is lost, it is made anew on another, or on the same once that has
     * started again.
     */
    public <T> void dispatchAcrossCrashes(
            DatasetVersion admitted, Supplier<Call<T>> calls, BiConsumer<Invocation, Delivery<T>> next) {
        Call<T> call = calls.get();
        dispatch(admitted, call, (invocation, delivery) -> {
            if ((delivery instanceof Delivery.Lost || delivery instanceof Delivery.NotSent)
                    && lost.size() < MAX_CRASHES) {
                lost.add(invocation);
                awaitBackend(
                        invocation,
                        call.eligible(),
                        services.now(),
                        () -> dispatchAcrossCrashes(admitted, calls, next),
                        () -> next.accept(invocation, delivery));
            } else {
                next.accept(invocation, delivery);
            }
        });
    }

    private void awaitBackend(
            Invocation failed, Predicate<BackendStatus> eligible, long sinceMs, Runnable found, Runnable none) {
        if (isOpen() && slots.candidates(failed.kind()).stream().anyMatch(eligible.and(this::isNotLost))) {
            found.run();
        } else if (!isOpen()
                || services.now() > sinceMs + RESTART_WAIT_MS
                || services.link().statuses().stream()
                        .anyMatch(backend -> failed.runsOn(backend) && backend.lastHeartbeatMs() > sinceMs)) {
            none.run();
        } else {
            services.loop()
                    .schedule(
                            SLOT_RETRY_MS, unlessConcluded(() -> awaitBackend(failed, eligible, sinceMs, found, none)));
        }
    }

    /** Only the backend that takes a busy table's writes can make them wait for a job's commit. */
    private Predicate<BackendStatus> besideWrites(Call<?> call) {
        String uri = job.plan().uri();
        Optional<String> writer = services.link().writersOf(uri).stream()
                .filter(backend -> backend.load().writes(uri)
                        && (call.kind() == Invocation.Kind.COMMIT || call.segmentUuid() == null))
                .map(BackendStatus::address)
                .findFirst();
        return backend -> writer.map(backend.address()::equals).orElse(true);
    }

    /** Heartbeats take a while to show that a backend is gone. */
    private boolean isNotLost(BackendStatus backend) {
        return lost.stream().noneMatch(invocation -> invocation.runsOn(backend));
    }

    public List<BackendStatus> stagers() {
        return slots.candidates(Invocation.Kind.STAGE);
    }

    /** Frees the slots of workers that have replied, for when the job's next record is a long way off. */
    public void journalProofs() {
        update(draft -> {}, () -> {});
    }

    /** Ends the job as not committed. False, and without effect, once the commit has been sent. */
    @CanIgnoreReturnValue
    public boolean stop(JobResult result) {
        return stop(result, draft -> {});
    }

    /** The same, with more to record. */
    @CanIgnoreReturnValue
    public boolean stop(JobResult result, Consumer<JobDraft> also) {
        if (!gate.withdraw()) {
            return false;
        }
        conclude(also.andThen(draft -> draft.conclude(result)));
        return true;
    }

    /** For what the commit's own call brought. Only the first outcome counts. */
    private void conclude(Consumer<JobDraft> outcome) {
        if (!concluded) {
            concluded = true;
            update(outcome, onConcluded);
        }
    }

    /** Goes on, on the loop, unless the job has had its outcome by then. */
    public <T> void when(CompletableFuture<T> future, Consumer<T> next) {
        services.loop()
                .when(future, value -> unlessConcluded(() -> next.accept(value)).run());
    }

    private void step(String debugPoint, Runnable next) {
        services.loop().step(debugPoint, unlessConcluded(next));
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

package io.squire.fe.mutation;

import io.squire.common.index.IndexSpec;
import io.squire.fe.admission.Decision;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.config.FeConfig;
import io.squire.fe.job.DatasetVersion;
import io.squire.fe.job.Invocation;
import io.squire.fe.job.Job;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TStatusCode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Has one job's index files written. A large table is trained once and then staged in ranges, on all live backends. Work
 * that is lost with its backend is then done again elsewhere, under a new UUID.
 */
final class Staging {
    private static final int MAX_ATTEMPTS = 3;

    private final JobContext context;
    private final Job job;
    private final Decision.Mutate decision;
    private final Dispatcher dispatcher;
    private final SendGate gate;
    private final Consumer<Staged> onStaged;
    private final Consumer<String> onFailed;
    // Heartbeats take a while to show that a backend is gone.
    private final List<Invocation> lost = new ArrayList<>();
    private Staged staged;
    private int rangesLeft;
    private boolean givenUp;

    Staging(
            JobContext context,
            Job job,
            Decision.Mutate decision,
            Dispatcher dispatcher,
            SendGate gate,
            Consumer<Staged> onStaged,
            Consumer<String> onFailed) {
        this.context = context;
        this.job = job;
        this.decision = decision;
        this.dispatcher = dispatcher;
        this.gate = gate;
        this.onStaged = onStaged;
        this.onFailed = onFailed;
        this.staged = Staged.nothing(decision.admitted().getStamp());
    }

    void start() {
        IndexSpec spec = decision.build().orElseThrow().spec();
        int backends = spec.splittable() ? dispatcher.stagers().size() : 1;
        Optional<Decision.Extension> extension = decision.build().flatMap(Decision.Build::extension);
        List<List<Integer>> ranges = FragmentRanges.of(
                extension
                        .map(Decision.Extension::fragments)
                        .orElse(decision.admitted().getFragments()),
                backends,
                context.config().get(FeConfig.MIN_ROWS_PER_BACKEND));
        if (extension.isPresent()) {
            stageRanges(
                    ranges,
                    request -> request.setTraining_segment(
                            extension.get().training().orElse(null)));
        } else if (ranges.size() == 1) {
            stageWhole();
        } else if (spec.kind().isVector()) {
            attempt(
                    Invocation.Kind.TRAIN,
                    request -> request.setTrain_only(true),
                    TLanceIndexStageResult::isSetTraining,
                    1,
                    (backend, result) -> stageRanges(ranges, request -> request.setTraining(result.getTraining())));
        } else {
            stageRanges(ranges, request -> request);
        }
    }

    private void stageWhole() {
        send(Invocation.Kind.STAGE, request -> request, (invocation, delivery) -> {
            Optional<TLanceIndexStageResult> result = Replies.accepted(delivery, TLanceIndexStageResult::getStatus)
                    .filter(TLanceIndexStageResult::isSetSegments);
            if (result.isPresent()) {
                onStaged.accept(staged.plus(invocation.backend(), result.get()));
            } else {
                giveUp(delivery);
            }
        });
    }

    private void stageRanges(List<List<Integer>> ranges, UnaryOperator<TLanceIndexStageRequest> training) {
        rangesLeft = ranges.size();
        for (List<Integer> range : ranges) {
            attempt(
                    Invocation.Kind.STAGE,
                    request -> training.apply(request.setFragment_ids(range)),
                    result -> covers(result, range) && fitsTheRest(result),
                    1,
                    (backend, result) -> {
                        staged = staged.plus(backend, result);
                        if (--rangesLeft == 0) {
                            onStaged.accept(staged);
                        } else {
                            dispatcher.journalProofs();
                        }
                    });
        }
    }

    private void attempt(
            Invocation.Kind kind,
            UnaryOperator<TLanceIndexStageRequest> options,
            Predicate<TLanceIndexStageResult> complete,
            int attempt,
            BiConsumer<String, TLanceIndexStageResult> next) {
        send(kind, options, (invocation, delivery) -> {
            if (givenUp) {
                dispatcher.journalProofs();
                return;
            }
            Optional<TLanceIndexStageResult> result = Replies.accepted(delivery, TLanceIndexStageResult::getStatus)
                    .filter(complete);
            if (result.isPresent()) {
                next.accept(invocation.backend(), result.get());
                return;
            }
            lost.add(invocation);
            if (isBackendsFault(delivery)
                    && attempt < MAX_ATTEMPTS
                    && gate.isOpen()
                    && dispatcher.stagers().stream().anyMatch(this::isEligible)) {
                attempt(kind, options, complete, attempt + 1, next);
            } else {
                giveUp(delivery);
            }
        });
    }

    private void giveUp(Delivery<TLanceIndexStageResult> delivery) {
        givenUp = true;
        if (Replies.lacksCall(delivery, TLanceIndexStageResult::getStatus)) {
            onStaged.accept(Staged.nothing(decision.admitted().getStamp()));
        } else {
            onFailed.accept(Replies.problem(delivery, TLanceIndexStageResult::getStatus));
        }
    }

    private void send(
            Invocation.Kind kind,
            UnaryOperator<TLanceIndexStageRequest> options,
            BiConsumer<Invocation, Delivery<TLanceIndexStageResult>> next) {
        Dispatcher.Call<TLanceIndexStageResult> call = new Dispatcher.Call<>(
                kind,
                kind == Invocation.Kind.STAGE ? context.newUuid() : null,
                this::isEligible,
                Set.of(),
                draft -> {},
                gate::isOpen,
                invocation -> backend -> backend.lance_index_stage(options.apply(new TLanceIndexStageRequest(
                        MutationRequests.of(job, context.datasetOf(job), decision, invocation)))));
        dispatcher.dispatch(DatasetVersion.of(decision.admitted().getStamp()), call, next);
    }

    private boolean isEligible(BackendStatus backend) {
        return lost.stream().noneMatch(invocation -> invocation.runsOn(backend));
    }

    /** Lance commits segments of unequal formats, and searches may then fail. */
    private boolean fitsTheRest(TLanceIndexStageResult result) {
        return decision.build().flatMap(Decision.Build::extension).stream()
                .allMatch(extension -> result.getSegments().stream()
                        .allMatch(segment -> extension.earlier().format().equals(segment.getFormat())));
    }

    /** Whether another backend could do better. A failed build would only fail again. */
    private static boolean isBackendsFault(Delivery<TLanceIndexStageResult> delivery) {
        return !(delivery instanceof Delivery.Answered<TLanceIndexStageResult> answered)
                || EnumSet.of(TStatusCode.CANCELLED, TStatusCode.TOO_MANY_TASKS, TStatusCode.NOT_IMPLEMENTED_ERROR)
                        .contains(answered.value().getStatus().getStatus_code());
    }

    private static boolean covers(TLanceIndexStageResult result, List<Integer> range) {
        return result.isSetSegments()
                && result.getSegments().stream()
                        .flatMap(segment -> segment.getFragment_ids().stream())
                        .sorted()
                        .toList()
                        .equals(range.stream().sorted().toList());
    }
}

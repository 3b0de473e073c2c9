package io.squire.fe.index;

import com.google.common.primitives.Bytes;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.backend.Replies;
import io.squire.fe.config.FeConfig;
import io.squire.fe.job.JobRun;
import io.squire.fe.state.DatasetVersion;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.ResultCode;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TShare;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVectorTraining;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Has one job's index files written. A large table is trained in shares and staged in ranges, on all live backends. Work
 * that is lost with its backend is then done again elsewhere, under a new UUID.
 */
final class Staging {
    private static final int MAX_ATTEMPTS = 3;
    private static final int MAX_TRAINERS = 8;
    /** The border between two shares suits the partitions beside it less well, so they should be few among many. */
    private static final int LEAST_PARTITIONS_A_SHARE = 64;

    private final JobRun run;
    private final Decision.Mutate decision;
    private final Optional<Runnable> untrainable;
    private final Consumer<Staged> onStaged;
    private final List<Invocation> refused = new ArrayList<>();
    private Staged staged;
    private int rangesLeft;
    private boolean givenUp;

    /** @param untrainable goes on if the table has too few vectors to train on; without it the job fails then */
    Staging(JobRun run, Decision.Mutate decision, Optional<Runnable> untrainable, Consumer<Staged> onStaged) {
        this.untrainable = untrainable;
        this.run = run;
        this.decision = decision;
        this.onStaged = onStaged;
        this.staged = Staged.nothing(decision.admitted().getStamp());
    }

    /** @param training a segment whose training a whole build reuses */
    void start(Optional<String> training) {
        IndexSpec spec = decision.build().orElseThrow().spec();
        Optional<Decision.Extension> extension = decision.build().flatMap(Decision.Build::extension);
        // One backend reuses entries sooner than several compute them anew.
        boolean reuses = spec.kind().reusesEntries()
                && decision.draft().isPresent()
                && extension.filter(part -> !part.replaced().isEmpty()).isPresent();
        int backends = spec.splittable() && !reuses ? run.stagers().size() : 1;
        List<List<Integer>> ranges = FragmentRanges.of(
                extension
                        .map(Decision.Extension::fragments)
                        .orElse(decision.admitted().getFragments()),
                backends,
                run.services().config().get(FeConfig.MIN_ROWS_PER_BACKEND));
        if (extension.isPresent()) {
            stageRanges(
                    ranges,
                    request -> request.setTraining_segment(
                                    extension.get().training().orElse(null))
                            .setReplaced_segments(
                                    ranges.size() == 1 ? extension.get().replaced() : null));
        } else if (training.isPresent()) {
            stageRanges(ranges, request -> request.setTraining_segment(training.get()));
        } else if (ranges.size() == 1) {
            stageWhole();
        } else if (spec.kind().isVector()) {
            train(
                    spec,
                    ranges.size(),
                    trained -> stageRanges(
                            ranges, request -> request.setTraining(trained).setWith_neighbours(true)));
        } else {
            stageRanges(ranges, request -> request);
        }
    }

    private void train(IndexSpec spec, int backends, Consumer<TVectorTraining> next) {
        int shares = Math.min(
                Math.min(backends, MAX_TRAINERS), spec.get(IndexProperty.NUM_PARTITIONS) / LEAST_PARTITIONS_A_SHARE);
        if (shares < 2) {
            attempt(
                    Invocation.Kind.TRAIN,
                    request -> request.setTrain_only(true),
                    TLanceIndexStageResult::isSetTraining,
                    1,
                    (backend, result) -> next.accept(result.getTraining()));
            return;
        }
        trainShares(shares, null, TVectorTraining::getCentroids, centroids -> {
            TVectorTraining known = new TVectorTraining().setCentroids(centroids);
            spec.find(IndexProperty.NUM_SUB_VECTORS)
                    .ifPresentOrElse(
                            subVectors -> trainShares(
                                    Math.min(shares, subVectors),
                                    known,
                                    TVectorTraining::getCodebook,
                                    codebook -> next.accept(known.deepCopy().setCodebook(codebook))),
                            () -> next.accept(known));
        });
    }

    private void trainShares(
            int count, @Nullable TVectorTraining known, Function<TVectorTraining, byte[]> part, Consumer<byte[]> next) {
        SortedMap<Integer, byte[]> parts = new TreeMap<>();
        for (int number = 0; number < count; number++) {
            TShare share = new TShare(number, count);
            attempt(
                    Invocation.Kind.TRAIN,
                    request -> request.setTrain_only(true).setTraining(known).setTraining_share(share),
                    TLanceIndexStageResult::isSetTraining,
                    1,
                    (backend, result) -> {
                        parts.put(share.getNumber(), part.apply(result.getTraining()));
                        if (parts.size() == count) {
                            next.accept(Bytes.concat(parts.values().toArray(byte[][]::new)));
                        } else {
                            run.journalProofs();
                        }
                    });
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
                            run.journalProofs();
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
                run.journalProofs();
                return;
            }
            Optional<TLanceIndexStageResult> result = Replies.accepted(delivery, TLanceIndexStageResult::getStatus)
                    .filter(complete);
            if (result.isPresent()) {
                next.accept(invocation.backend(), result.get());
                return;
            }
            refused.add(invocation);
            if (isBackendsFault(delivery)
                    && attempt < MAX_ATTEMPTS
                    && run.isOpen()
                    && run.stagers().stream().anyMatch(this::isEligible)) {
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
        } else if (untrainable.isPresent()
                && delivery instanceof Delivery.Answered<TLanceIndexStageResult> answered
                && answered.value().isToo_few_vectors()) {
            untrainable.get().run();
        } else {
            run.fail(
                    ResultCode.STAGE_FAILED,
                    "The build failed: " + Replies.problem(delivery, TLanceIndexStageResult::getStatus));
        }
    }

    private void send(
            Invocation.Kind kind,
            UnaryOperator<TLanceIndexStageRequest> options,
            BiConsumer<Invocation, Delivery<TLanceIndexStageResult>> next) {
        Supplier<JobRun.Call<TLanceIndexStageResult>> calls = () -> new JobRun.Call<>(
                kind,
                kind == Invocation.Kind.STAGE ? run.services().newUuid() : null,
                this::isEligible,
                Set.of(),
                draft -> {},
                invocation -> backend -> backend.lance_index_stage(
                        options.apply(new TLanceIndexStageRequest(MutationRequests.of(run, decision, invocation)))));
        run.dispatchAcrossCrashes(DatasetVersion.of(decision.admitted().getStamp()), calls, next);
    }

    private boolean isEligible(BackendStatus backend) {
        return refused.stream().noneMatch(invocation -> invocation.runsOn(backend));
    }

    /** Lance commits segments of unequal formats, and searches may then fail. */
    private boolean fitsTheRest(TLanceIndexStageResult result) {
        return decision
                .build()
                .flatMap(Decision.Build::extension)
                .filter(extension -> !extension.kept().isEmpty())
                .stream()
                .allMatch(extension -> result.getSegments().stream()
                        .allMatch(segment -> extension.earlier().format().equals(segment.getFormat())));
    }

    /** Whether another backend could do better. A failed build would only fail again. */
    private static boolean isBackendsFault(Delivery<TLanceIndexStageResult> delivery) {
        return delivery instanceof Delivery.Unsupported
                || (delivery instanceof Delivery.Answered<TLanceIndexStageResult> answered
                        && EnumSet.of(
                                        TStatusCode.CANCELLED,
                                        TStatusCode.TOO_MANY_TASKS,
                                        TStatusCode.NOT_IMPLEMENTED_ERROR)
                                .contains(answered.value().getStatus().getStatus_code()));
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

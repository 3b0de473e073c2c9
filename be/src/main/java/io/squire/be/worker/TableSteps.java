package io.squire.be.worker;

import io.squire.be.build.Progress;
import io.squire.be.commit.CommitOutcome;
import io.squire.be.commit.Committer;
import io.squire.be.commit.Guard;
import io.squire.be.commit.Intent;
import io.squire.be.commit.LanceVersionedDataset;
import io.squire.be.commit.Pacing;
import io.squire.be.commit.TableIntent;
import io.squire.be.error.Failures;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.PendingWrites;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.be.storage.Storages;
import io.squire.be.table.CatchUp;
import io.squire.be.table.CloneCache;
import io.squire.be.table.Compactor;
import io.squire.be.table.Guards;
import io.squire.be.table.NotRewritableException;
import io.squire.be.table.Vacuum;
import io.squire.common.DebugPoints;
import io.squire.common.LanceErrorCode;
import io.squire.common.Statuses;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TTableStep;
import io.squire.thrift.TVacuumReport;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.apache.arrow.memory.BufferAllocator;
import org.slf4j.LoggerFactory;

/** One step of a job on a whole table, in a worker. */
final class TableSteps {
    /** How often a commit may bring its rewritten fragments up to columns that were updated in place. */
    private static final int MAX_CATCH_UPS = 4;

    private final BufferAllocator allocator;
    private final Storages storages;
    private final CloneCache clones;
    private final Pacing pacing;
    private final BooleanSupplier permission;
    private final TTableRequest request;
    private final Storage dataset;
    private final Progress progress;
    private boolean changing;

    TableSteps(
            BufferAllocator allocator,
            Storages storages,
            CloneCache clones,
            Pacing pacing,
            BooleanSupplier permission,
            TTableRequest request,
            Progress progress) {
        this.allocator = allocator;
        this.storages = storages;
        this.clones = clones;
        this.pacing = pacing;
        this.permission = permission;
        this.request = request;
        this.dataset = storages.at(request.getDataset());
        this.progress = progress;
    }

    TLanceIndexMutationResult run() {
        Map<String, String> secrets = request.getDataset().getStorage_options();
        TTableStep step = request.getStep();
        try {
            TLanceIndexMutationResult result = switch (step.getSetField()) {
                case RESERVE -> reserve(step.getReserve());
                case REWRITE -> rewrite();
                case COMMIT -> commit();
                case VACUUM -> vacuum(secrets);
            };
            return result.isSetMessage() ? result.setMessage(Failures.scrub(result.getMessage(), secrets)) : result;
        } catch (Exception e) {
            if (e instanceof NotRewritableException && step.isSetRewrite()) {
                return done().setLeft_alone(Statuses.message(Failures.status(e, secrets)));
            }
            // A status other than OK would claim that nothing has changed.
            return changing
                    ? new CommitOutcome.Unknown(Statuses.message(WorkerTasks.status(e, secrets))).toResult()
                    : new TLanceIndexMutationResult(WorkerTasks.status(e, secrets));
        }
    }

    private TLanceIndexMutationResult reserve(int fragments) throws IOException {
        if (mustYield()) {
            return done().setYielded(PendingWrites.REASON);
        }
        changing = true;
        TLanceIndexMutationResult result =
                commitAside(new TableIntent(request), DebugPoints.NONE).toResult();
        if (result.isSetCommitted_version()) {
            int last = new Versions(dataset)
                    .read(result.getCommitted_version())
                    .orElseThrow(Versions::gone)
                    .lastFragmentId();
            result.setFirst_fragment_id(last - fragments + 1);
        }
        return result;
    }

    private TLanceIndexMutationResult rewrite() throws IOException {
        pacing.points().reach("worker.stage.begin");
        TLanceIndexMutationResult result = done().setRewrite(compactor()
                .rewrite(
                        dataset,
                        new Versions(dataset).admitted(request.getAdmitted()),
                        request.getStep().getRewrite(),
                        progress));
        pacing.points().reach("worker.stage.built");
        return result;
    }

    private TLanceIndexMutationResult commit() throws IOException {
        progress.at("committing", Progress.BUILT);
        boolean rewrites = !request.getStep().getCommit().getRewrites().isEmpty();
        if (rewrites && mustYield()) {
            return new CommitOutcome.Refused("The compaction was given up, because " + PendingWrites.REASON).toResult();
        }
        CommitOutcome outcome = commit(request);
        TTableRequest tried = request;
        for (int round = 0; round < MAX_CATCH_UPS && outcome instanceof CommitOutcome.Refused; round++) {
            Optional<TTableRequest> revised = new CatchUp(dataset, compactor(), progress).revise(tried);
            if (revised.isEmpty()) {
                break;
            }
            tried = revised.get();
            outcome = commit(tried);
        }
        if (rewrites
                && outcome instanceof CommitOutcome.Committed committed
                && !request.getStep().getCommit().getIndexes().isEmpty()) {
            announceSegments(committed.version());
        }
        return outcome.toResult();
    }

    private CommitOutcome commit(TTableRequest change) {
        changing = true;
        CommitOutcome outcome =
                new Committer(pacing, permission).commit(versioned(pacing.points()), new TableIntent(change));
        changing = !(outcome instanceof CommitOutcome.Refused);
        return outcome;
    }

    /** A rewrite does not tell older handles that segments were replaced, so their DROP of an index would do nothing. */
    private void announceSegments(long committed) {
        Optional<String> problem;
        try {
            Versions versions = new Versions(dataset);
            Manifest before = versions.read(committed - 1).orElseThrow(Versions::gone);
            problem = Optional.ofNullable(commitAside(
                            new Guard(
                                    UUID.randomUUID().toString(),
                                    Instant.ofEpochMilli(request.getDeadline_ms()),
                                    before.stamp(),
                                    latest -> Guards.replacing(before.indexes().stream(), latest)),
                            DebugPoints.NONE)
                    .toResult()
                    .getMessage());
        } catch (IOException | RuntimeException e) {
            problem = Optional.of(Failures.explain(e));
        }
        // The compaction is committed all the same, and the next vacuum's guards make up for this one.
        problem.ifPresent(reason -> LoggerFactory.getLogger(TableSteps.class)
                .warn("No guard follows version {}: {}", committed, Failures.scrub(reason, dataset.options())));
    }

    private TLanceIndexMutationResult vacuum(Map<String, String> secrets) throws IOException {
        progress.at("cleaning", 0);
        Storage warehouse = storages.at(request.getStep().getVacuum().getWarehouse());
        TVacuumReport report = new Vacuum(dataset, warehouse, clones, request, pacing.clock(), pacing.points())
                .run(
                        () -> {
                            changing = permission.getAsBoolean();
                            return changing;
                        },
                        guard -> commitAside(guard, pacing.points()));
        if (report.isSetLeft_alone()) {
            report.getLeft_alone().replaceAll(sentence -> Failures.scrub(sentence, secrets));
        }
        return done().setVacuum(report);
    }

    /** For a commit that is not the job's own, and at whose steps fault tests therefore do not stop. */
    private CommitOutcome commitAside(Intent intent, DebugPoints afterPublishing) {
        return new Committer(new Pacing(pacing.clock(), pacing.pause(), DebugPoints.NONE), permission)
                .commit(versioned(afterPublishing), intent);
    }

    private LanceVersionedDataset versioned(DebugPoints points) {
        return new LanceVersionedDataset(dataset, allocator, pacing.clock(), points);
    }

    private boolean mustYield() throws IOException {
        return request.isYield_to_writers() && new PendingWrites(dataset, pacing.clock()).exist();
    }

    private Compactor compactor() {
        return new Compactor(allocator, Compactor::mergeWithLance);
    }

    private static TLanceIndexMutationResult done() {
        return new TLanceIndexMutationResult(Statuses.ok()).setLance_error_code(LanceErrorCode.OK.number());
    }
}

package io.squire.be.service;

import com.google.common.base.Throwables;
import io.squire.be.dataset.Warehouse;
import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.be.lance.Datasets;
import io.squire.be.query.Scans;
import io.squire.be.storage.Storages;
import io.squire.be.upkeep.Inspections;
import io.squire.be.write.Writes;
import io.squire.common.Release;
import io.squire.common.Statuses;
import io.squire.thrift.BackendService;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.THeartbeatResult;
import io.squire.thrift.TIndexCheckRequest;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TLanceIndexDiscardRequest;
import io.squire.thrift.TLanceIndexDiscardResult;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexSettleRequest;
import io.squire.thrift.TLanceIndexSettleResult;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TLanceIndexTerminateRequest;
import io.squire.thrift.TLanceIndexTerminateResult;
import io.squire.thrift.TListRequest;
import io.squire.thrift.TListResult;
import io.squire.thrift.TLocation;
import io.squire.thrift.TProbe;
import io.squire.thrift.TProbeRequest;
import io.squire.thrift.TProbeResult;
import io.squire.thrift.TRefreshRequest;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TUploadRequest;
import io.squire.thrift.TWarmUpRequest;
import io.squire.thrift.TWarmUpResult;
import io.squire.thrift.TWriteRequest;
import io.squire.thrift.TWriteResult;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Routes each call, and turns a failure into the status of its answer. */
public final class BackendHandler implements BackendService.Iface {
    private static final Logger LOG = LoggerFactory.getLogger(BackendHandler.class);

    private final long epoch;
    private final int slots;
    private final RequestRules rules;
    private final Datasets datasets;
    private final Inspections inspections;
    private final Scans scans;
    private final MutationService mutations;
    private final Writes writes;
    private final Quarantine quarantine;

    public BackendHandler(
            long epoch,
            int slots,
            RequestRules rules,
            Datasets datasets,
            Scans scans,
            MutationService mutations,
            Writes writes,
            Quarantine quarantine) {
        this.writes = writes;
        this.quarantine = quarantine;
        this.epoch = epoch;
        this.slots = slots;
        this.rules = rules;
        this.datasets = datasets;
        this.inspections = new Inspections(datasets.formats(), datasets.pages());
        this.scans = scans;
        this.mutations = mutations;
    }

    @Override
    public THeartbeatResult heartbeat() {
        return new THeartbeatResult(Statuses.ok(), epoch, Release.VERSION)
                .setTasks(mutations.progress())
                .setWorker_slots(slots)
                .setResident(scans.residents().indexes())
                .setWritten(writes.written());
    }

    @Override
    public void ping() {}

    @Override
    public TListResult lance_list(TListRequest request) {
        return answer(request.getWarehouse(), TListResult::new, () -> {
            return new Warehouse(rules.storage(request.getWarehouse()), datasets).answer(request);
        });
    }

    @Override
    public TDescribeResult lance_describe(TDescribeRequest request) {
        return answer(
                request.getDataset(),
                TDescribeResult::new,
                () -> quarantine.describe(
                        request, () -> inspections.describe(datasets, rules.storage(request.getDataset()), request)));
    }

    @Override
    public TStatus lance_refresh(TRefreshRequest request) {
        TLocation location = new TLocation(request.getUri());
        return answer(location, status -> status, () -> {
            datasets.dropCaches(Storages.spelling(location.getUri()), request.isKeep_indexes());
            if (!request.isKeep_indexes()) {
                scans.residents().evict(Storages.spelling(location.getUri()));
                quarantine.lift(Storages.spelling(location.getUri()));
            } else if (request.isSetPrepare()) {
                scans.residents()
                        .prepare(
                                Storages.spelling(location.getUri()),
                                () -> datasets.open(rules.storage(request.getPrepare()), null),
                                request.isVacuumed());
            }
            return Statuses.ok();
        });
    }

    @Override
    public TScanPage lance_scan_open(TScanRequest request) {
        return answer(secrets(List.of(request)), BackendHandler::lastPage, () -> {
            RequestRules.checkId("scan id", request.getScan_id());
            return quarantine.open(request, () -> scans.open(request));
        });
    }

    @Override
    public TScanPage engine_query_open(TEngineRequest request) {
        return answer(secrets(request.getScans()), BackendHandler::lastPage, () -> {
            RequestRules.checkId("scan id", request.getScan_id());
            return quarantine.open(request, () -> scans.open(request));
        });
    }

    /** Any scan's secrets may be in a failure. */
    private static TLocation secrets(List<TScanRequest> scans) {
        return new TLocation("").setStorage_options(Failures.secretsOf(Scans.datasets(scans)));
    }

    @Override
    public TScanPage lance_scan_next(String scanId) {
        return answer(new TLocation(""), BackendHandler::lastPage, () -> {
            RequestRules.checkId("scan id", scanId);
            return quarantine.next(scanId, () -> scans.next(scanId));
        });
    }

    @Override
    public void lance_scan_close(String scanId) {
        if (RequestRules.isId(scanId)) {
            scans.close(scanId);
        }
    }

    @Override
    public TWarmUpResult lance_warm_up(TWarmUpRequest request) {
        return answer(request.getDataset(), TWarmUpResult::new, () -> scans.warmUp(request));
    }

    @Override
    public TLanceIndexStageResult lance_index_stage(TLanceIndexStageRequest request) {
        return mutations.stage(request);
    }

    @Override
    public TLanceIndexMutationResult lance_index_mutate(TLanceIndexMutationRequest request) {
        // Not through answer(): here a status other than OK is a proof, which an unforeseen failure is not.
        return mutations.mutate(request);
    }

    @Override
    public TLanceIndexTerminateResult lance_index_terminate(TLanceIndexTerminateRequest request) {
        return answer(
                new TLocation(""),
                TLanceIndexTerminateResult::new,
                () -> new TLanceIndexTerminateResult(Statuses.ok()).setProof(mutations.terminate(request)));
    }

    @Override
    public TLanceIndexSettleResult lance_index_settle(TLanceIndexSettleRequest request) {
        return answer(request.getDataset(), TLanceIndexSettleResult::new, () -> mutations.settle(request));
    }

    @Override
    public TLanceIndexDiscardResult lance_index_discard(TLanceIndexDiscardRequest request) {
        return answer(
                request.getDataset(),
                TLanceIndexDiscardResult::new,
                () -> new TLanceIndexDiscardResult(Statuses.ok()).setRemoved_bytes(mutations.discard(request)));
    }

    @Override
    public TIndexCheckResult lance_index_check(TIndexCheckRequest request) {
        return answer(request.getDataset(), TIndexCheckResult::new, () -> mutations.check(request));
    }

    @Override
    public TProbeResult lance_probe(TProbeRequest request) {
        return new TProbeResult(Statuses.ok())
                .setProbes(request.getDatasets().stream().map(this::probe).toList());
    }

    @Override
    public TLanceIndexMutationResult lance_table_step(TTableRequest request) {
        return mutations.step(request);
    }

    @Override
    public TStatus lance_upload(TUploadRequest request) {
        return answer(new TLocation(""), status -> status, () -> {
            writes.upload(request);
            return Statuses.ok();
        });
    }

    @Override
    public TWriteResult lance_write(TWriteRequest request) {
        // Not through answer(), for the same reason as a commit.
        return writes.write(request);
    }

    private TProbe probe(TLocation location) {
        TProbe probe = new TProbe(datasets.openVersions(location.getUri()));
        try {
            return probe.setLatest(datasets.latest().of(rules.storage(location)).stamp());
        } catch (IOException | RuntimeException e) {
            // A full look says why.
            return probe;
        }
    }

    private static TScanPage lastPage(TStatus status) {
        return new TScanPage(status).setLast(true);
    }

    private static <T> T answer(TLocation location, Function<TStatus, T> failed, Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            TStatus status = Failures.status(e, location.getStorage_options());
            if (status.getStatus_code() == TStatusCode.INTERNAL_ERROR && !(e instanceof BackendException)) {
                LOG.warn(
                        "A call failed: {}",
                        Failures.scrub(Throwables.getStackTraceAsString(e), location.getStorage_options()));
            }
            return failed.apply(status);
        }
    }
}

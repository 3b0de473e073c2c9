package io.squire.fe.service;

import io.squire.common.Messages;
import io.squire.common.Statuses;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.backend.BackendRpc;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.cluster.Request;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.state.Built;
import io.squire.fe.state.Change;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.TableName;
import io.squire.fe.state.Tuning;
import io.squire.fe.state.Verdict;
import io.squire.fe.time.Budget;
import io.squire.thrift.TIndexCheckRequest;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TIndexVerdict;
import io.squire.thrift.TLanceIndexTerminateRequest;
import io.squire.thrift.TSearchSettings;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** CHECK INDEX. Errors throw {@link SqlException}. Thread-safe. */
public final class IndexChecks {
    /** More than chance puts between two samples of a sound index. */
    private static final double RECALL_TOLERANCE = 0.03;

    private static final String REBUILD = "; rebuild it with BUILD INDEX or CREATE OR REPLACE INDEX";

    private final Services services;
    private final LeaderLink leader;

    public record Finding(Verdict verdict, @Nullable Double recall, String detail) {}

    public IndexChecks(Services services, LeaderLink leader) {
        this.services = services;
        this.leader = leader;
    }

    public Finding check(TableName table, String index, Budget budget) {
        Subject subject;
        try {
            subject = Subject.read(services.metadata(), services.state().kept(), table, index, budget);
        } catch (InvalidIndexException e) {
            throw new SqlException(ErrorCode.INDEX_INVALID, Messages.of(e), e);
        }
        if (subject.entry().isEmpty()) {
            return new Finding(Verdict.DAMAGED, null, "The dataset no longer has the index; try BUILD INDEX");
        }
        Optional<KeptIndex> own =
                subject.kept().filter(kept -> !kept.isReplacedBy(subject.entry().get()));
        Finding finding = judge(
                run(
                        subject,
                        own.flatMap(KeptIndex::searchSettings),
                        budget.cappedAt(services.config().get(FeConfig.BUDGET_CAP))),
                own.flatMap(KeptIndex::tuning),
                own.flatMap(kept -> kept.definition().spec().find(IndexProperty.QUERY_TABLE))
                        .isPresent());
        if (finding.verdict() != Verdict.UNCHECKED && !subject.table().catalog().isRest()) {
            note(subject, finding, budget);
        }
        return finding;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The check ends at its deadline anyway.
    private TIndexCheckResult run(Subject subject, Optional<TSearchSettings> settings, Budget budget) {
        List<BackendStatus> backends = services.link().availableFor("lance_index_check");
        if (backends.isEmpty()) {
            throw SqlException.generic(BackendLink.NONE_ALIVE);
        }
        BackendStatus backend = Collections.min(
                backends, Comparator.comparingInt(status -> status.tasks().size()));
        String id = UUID.randomUUID().toString();
        TIndexCheckRequest request = new TIndexCheckRequest(
                id,
                budget.deadlineMs(),
                subject.table().location(),
                subject.plan().name());
        settings.ifPresent(request::setSettings);
        TIndexCheckResult result;
        try {
            result = new BackendRpc(services.link()).on(backend.address(), budget, be -> be.lance_index_check(request));
        } catch (SqlException e) {
            services.link()
                    .send(
                            backend.address(),
                            services.callDeadline(),
                            be -> be.lance_index_terminate(
                                    new TLanceIndexTerminateRequest(id, backend.epoch(), budget.deadlineMs())));
            throw e;
        }
        if (!Statuses.isOk(result.getStatus())) {
            budget.check();
            throw SqlException.of("Cannot check the index", result.getStatus());
        }
        return result;
    }

    /** @param otherQueries whether it was tuned for queries that are not the table's rows, and so promised nothing for those */
    private static Finding judge(TIndexCheckResult result, Optional<Tuning> tuning, boolean otherQueries) {
        Double recall = result.isSetRecall() ? (Double) result.getRecall() : null;
        String detail = Messages.clean(result.getDetail());
        if (result.getVerdict() != TIndexVerdict.OK) {
            return result.getVerdict() == TIndexVerdict.DAMAGED
                    ? new Finding(Verdict.DAMAGED, recall, detail + REBUILD)
                    : new Finding(Verdict.UNCHECKED, recall, detail);
        }
        if (recall == null) {
            return new Finding(Verdict.OK, null, detail);
        }
        if (tuning.isEmpty()) {
            return new Finding(
                    Verdict.OK,
                    recall,
                    detail + ", without measured settings; CREATE OR REPLACE INDEX would find some");
        }
        String measured = detail + ", with " + tuning.get().settings();
        // An index that never reached the default is not held to it: building it again would change nothing.
        double promised = Math.min(tuning.get().target(), tuning.get().recall());
        return !otherQueries && recall < promised - RECALL_TOLERANCE
                ? new Finding(
                        Verdict.LOW_RECALL,
                        recall,
                        measured + String.format(Locale.ROOT, ". It was built for %.3f", promised) + REBUILD)
                : new Finding(Verdict.OK, recall, measured);
    }

    /** The finding stands even if it cannot be journalled. One that a job has overtaken is not. */
    private void note(Subject subject, Finding finding, Budget budget) {
        KeptIndex index;
        try {
            index = subject.asKept();
        } catch (InvalidIndexException notSquiresToKeep) {
            return;
        }
        Optional<Built> now =
                services.state().kept().find(index.uri(), index.name()).map(KeptIndex::built);
        if (now.filter(Built::whole).isEmpty() || now.equals(subject.kept().map(KeptIndex::built))) {
            KeptIndex.Reading reading = new KeptIndex.Reading(services.now(), finding.verdict(), finding.recall());
            leader.ask(new Request.Append(new Change.IndexChecked(index, reading)), budget, ErrorCode.GENERIC);
        }
    }
}

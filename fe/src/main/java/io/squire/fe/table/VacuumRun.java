package io.squire.fe.table;

import static java.util.Objects.requireNonNull;

import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.backend.Replies;
import io.squire.fe.job.JobKind;
import io.squire.fe.job.JobRun;
import io.squire.fe.job.Services;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.DatasetVersion;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobDraft;
import io.squire.fe.state.JobResult;
import io.squire.fe.state.ResultCode;
import io.squire.fe.state.TablePlan;
import io.squire.fe.state.TableWork;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLocation;
import io.squire.thrift.TProbe;
import io.squire.thrift.TProbeRequest;
import io.squire.thrift.TProbeResult;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TTableStep;
import io.squire.thrift.TVacuum;
import io.squire.thrift.TVersionStamp;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Runs a clean-up. It writes no version that history could show, so one that went unanswered is settled by repeating it. */
public record VacuumRun(TablePlan.Vacuum plan) implements JobKind {
    @Override
    public void start(JobRun run) {
        run.describe(
                request -> request.setManifest_only(true),
                table -> run.when(
                        order(run.services()),
                        order -> order.ifPresentOrElse(
                                ready -> send(run, table.getStamp(), ready),
                                () -> run.fail(
                                        ResultCode.PRE_INVOCATION_RESOURCE_REJECTED,
                                        "A backend did not say which versions its queries are reading; see SHOW BACKENDS, and upgrade any of an earlier release"))));
    }

    private static void send(JobRun run, TVersionStamp latest, TVacuum order) {
        DatasetVersion admitted = DatasetVersion.of(latest);
        run.commit(
                admitted,
                new Steps(run, latest)
                        .call(
                                Invocation.Kind.COMMIT,
                                TTableStep.vacuum(below(latest, order)),
                                draft -> draft.settleFrom(admitted)),
                VacuumRun::record);
    }

    @Override
    public void settle(Services services, Job job, Consumer<Consumer<JobDraft>> learned) {
        services.loop()
                .when(
                        outsideAJob(services, requireNonNull(job.admitted()).stamp(), false, services.callDeadline()),
                        delivery -> learned.accept(draft -> Replies.accepted(
                                        delivery, TLanceIndexMutationResult::getStatus)
                                .filter(TLanceIndexMutationResult::isSetVacuum)
                                .ifPresentOrElse(
                                        answer -> {
                                            record(answer, draft);
                                            draft.conclude(
                                                    JobResult.of(
                                                            ResultCode.NATIVE_OK,
                                                            "The clean-up was interrupted, and was finished by a second one, whose removals alone are counted"));
                                        },
                                        () -> draft.conclude(JobResult.of(
                                                ResultCode.NO_TRUSTED_RESULT,
                                                "It cannot be finished yet: "
                                                        + Replies.problem(
                                                                delivery, TLanceIndexMutationResult::getStatus))))));
    }

    /** For a dry run or a repetition. The future never fails. */
    public CompletableFuture<Delivery<TLanceIndexMutationResult>> outsideAJob(
            Services services, TVersionStamp admitted, boolean dryRun, long deadlineMs) {
        List<BackendStatus> able = services.link().alive().stream()
                .filter(BackendStatus::keepsTables)
                .toList();
        CompletableFuture<Delivery<TLanceIndexMutationResult>> unsent = CompletableFuture.completedFuture(
                new Delivery.NotSent<>("Every live backend must answer and be of this release; see SHOW BACKENDS"));
        Optional<TLocation> dataset = services.locate(plan);
        if (able.isEmpty() || dataset.isEmpty()) {
            return unsent;
        }
        BackendStatus backend = able.get(services.random().nextInt(able.size()));
        String id = services.newUuid();
        return order(services)
                .thenCompose(order -> order.map(ready -> services.link()
                                .send(
                                        backend.address(),
                                        deadlineMs,
                                        be -> be.lance_table_step(new TTableRequest(
                                                id,
                                                backend.epoch(),
                                                deadlineMs,
                                                dataset.get(),
                                                admitted,
                                                TTableStep.vacuum(
                                                        below(admitted, ready).setDry_run(dryRun))))))
                        .orElse(unsent));
    }

    /** What is committed after the job began is not its business, however late a worker wakes. */
    private static TVacuum below(TVersionStamp admitted, TVacuum order) {
        return order.setBefore_version(Math.min(order.getBefore_version(), admitted.getVersion()));
    }

    /** Empty unless every live backend says which versions its queries have open. */
    private CompletableFuture<Optional<TVacuum>> order(Services services) {
        Optional<Catalog> catalog =
                services.state().catalogs().find(plan.table().catalog());
        if (catalog.isEmpty()) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        TProbeRequest request = new TProbeRequest(List.of(catalog.get().locate(plan.uri())));
        List<CompletableFuture<Delivery<TProbeResult>>> asked = services.link().alive().stream()
                .map(backend ->
                        services.link().send(backend.address(), services.callDeadline(), be -> be.lance_probe(request)))
                .toList();
        return CompletableFuture.allOf(asked.toArray(CompletableFuture[]::new)).thenApply(all -> {
            List<TProbe> probes = asked.stream()
                    .flatMap(answer -> Replies.accepted(answer.join(), TProbeResult::getStatus).stream())
                    .flatMap(answer -> answer.getProbes().stream())
                    .toList();
            return probes.size() < asked.size()
                    ? Optional.empty()
                    : Optional.of(new TVacuum(
                            plan.supersededByMs(),
                            plan.beforeVersion(),
                            probes.stream()
                                    .flatMap(probe -> probe.getOpen_versions().stream())
                                    .toList(),
                            catalog.get().locate(catalog.get().warehouse())));
        });
    }

    private static void record(TLanceIndexMutationResult answer, JobDraft draft) {
        if (answer.isSetVacuum()) {
            draft.does(new TableWork(Map.of(), answer.getVacuum().getCounts(), false, List.of()));
        }
    }
}

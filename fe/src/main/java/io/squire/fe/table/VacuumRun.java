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
import io.squire.fe.state.Upkeep;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLocation;
import io.squire.thrift.TProbe;
import io.squire.thrift.TProbeRequest;
import io.squire.thrift.TProbeResult;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TTableStep;
import io.squire.thrift.TVacuum;
import io.squire.thrift.TVacuumReport;
import io.squire.thrift.TVersionStamp;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Runs a clean-up in two calls. The first makes the expired versions unreachable. The backends are then asked again which
 * versions their queries read, and the second call deletes the files. History cannot show how far it came, so one that
 * went unanswered is settled by repeating it.
 */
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
                                        "A backend did not say which versions its queries are reading; see SHOW BACKENDS"))));
    }

    private void send(JobRun run, TVersionStamp latest, TVacuum order) {
        DatasetVersion admitted = DatasetVersion.of(latest);
        run.commit(
                admitted,
                new Steps(run, latest, yields(run.job().createMs()))
                        .call(
                                Invocation.Kind.COMMIT,
                                TTableStep.vacuum(below(latest, order).setPause_before_files(true)),
                                draft -> draft.settleFrom(admitted)),
                answer -> answer.isSetVacuum()
                        ? finish(run.services(), run.job(), latest, answer.getVacuum(), draft -> {})
                        : CompletableFuture.completedFuture(draft -> {}));
    }

    @Override
    public void settle(Services services, Job job, Consumer<Consumer<JobDraft>> learned) {
        TVersionStamp admitted = requireNonNull(job.admitted()).stamp();
        Consumer<JobDraft> finished = draft -> draft.conclude(JobResult.of(
                ResultCode.NATIVE_OK,
                "The clean-up was interrupted, and was finished by a second one, whose removals alone are counted"));
        services.loop()
                .when(
                        call(
                                services,
                                admitted,
                                job.createMs(),
                                services.callDeadline(),
                                order -> order.setPause_before_files(true)),
                        delivery -> report(delivery)
                                .ifPresentOrElse(
                                        first -> services.loop()
                                                .when(finish(services, job, admitted, first, finished), learned),
                                        () -> learned.accept(unfinished(delivery))));
    }

    /** What would go. The future never fails. */
    public CompletableFuture<Delivery<TLanceIndexMutationResult>> dryRun(
            Services services, TVersionStamp admitted, long deadlineMs) {
        return call(services, admitted, services.now(), deadlineMs, order -> order.setDry_run(true));
    }

    /** Makes the second call, if the first asks for one. */
    private CompletableFuture<Consumer<JobDraft>> finish(
            Services services, Job job, TVersionStamp admitted, TVacuumReport first, Consumer<JobDraft> finished) {
        if (!first.isPaused()) {
            return CompletableFuture.completedFuture(record(first, first).andThen(finished));
        }
        long deadlineMs = Math.max(job.deadlineMs(), services.callDeadline());
        return call(services, admitted, job.createMs(), deadlineMs, order -> order.setFiles_only(true))
                .thenApply(delivery -> report(delivery)
                        .map(last -> record(first, last).andThen(finished))
                        .orElseGet(() -> unfinished(delivery)));
    }

    /** A call that the job's record does not hold. The future never fails. */
    private CompletableFuture<Delivery<TLanceIndexMutationResult>> call(
            Services services, TVersionStamp admitted, long begunMs, long deadlineMs, UnaryOperator<TVacuum> mode) {
        List<BackendStatus> alive = services.link().alive();
        CompletableFuture<Delivery<TLanceIndexMutationResult>> unsent = CompletableFuture.completedFuture(
                new Delivery.NotSent<>("Every live backend must answer; see SHOW BACKENDS"));
        Optional<TLocation> dataset = services.locate(plan);
        if (alive.isEmpty() || dataset.isEmpty()) {
            return unsent;
        }
        BackendStatus backend = alive.get(services.random().nextInt(alive.size()));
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
                                                        TTableStep.vacuum(mode.apply(below(admitted, ready))))
                                                .setYield_to_writers(yields(begunMs)))))
                        .orElse(unsent));
    }

    /** A user who has added FORCE to a short retention accepts that running writes can fail. */
    private boolean yields(long begunMs) {
        return plan.byPolicy() || begunMs - plan.supersededByMs() >= Upkeep.SHORTEST_SAFE_RETENTION.toMillis();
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

    private static Optional<TVacuumReport> report(Delivery<TLanceIndexMutationResult> delivery) {
        return Replies.accepted(delivery, TLanceIndexMutationResult::getStatus)
                .map(TLanceIndexMutationResult::getVacuum);
    }

    /** Only the last call deletes anything, but either may have left something alone. */
    private static Consumer<JobDraft> record(TVacuumReport first, TVacuumReport last) {
        List<String> leftAlone = Stream.of(first, last)
                .filter(TVacuumReport::isSetLeft_alone)
                .flatMap(report -> report.getLeft_alone().stream())
                .distinct()
                .toList();
        return draft -> draft.does(new TableWork(Map.of(), last.getCounts(), false, leftAlone));
    }

    private static Consumer<JobDraft> unfinished(Delivery<TLanceIndexMutationResult> delivery) {
        String problem = Replies.accepted(delivery, TLanceIndexMutationResult::getStatus)
                .map(TLanceIndexMutationResult::getMessage)
                .orElseGet(() -> Replies.problem(delivery, TLanceIndexMutationResult::getStatus));
        return draft ->
                draft.conclude(JobResult.of(ResultCode.NO_TRUSTED_RESULT, "It cannot be finished yet: " + problem));
    }
}

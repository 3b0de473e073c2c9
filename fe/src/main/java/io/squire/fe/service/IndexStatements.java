package io.squire.fe.service;

import io.squire.fe.audit.Caller;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.cluster.Request;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.index.Admission;
import io.squire.fe.index.IndexCommand;
import io.squire.fe.job.JobAnswer;
import io.squire.fe.job.Quotas;
import io.squire.fe.job.Services;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.time.Budget;
import io.squire.thrift.TRefreshRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Runs CREATE, BUILD and DROP INDEX on the statement's thread. Errors throw {@link SqlException}. Thread-safe. */
public final class IndexStatements {

    private final Services services;
    private final Admission admission;
    private final LeaderLink leader;
    private final Submissions jobs;

    public IndexStatements(Services services, LeaderLink leader) {
        this.services = services;
        this.admission = new Admission(services.state(), services.metadata(), services.config());
        this.leader = leader;
        this.jobs = new Submissions(services, leader);
    }

    /** Returns only if the mutation is committed or there was nothing to do. */
    public void run(Caller caller, IndexCommand command, Consumer<String> warn) {
        services.audit().statement(caller, command.describe(), () -> {
            Budget budget = jobs.capped(caller);
            List<String> onceCommitted = new ArrayList<>();
            OptionalLong job = begin(caller, command, budget.deadlineMs(), onceCommitted::add);
            job.ifPresent(id -> jobs.finish(id, caller, budget));
            onceCommitted.forEach(warn);
            return job;
        });
    }

    /** Returns the job's id once it is durable, or nothing if there is nothing to do. */
    public OptionalLong submit(Caller caller, IndexCommand command, Consumer<String> warn) {
        return services.audit()
                .statement(caller, command.describe(), () -> begin(caller, command, jobs.asyncDeadline(), warn));
    }

    private OptionalLong begin(Caller caller, IndexCommand command, long jobDeadlineMs, Consumer<String> warn) {
        Budget budget = jobs.capped(caller);
        Admission.Admitted admitted = admission.admit(command, budget);
        if (admitted.lost()) {
            forget(admitted.plan(), caller, budget);
        }
        if (admitted.noOp()) {
            noOp(admitted.plan(), budget);
            admission.ignoredPolicy(admitted.plan()).ifPresent(warn);
            return OptionalLong.empty();
        }
        Optional<String> ended = admission.endedPolicy(admitted.plan());
        long job = jobs.submit(admitted.plan(), caller, budget, jobDeadlineMs);
        ended.ifPresent(warn);
        return OptionalLong.of(job);
    }

    /** The journal refuses this if a refresh has brought the index back meanwhile. */
    private void forget(IndexPlan plan, Caller caller, Budget budget) {
        Optional<Long> version =
                services.state().kept().find(plan.uri(), plan.name()).map(KeptIndex::seenVersion);
        Answer answer = jobs.aheadOfPolicies(
                plan,
                caller,
                budget,
                () -> services.state()
                        .kept()
                        .find(plan.uri(), plan.name())
                        .map(index -> version.equals(Optional.of(index.seenVersion()))
                                ? leader.ask(
                                        new Request.Append(new Change.IndexForgotten(index)),
                                        budget,
                                        ErrorCode.MUTATION_REJECTED)
                                : new Answer.Refused(
                                        ErrorCode.MUTATION_BUSY,
                                        "The index was just built again; run the statement again"))
                        .orElse(Answer.done()));
        answer.report("information_schema.lance_indexes");
    }

    private void noOp(IndexPlan plan, Budget budget) {
        services.jobs()
                .claims()
                .holder(plan.claim())
                .filter(holder -> !jobs.givesWay(holder))
                .ifPresent(holder -> {
                    throw new SqlException(ErrorCode.MUTATION_BUSY, Quotas.nameInUse(holder, services.jobs()));
                });
        if (plan.operation().isUpkeep()) {
            return;
        }
        CompletableFuture<Optional<String>> refresh =
                services.metadata().afterCommit(new TRefreshRequest(plan.uri()), budget.deadlineMs());
        Optional<String> problem = budget.waitFor(refresh) ? refresh.join() : Optional.of("the statement ended first");
        problem.ifPresent(cause -> {
            throw JobAnswer.noOpRefreshFailed(cause);
        });
    }
}

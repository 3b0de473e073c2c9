package io.squire.fe.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.common.Statuses;
import io.squire.common.config.Config;
import io.squire.fe.audit.AuditLog;
import io.squire.fe.backend.BackendCall;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.backend.BackendLoad;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.DatasetVersion;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobState;
import io.squire.fe.state.Journal;
import io.squire.fe.state.Operation;
import io.squire.fe.state.TableName;
import io.squire.thrift.TLanceIndexMutationResult;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** Orders of events that a seed would reach only by luck. */
class JobRunTest implements JobLoop, Journal, BackendLink {
    private final ClusterState state = new ClusterState();
    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private final CompletableFuture<Delivery<TLanceIndexMutationResult>> reply = new CompletableFuture<>();
    private boolean alive = true;

    @Test
    void aRangeThatFindsNoBackendAfterTheCommitWasSentDecidesNothing() {
        Clock clock = Clock.fixed(Instant.EPOCH, ZoneOffset.UTC);
        Config config = Config.of(FeConfig.KEYS, Map.of());
        Services services = new Services(
                this,
                clock,
                new Random(1),
                config,
                state,
                this,
                this,
                new Metadata(state, this, config, clock),
                new AuditLog(line -> {}, clock));
        Job job = Job.pending(
                1,
                "u",
                0,
                1000,
                new IndexPlan(new TableName("c", "d", "t"), List.of("/w"), "/w/t", Operation.DROP, "i", false, null));
        state.apply(new Change.JobSaved(job));
        JobRun run = new JobRun(
                services, new JobWriter(services, (before, after) -> {}), new Slots(services), job, () -> {});
        DatasetVersion admitted = new DatasetVersion(1, 1);

        run.commit(admitted, call(Invocation.Kind.COMMIT));
        assertThat(settled()).isEqualTo(JobState.RUNNING);
        alive = false;
        run.dispatch(admitted, call(Invocation.Kind.STAGE), (invocation, delivery) -> {});
        assertThat(settled()).isEqualTo(JobState.RUNNING);
        reply.complete(
                new Delivery.Answered<>("b", new TLanceIndexMutationResult(Statuses.ok()).setLance_error_code(0)));
        assertThat(settled()).isEqualTo(JobState.COMMITTED);
    }

    private static JobRun.Call<TLanceIndexMutationResult> call(Invocation.Kind kind) {
        return new JobRun.Call<>(
                kind,
                null,
                backend -> true,
                Set.of(),
                draft -> {},
                invocation -> backend -> new TLanceIndexMutationResult());
    }

    private JobState settled() {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
        return state.jobs().find(1).orElseThrow().state();
    }

    @Override
    public Runnable schedule(long delayMs, Runnable task) {
        tasks.add(task);
        return () -> {};
    }

    @Override
    public void step(String debugPoint, Runnable task) {
        task.run();
    }

    @Override
    public CompletableFuture<Answer> append(Change change) {
        return CompletableFuture.completedFuture(state.apply(change));
    }

    @Override
    public Optional<String> failure() {
        return Optional.empty();
    }

    @Override
    public List<BackendStatus> statuses() {
        return List.of(new BackendStatus("b", alive, 1, "", 1, "", Map.of(), BackendLoad.UNKNOWN));
    }

    @Override
    @SuppressWarnings("unchecked") // Only the commit is sent.
    public <T> CompletableFuture<Delivery<T>> send(
            String backend, long deadlineMs, BooleanSupplier permit, BackendCall<T> call) {
        assertThat(permit.getAsBoolean()).isTrue();
        return reply.thenApply(delivery -> (Delivery<T>) delivery);
    }
}

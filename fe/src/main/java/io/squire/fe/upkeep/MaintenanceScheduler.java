package io.squire.fe.upkeep;

import com.google.common.primitives.Longs;
import io.squire.fe.cluster.Leader;
import io.squire.fe.cluster.Request;
import io.squire.fe.config.FeConfig;
import io.squire.fe.job.Services;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Claim;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobResult;
import io.squire.fe.state.JobState;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.Operation;
import io.squire.fe.state.Plan;
import io.squire.fe.state.ResultCode;
import io.squire.fe.state.Sizing;
import io.squire.fe.state.TablePlan;
import io.squire.fe.state.Target;
import io.squire.fe.state.Upkeep;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Starts the tasks that are due, on the leader, longest waiting first, and only in room that users leave. Used by the job loop. */
final class MaintenanceScheduler {
    private static final String BY_MAX_LAG = "(max_lag)";
    private static final String BY_POLICY = "(upkeep)";
    private static final String BY_RULE = "(rule)";
    /** Work on more rows than this leaves one of the policies' places to shorter work. */
    private static final long SHORT_ROWS = 100_000;
    /** With many tables waiting, each starts earlier by about the time that the others take. */
    private static final long SHORT_JOB_MS = 50;

    private static final long CLEAN_UPS_PER_RETENTION = 10;
    private static final long SHORTEST_CLEAN_UP_PAUSE_MS = 5000;
    private static final long LONGEST_CLEAN_UP_PAUSE_MS = 3_600_000;

    /** Fragments that Lance cannot rewrite stay so until another program changes them. */
    private static final long PAUSE_WHEN_LEFT_ALONE_MS = Duration.ofDays(1).toMillis();

    private final Services services;
    private final Leader leader;
    private final Consumer<String> onEnded;
    private final Map<String, Table> tables = new LinkedHashMap<>();
    private final Set<Table> waiting = new LinkedHashSet<>();
    private int running;
    private int runningLong;

    private static final class Table {
        private final Map<String, Turn> turns = new HashMap<>();
        private final TaskOrder order = new TaskOrder();
        private final Target target;
        private List<MaintenanceTask> tasks = List.of();
        private boolean busy;
        private long endedMs;

        /** No task is due before it. */
        private long earliestMs;

        Table(Target target) {
            this.target = target;
        }

        Turn turn(MaintenanceTask task) {
            return turns.computeIfAbsent(task.name(), first -> new Turn());
        }
    }

    /** What is remembered of a task from one look to the next. */
    private static final class Turn {
        private long dueMs = Long.MAX_VALUE;
        private long notBeforeMs;
        private int failures;
    }

    /** @param onEnded is given the dataset of each job that has ended */
    MaintenanceScheduler(Services services, Leader leader, Consumer<String> onEnded) {
        this.services = services;
        this.leader = leader;
        this.onEnded = onEnded;
    }

    /**
     * False if a job may have made the look out of date.
     *
     * @param lookedMs when the look began
     */
    boolean note(MaintenanceTasks seen, long lookedMs) {
        Table table = tables.compute(
                seen.target().uri(),
                (uri, old) -> old != null && old.target.equals(seen.target()) ? old : new Table(seen.target()));
        if (table.busy || lookedMs < table.endedMs) {
            return false;
        }
        List<MaintenanceTask> tasks = seen.all();
        Set<String> names = tasks.stream().map(MaintenanceTask::name).collect(Collectors.toSet());
        table.turns.forEach((name, turn) -> turn.dueMs = names.contains(name) ? turn.dueMs : Long.MAX_VALUE);
        boolean standsBack =
                seen.table().isSetShape() && Peers.standBackUntil(seen.table().getShape(), seen.nowMs()) > seen.nowMs();
        // The earliest estimate stands, so that a writer whose clock is ahead cannot put a task off for ever.
        tasks.forEach(task ->
                table.turn(task).dueMs = standsBack ? task.dueMs() : Math.min(table.turn(task).dueMs, task.dueMs()));
        table.tasks =
                tasks.stream().map(task -> task.dueAt(table.turn(task).dueMs)).toList();
        table.earliestMs =
                table.tasks.stream().mapToLong(MaintenanceTask::dueMs).min().orElse(Long.MAX_VALUE);
        waiting.add(table);
        return true;
    }

    /** Most tables have only a clean-up that is days away. */
    boolean mayBeDue(String dataset) {
        Table table = tables.get(dataset);
        return table != null && table.earliestMs <= services.now() + headStartMs();
    }

    void keepOnly(Set<String> datasets) {
        tables.keySet().retainAll(datasets);
    }

    /** After a change of its policy, only a new look can tell. */
    void reset(String dataset) {
        Optional.ofNullable(tables.get(dataset)).ifPresent(table -> {
            table.tasks = List.of();
            table.turns.clear();
        });
    }

    void startNext() {
        waiting.removeIf(table -> table.tasks.isEmpty() || !table.equals(tables.get(table.target.uri())));
        int places = services.config().get(FeConfig.MAX_REFRESHES);
        while (!waiting.isEmpty() && running < places && leader.leads() && hasRoom()) {
            boolean longOnes = runningLong < Math.max(1, places - 1);
            long horizonMs = services.now() + headStartMs();
            Optional<Map.Entry<Table, MaintenanceTask>> next = waiting.stream()
                    .filter(table -> table.earliestMs <= horizonMs)
                    .flatMap(table -> table.tasks.stream()
                            .filter(task -> isDue(table, task)
                                    && (longOnes || task.rows() <= SHORT_ROWS)
                                    && mayStart(table, task))
                            .sorted(Comparator.comparing(MaintenanceTask::name, table.order.starvedFirst()))
                            .limit(1)
                            .map(task -> Map.entry(table, task)))
                    .min(Comparator.comparingLong(
                            found -> Math.max(found.getValue().dueMs(), found.getKey().endedMs)));
            if (next.isEmpty()) {
                return;
            }
            start(next.get().getKey(), next.get().getValue());
        }
    }

    private boolean isDue(Table table, MaintenanceTask task) {
        long early = task.alone() ? 0 : headStartMs();
        return task.dueMs() - early <= services.now() && isRested(table, task);
    }

    private long headStartMs() {
        return SHORT_JOB_MS * Math.max(0, waiting.size() - 1);
    }

    private boolean isRested(Table table, MaintenanceTask task) {
        return table.turn(task).notBeforeMs <= services.now()
                && task.index()
                        .flatMap(name -> services.state().kept().find(table.target.uri(), name))
                        .filter(index -> index.attempts().nextMs() > services.now())
                        .isEmpty();
    }

    private boolean mayStart(Table table, MaintenanceTask task) {
        return isFree(new Claim(table.target.uri(), task.index()))
                && (task.index().isPresent() || journalHoldsTableJobs());
    }

    private boolean isFree(Claim claim) {
        return services.jobs().claims().holder(claim).isEmpty();
    }

    /** A journal that was restored from 0.1.0 is at level 1 until the leader has raised it. */
    private boolean journalHoldsTableJobs() {
        return services.state().level() > 1;
    }

    private boolean hasRoom() {
        long ofUsers = services.jobs().unfinished().stream()
                .filter(job -> job.state().isActive() && !job.plan().isAutomatic())
                .count();
        return services.config().get(FeConfig.MUTATION_ENABLED)
                && ofUsers + running < services.config().get(FeConfig.MAX_CONCURRENCY);
    }

    private void start(Table table, MaintenanceTask first) {
        // An index whose refresh has failed goes alone, so that it cannot hold the others up.
        Predicate<MaintenanceTask> shares =
                task -> !task.alone() && table.turn(task).failures == 0 && isRested(table, task);
        List<MaintenanceTask> tasks =
                shares.test(first) && journalHoldsTableJobs() && isFree(new Claim(table.target.uri(), Optional.empty()))
                        ? table.tasks.stream().filter(shares).toList()
                        : List.of(first);
        table.order.passOver(table.tasks.stream()
                .filter(task -> isDue(table, task) && !tasks.contains(task))
                .map(MaintenanceTask::name)
                .toList());
        int isLong = first.rows() > SHORT_ROWS ? 1 : 0;
        long startMs = services.now();
        table.tasks = List.of();
        table.busy = true;
        waiting.remove(table);
        running++;
        runningLong += isLong;
        Consumer<Optional<Job>> ended = job -> {
            running--;
            runningLong -= isLong;
            table.busy = false;
            table.endedMs = services.now();
            tasks.forEach(task -> rest(table, task, job, services.now() - startMs));
            onEnded.accept(table.target.uri());
            startNext();
        };
        plan(table.target, tasks)
                .ifPresentOrElse(
                        plan -> services.loop()
                                .when(
                                        leader.serve(new Request.Submit(
                                                plan,
                                                first.byRule().isPresent()
                                                        ? BY_RULE
                                                        : first.index().isPresent() ? BY_MAX_LAG : BY_POLICY,
                                                startMs
                                                        + services.config()
                                                                .get(FeConfig.ASYNC_DEADLINE)
                                                                .toMillis())),
                                        answer -> follow(answer instanceof Answer.Done done ? done.job() : 0, ended)),
                        () -> services.loop().execute(() -> ended.accept(Optional.empty())));
    }

    /** Empty if the policy has been withdrawn since the look. */
    private Optional<Plan> plan(Target target, List<MaintenanceTask> tasks) {
        MaintenanceTask first = tasks.get(0);
        if (first.byRule().isPresent()) {
            return first.index()
                    .filter(name -> services.state().rules().asksFor(target.table(), name))
                    .map(name -> new IndexPlan(
                            target.table(),
                            target.catalogLocation(),
                            target.uri(),
                            Operation.REFRESH,
                            name,
                            true,
                            first.byRule().get()));
        }
        Upkeep upkeep = services.state().upkeepOf(target.table(), target.uri());
        List<String> indexes = tasks.stream()
                .flatMap(task -> task.index().stream())
                .filter(name -> services.state()
                        .maxLag(target.table(), target.uri(), name)
                        .isPresent())
                .toList();
        return switch (first.kind()) {
            case OPTIMIZE ->
                upkeep.compacts()
                        ? Optional.of(new TablePlan.Optimize(target, Sizing.DEFAULT, true, 0, null))
                        : Optional.empty();
            case VACUUM ->
                upkeep.retain()
                        .map(retention -> new TablePlan.Vacuum(
                                target, services.now() - retention.toMillis(), Long.MAX_VALUE, true));
            case REFRESH ->
                indexes.size() > 1
                        ? Optional.of(new TablePlan.Refresh(target, indexes))
                        : indexes.stream()
                                .findFirst()
                                .map(name -> services.state()
                                        .kept()
                                        .find(target.uri(), name)
                                        .map(index -> index.plan(Operation.REFRESH))
                                        .orElseGet(() -> target.index(Operation.REFRESH, name)));
        };
    }

    private void follow(long id, Consumer<Optional<Job>> ended) {
        Optional<Job> job = services.jobs().find(id);
        if (job.filter(found -> found.state().isActive()).isPresent()) {
            services.loop().when(services.jobs().changeOf(job.get()), changed -> follow(id, ended));
        } else {
            ended.accept(job);
        }
    }

    private void rest(Table table, MaintenanceTask task, Optional<Job> job, long tookMs) {
        Turn turn = table.turn(task);
        ResultCode code = job.map(Job::result).map(JobResult::code).orElse(ResultCode.CANCELLED);
        long pause = KeptIndex.AFTER_CANCEL_MS;
        if (code.state() == JobState.COMMITTED) {
            turn.failures = 0;
            turn.dueMs = Long.MAX_VALUE;
            pause = switch (task.kind()) {
                // Leaves the table to refreshes for at least half of the time.
                case OPTIMIZE -> tookMs;
                case REFRESH -> 0;
                case VACUUM ->
                    Longs.constrainToRange(
                            services.state()
                                            .upkeepOf(table.target.table(), table.target.uri())
                                            .retain()
                                            .map(Duration::toMillis)
                                            .orElse(0L)
                                    / CLEAN_UPS_PER_RETENTION,
                            SHORTEST_CLEAN_UP_PAUSE_MS,
                            LONGEST_CLEAN_UP_PAUSE_MS);
            };
        } else if (job.filter(Job::foundNothingRewritable).isPresent()) {
            pause = PAUSE_WHEN_LEFT_ALONE_MS;
        } else if (code != ResultCode.CANCELLED) {
            pause = KeptIndex.pauseAfterFailure(turn.failures++);
        }
        turn.notBeforeMs = services.now() + pause;
    }
}

package io.squire.regression.fault;

import com.google.common.base.Stopwatch;
import io.squire.be.manifest.Versions;
import io.squire.cli.local.LocalNode;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Jobs;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.fault.Fault.Blow;
import io.squire.regression.fault.Fault.Victim;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Runs one statement beside an outside writer, strikes it at one step, and judges what follows. */
final class Trial {
    /** The cluster's heartbeat timeout and its limit on a worker's silence. */
    static final Duration TIMEOUT = Duration.ofSeconds(3);
    /** Long enough to notice a frozen process and to settle its job. */
    private static final Duration REACTION = TIMEOUT.plusSeconds(3);
    /** What a released committer gets before its thawed backend may kill it. */
    private static final Duration HEAD_START = Duration.ofMillis(400);

    private final Site site;
    private final Cluster cluster;
    private final Fault fault;
    private final String table;
    private final Jobs jobs;
    private final RandomGenerator random;
    private final Stopwatch sinceFault = Stopwatch.createUnstarted();
    private boolean lateWriter;

    Trial(Site site, Fault fault, String table) {
        this.site = site;
        this.cluster = site.cluster();
        this.fault = fault;
        this.table = table;
        this.jobs = new Jobs(cluster, table);
        this.random = new SplittableRandom(fault.seed());
    }

    Outcome run() throws Exception {
        cluster.awaitHealthy();
        Subject subject = Subject.create(site, table, fault.mutation(), random);
        BusyWriter writer = new BusyWriter(subject.outside(), Subject.ROWS, random.nextLong());
        CompletableFuture<Answer> answer;
        boolean struck;
        Optional<Row> job;
        try (writer) {
            try (Hold hold = cluster.hold(fault.step())) {
                answer = fault.isWhileSettling() ? submitAndLoseTheWorker(subject) : submit(subject);
                struck = isReached(hold, answer);
                if (fault.step().equals("worker.commit.published")) {
                    // Any later write would set the version hint right, and hide a stale one.
                    writer.close();
                }
                struck = struck && strike(hold);
            }
            sinceFault.start();
            if (fault.mutation() == Fault.Mutation.REFRESH) {
                Waiting.forThe("end of max_lag")
                        .ignoreExceptionsInstanceOf(SQLException.class)
                        .until(() -> cluster.submit(subject.statement().replace("2s", ""))
                                        .get()
                                        .code()
                                == Answer.OK);
                Waiting.forThe("last refresh")
                        .ignoreExceptionsInstanceOf(SQLException.class)
                        .until(() -> jobs.all().stream().allMatch(Trial::isDecided));
            }
            job = awaitJob("decision", row -> isDecided(row) && answer.isDone(), answer);
            sinceFault.stop();
            job = awaitJob(
                    "clean-up",
                    row -> !row.get("DiscardState").equals("REQUIRED")
                            && row.get("PossibleLive").equals("NO"),
                    answer);
        }

        List<String> problems = new ArrayList<>(
                switch (fault.mutation()) {
                    case VACUUM ->
                        Judge.contradictions(
                                answer.get(),
                                job,
                                new Versions(subject.dataset()).read(1).isEmpty());
                    case REFRESH -> Judge.contradictions(jobs.all(), history(subject));
                    // Another program's compaction may have left it nothing to do.
                    default ->
                        Judge.contradictions(
                                job.filter(row -> row.get("ResultCode").equals("IF_CONDITION_NOOP"))
                                                        .isPresent()
                                                && fault.mutation() == Fault.Mutation.OPTIMIZE
                                        ? new Answer(5108, "")
                                        : answer.get(),
                                job,
                                history(subject),
                                subject.wanted());
                });
        problems.addAll(Damage.in(subject.dataset()));
        String state = job.map(row -> row.get("State")).orElse("none");
        if (state.equals("NOT_COMMITTED")) {
            String staged = job.orElseThrow().get("StagedSegments");
            Stream.concat(
                            Datasets.indexDirectories(subject.dataset()).stream(),
                            subject.dataset().list("data").stream().map(file -> file.replace(".lance", "")))
                    .filter(staged::contains)
                    .forEach(uuid -> problems.add("the staged files of " + uuid + " are still there"));
        }
        if (!writer.rowsAreIntact()) {
            problems.add("the rows are not those that the outside writer wrote");
        }
        return new Outcome(
                fault, table, struck, lateWriter, answer.get().code(), state, sinceFault.elapsed(), problems);
    }

    /** A refresh has no statement of its own, so its answer is that of a wait for it. */
    private CompletableFuture<Answer> submit(Subject subject) throws Exception {
        CompletableFuture<Answer> answer = cluster.submit(subject.statement());
        return fault.mutation() != Fault.Mutation.REFRESH
                ? answer
                : cluster.submit("WAIT LANCE INDEX JOB "
                        + Waiting.forThe("refresh")
                                .until(jobs::latest, Optional::isPresent)
                                .orElseThrow()
                                .get("JobId"));
    }

    /** Makes the outcome unknown. A seal is written only if the commit did not land. */
    private CompletableFuture<Answer> submitAndLoseTheWorker(Subject subject) throws Exception {
        boolean lands = !fault.step().equals("worker.settle.write") && random.nextBoolean();
        try (Hold hold = cluster.hold(lands ? "worker.commit.written" : "worker.commit.write")) {
            CompletableFuture<Answer> answer = submit(subject);
            if (isReached(hold, answer)) {
                hold.holder().ifPresent(Signals::kill);
            }
            return answer;
        }
    }

    private boolean isReached(Hold hold, CompletableFuture<Answer> answer) {
        Waiting.forThe("step or end of " + fault)
                .until(() -> hold.isReached()
                        || (answer.isDone()
                                && jobs.latest().map(Trial::isDecided).orElse(true)));
        return hold.isReached();
    }

    private boolean strike(Hold hold) throws Exception {
        Optional<ProcessHandle> holder = hold.holder();
        if (holder.isEmpty()) {
            return false;
        }
        List<ProcessHandle> victims = victims(holder.get());
        boolean kills = fault.blow() == Blow.KILL;
        try {
            victims.forEach(kills ? Signals::kill : Signals::freeze);
            if (fault.lingers() && !(kills && victims.contains(holder.get()))) {
                boolean decided = linger();
                lateWriter = decided && isBeforeTheWrite() && Signals.isRunning(holder.get());
                hold.release();
                Thread.sleep(HEAD_START.toMillis());
            } else {
                hold.release();
                // Some freezes end before the timeout, and some after.
                Thread.sleep(kills ? 0 : random.nextLong(TIMEOUT.toMillis() * 3 / 2));
            }
        } finally {
            victims.forEach(Signals::thaw);
        }
        return !victims.isEmpty();
    }

    /** Whether the job was decided while the step was still held. */
    private boolean linger() throws InterruptedException {
        Stopwatch waited = Stopwatch.createStarted();
        boolean canAsk = fault.victim() != Victim.FE || fault.blow() == Blow.KILL;
        while (waited.elapsed().compareTo(REACTION) < 0) {
            Thread.sleep(200);
            try {
                if (canAsk && jobs.latest().filter(Trial::isDecided).isPresent()) {
                    return true;
                }
            } catch (SQLException e) {
                // The frontend is still starting.
            }
        }
        return false;
    }

    private boolean isBeforeTheWrite() {
        return fault.step().equals("be.mutate.received")
                || (fault.step().startsWith("worker.commit.") && !fault.step().matches(".*(published|written)"));
    }

    private List<ProcessHandle> victims(ProcessHandle holder) throws SQLException {
        return switch (fault.victim()) {
            case FE -> List.of(cluster.frontend().process());
            case BE -> List.of(backendOf(holder));
            case WORKER ->
                fault.step().startsWith("worker.")
                        ? List.of(holder)
                        : backendOf(holder).children().toList();
        };
    }

    /** The backend that the job is on, or any if it is on none yet. */
    private ProcessHandle backendOf(ProcessHandle holder) throws SQLException {
        List<LocalNode> backends = cluster.backends();
        for (LocalNode backend : backends) {
            if (backend.process().equals(holder) || holder.parent().equals(Optional.of(backend.process()))) {
                return backend.process();
            }
        }
        String id = jobs.latest().map(job -> job.get("BackendId")).orElse("");
        return cluster.running(backends.stream()
                .filter(backend -> id.endsWith(":" + backend.port()))
                .findFirst()
                .orElse(backends.get(random.nextInt(backends.size()))));
    }

    /** Empty if the statement ended without a job. */
    private Optional<Row> awaitJob(String what, Predicate<Row> condition, CompletableFuture<Answer> answer) {
        return Waiting.forThe(what + " of " + fault)
                .pollInterval(Duration.ofMillis(250))
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(jobs::latest, job -> job.map(condition::test).orElse(answer.isDone()));
    }

    private static boolean isDecided(Row job) {
        return job.get("State").endsWith("COMMITTED");
    }

    private static History history(Subject subject) {
        return History.read(subject.dataset(), Subject.INDEX, subject.baseVersion());
    }
}

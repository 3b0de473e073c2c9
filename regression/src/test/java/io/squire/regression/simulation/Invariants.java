package io.squire.regression.simulation;

import io.squire.fe.backend.BackendLoad;
import io.squire.fe.state.Change;
import io.squire.fe.state.IndexRule;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobState;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.TablePlan;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TVersionStamp;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What must hold in every run, judged from the durable records, the messages and the true state of storage. */
final class Invariants {
    private final World world;
    private final int slotsPerBackend;
    private final Map<Long, Job> jobs = new TreeMap<>();
    private final Map<String, Long> jobByInvocation = new HashMap<>();
    private final Set<Long> sentJobs = new HashSet<>();
    private final Set<Long> cancelledJobs = new HashSet<>();
    private SimStorage storage;
    private SimNetwork network;

    Invariants(World world, int slotsPerBackend) {
        this.world = world;
        this.slotsPerBackend = slotsPerBackend;
    }

    void watch(SimStorage storage, SimNetwork network) {
        this.storage = storage;
        this.network = network;
    }

    Collection<Job> jobs() {
        return jobs.values();
    }

    void journalled(Change change) {
        if (!(change instanceof Change.JobSaved saved)) {
            return;
        }
        Job job = saved.job();
        Job before = jobs.put(job.id(), job);
        require(job.revision() == (before == null ? 1 : before.revision() + 1), "every record follows the last", job);
        job.invocations().forEach(invocation -> jobByInvocation.put(invocation.id(), job.id()));
        if (job.result() != null) {
            world.note(job.result().code().name());
            if (job.plan() instanceof TablePlan) {
                world.note(
                        "table " + job.plan().operation() + " " + job.result().code());
            }
        }

        if (job.state() == JobState.COMMITTED) {
            world.note(job.creator() + " " + job.plan().operation());
        }
        if (job.release() != null) {
            world.note("release");
        }
        noFalseOutcome(job);
        require(
                jobs.values().stream()
                                .filter(other -> other.unresolved()
                                        && (other.plan()
                                                        .claim()
                                                        .equals(job.plan().claim())
                                                || (job.unresolved()
                                                        && (other.plan() instanceof TablePlan
                                                                || job.plan() instanceof TablePlan))))
                                .count()
                        <= 1,
                "the fence holds",
                job);
        slotsAreHeldWhileWorkersLive(job);
    }

    void sent(Object request) {
        if (request instanceof TLanceIndexStageRequest stage) {
            journalledJob(stage.getMutation());
        } else if (request instanceof TLanceIndexMutationRequest mutation) {
            Job job = journalledJob(mutation);
            if (mutation.isSetStaged_segments() && storage.has(job.admitted().stamp())) {
                Set<Integer> all = storage.fragments(job.admitted().version()).keySet();
                List<Integer> covered = Stream.concat(
                                mutation.getStaged_segments().stream().map(TIndexSegment::getFragment_ids),
                                Stream.ofNullable(mutation.getKept_segments())
                                        .flatMap(List::stream)
                                        .map(storage.covered::get))
                        .flatMap(List::stream)
                        .filter(all::contains)
                        .toList();
                require(
                        covered.size() == all.size() && covered.containsAll(all),
                        "every fragment is covered once",
                        job);
                world.note(job.plan().operation() + (mutation.isSetKept_segments() ? " extends" : " builds whole"));
                if (segmentUuids(job).size() > mutation.getStaged_segmentsSize()) {
                    world.note("range staged again");
                }
            }
            commitSent(job);
        } else if (request instanceof TTableRequest table) {
            // A vacuum that is settled by repeating it has no record of its own.
            Job job = jobs.get(jobByInvocation.getOrDefault(table.getInvocation_id(), 0L));
            require(job != null || table.getStep().isSetVacuum(), "journalled before dispatch", table);
            if (job != null && (table.getStep().isSetCommit() || table.getStep().isSetVacuum())) {
                commitSent(job);
            }
        }
    }

    private void commitSent(Job job) {
        require(sentJobs.add(job.id()), "at most one send", job);
        require(
                job.state() == JobState.RUNNING
                        && world.millis() < job.deadlineMs()
                        && !cancelledJobs.contains(job.id()),
                "no late send",
                job);
    }

    void vacuumed(List<TVersionStamp> gone) {
        jobs.values().stream()
                .filter(job -> job.unresolved() && job.admitted() != null && !(job.plan() instanceof TablePlan.Vacuum))
                .forEach(
                        job -> require(!gone.contains(job.admitted().stamp()), "a vacuum keeps what a job needs", job));
    }

    void cancelled(long id) {
        cancelledJobs.add(id);
        require(!sentJobs.contains(id), "a cancelled job was never sent", id);
    }

    /** A cancel is acknowledged only by the job's record, so one that had none yet dies with its frontend. */
    void frontendRestarted() {
        cancelledJobs.clear();
    }

    void landed(String transactionId) {
        Long id = jobByInvocation.get(transactionId);
        // A reservation changes nothing that a job answers for.
        if (id != null
                && jobs.get(id)
                        .commit()
                        .filter(commit -> commit.id().equals(transactionId))
                        .isPresent()) {
            Job job = jobs.get(id);
            noFalseOutcome(job);
            require(job.unresolved() || job.release() != null, "the fence holds", job);
        }
    }

    /** Once faults have long stopped. */
    void everyJobSettledThatCanBe() {
        for (Job job : jobs.values()) {
            boolean evidenceGone = job.state() == JobState.UNKNOWN
                    && !storage.has(job.settleBase().stamp());
            if (evidenceGone) {
                world.note("unknown for good");
            }
            boolean nobodyCan = job.plan() instanceof TablePlan.Vacuum
                    && network.backends().stream()
                            .anyMatch(backend -> backend.load().equals(BackendLoad.UNKNOWN));
            require(!job.unresolved() || evidenceGone || nobodyCan, "every job with evidence settles", job);
            require(job.holdingSlots().isEmpty(), "no slot leaks", job);
        }
    }

    /** Once faults and writes have long stopped, and no job fences a name. */
    void everyIndexWithAMaxLagIsFresh(SimFrontend frontend) {
        TDescribeResult table = storage.describe(new TDescribeRequest());
        for (KeptIndex index : frontend.state.kept().list()) {
            require(
                    index.policy().maxLag().isEmpty()
                            // A retry waits for the next look, which on an idle table comes after a third of max_lag.
                            || index.attempts().nextMs()
                                    > world.millis()
                                            - 5000
                                            - index.policy().maxLag().get().toMillis() / 3
                            || table.getHealth().stream()
                                    .anyMatch(health ->
                                            health.getName().equals(index.name()) && health.getUnindexed_rows() == 0),
                    "max_lag is kept",
                    index);
        }
    }

    /** At the same time. The simulated table has one column, so any index on it is like the rule's. */
    void everyRuleIsFollowed(SimFrontend frontend) {
        for (IndexRule rule : frontend.state.rules().of(SimStorage.NAME)) {
            require(
                    !storage.latest().segments().isEmpty()
                            || storage.absences.containsKey(rule.name())
                            || !frontend.state.rules().asksFor(SimStorage.NAME, rule.name()),
                    "a rule is followed",
                    rule);
        }
    }

    private static List<String> segmentUuids(Job job) {
        return job.invocations().stream()
                .map(Invocation::segmentUuid)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Once the remaining jobs have been released. */
    void nothingLeftBehind(SimFrontend frontend) {
        for (Job job : jobs.values()) {
            noFalseOutcome(job);
            require(job.finished(), "every job finishes", job);
            require(
                    job.state() != JobState.NOT_COMMITTED
                            || Collections.disjoint(segmentUuids(job), storage.segmentFiles),
                    "failed jobs leave no files",
                    job);
        }
        require(
                frontend.state.jobs().claims().holders().isEmpty(),
                "no guard leaks",
                frontend.state.jobs().claims().holders());
        require(
                storage.fragments(storage.latest().number()).values().stream()
                        .allMatch(file -> !storage.rewritten.containsKey(file) || storage.segmentFiles.contains(file)),
                "no data file is lost",
                storage.latest());
        require(
                storage.latest().segments().stream().allMatch(segment -> storage.segmentFiles.contains(segment.uuid())),
                "the dataset is whole",
                storage.latest());
    }

    private Job journalledJob(TLanceIndexMutationRequest request) {
        Long id = jobByInvocation.get(request.getInvocation_id());
        require(id != null, "journalled before dispatch", request.getInvocation_id());
        return jobs.get(id);
    }

    private void noFalseOutcome(Job job) {
        if (job.plan() instanceof TablePlan.Vacuum) {
            require(
                    job.state() != JobState.NOT_COMMITTED
                            || job.commit()
                                    .filter(commit -> storage.vacuums.contains(commit.id()))
                                    .isEmpty(),
                    "no false outcome",
                    job);
            return;
        }
        Optional<Long> version = job.commit().map(commit -> storage.landed.get(commit.id()));
        boolean right = switch (job.state()) {
            case COMMITTED ->
                version.isPresent() && version.get().equals(job.result().committedVersion());
            case NOT_COMMITTED, PENDING -> version.isEmpty();
            case RUNNING, UNKNOWN -> true;
        };
        require(right, "no false outcome", job);
    }

    private void slotsAreHeldWhileWorkersLive(Job job) {
        for (SimBackend backend : network.backends()) {
            require(
                    job.invocations().stream()
                            .allMatch(invocation ->
                                    invocation.possiblyLive() || !backend.workers.containsKey(invocation.id())),
                    "a slot is freed only on proof",
                    job);
            long held = jobs.values().stream()
                    .flatMap(other -> other.holdingSlots().stream())
                    .filter(invocation -> invocation.backend().equals(backend.address))
                    .count();
            require(held <= slotsPerBackend, "no backend is over its slots", job);
        }
    }

    static void require(boolean holds, String invariant, Object evidence) {
        if (!holds) {
            throw new AssertionError("Broken: " + invariant + ". " + evidence);
        }
    }
}

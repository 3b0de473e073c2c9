package io.squire.be.write;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.commit.CommitOutcome;
import io.squire.be.commit.Committer;
import io.squire.be.commit.LanceVersionedDataset;
import io.squire.be.commit.Pacing;
import io.squire.be.commit.VersionedDataset;
import io.squire.be.commit.WriteChange;
import io.squire.be.error.Failures;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.common.DebugPoints;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Commits the groups of one table, one at a time. It plans a group anew whenever another writer takes the version. */
final class GroupCommitter {
    static final int MAX_ATTEMPTS = 100;

    /** For so long after a commit, the next group is planned without asking storage whether that version is still the latest. */
    private static final Duration HEAD_TRUSTED_FOR = Duration.ofSeconds(1);

    private static final int LONGEST_BACKOFF_MS = 20;

    private final Storage dataset;
    private final WriteServices services;
    private final VersionedDataset versions;
    private final Committer committer;
    private final JobYield jobs;
    private final RequestLog log = new RequestLog();
    private SoftReference<@Nullable TableVersion> head = new SoftReference<>(null);
    private Instant headSeenAt = Instant.EPOCH;
    private boolean publishingChecked;

    GroupCommitter(Storage dataset, WriteServices services, JobYield jobs) {
        this.jobs = jobs;
        this.dataset = dataset;
        this.services = services;
        this.versions = new LanceVersionedDataset(dataset, services.allocator(), services.clock(), DebugPoints.NONE);
        this.committer = new Committer(
                new Pacing(services.clock(), Uninterruptibles::sleepUninterruptibly, services.points()), () -> true);
    }

    RequestLog log() {
        return log;
    }

    /** The version that it last saw. */
    Optional<TableVersion> head() {
        return Optional.ofNullable(head.get());
    }

    /** Answers each write, but for those that must wait for the next group.  */
    void commit(List<Write> group) {
        attemptAll(group);
        // LanceDB would list the directory of a table that could not be created.
        if (head().isEmpty()
                && dataset instanceof LocalStorage disk
                && group.get(0).change().isSetCreate_table()) {
            disk.deleteIfEmpty(List.of("data", "_transactions", Versions.DIRECTORY, ""));
        }
    }

    private void attemptAll(List<Write> group) {
        try (DataFiles files = new DataFiles(dataset, services.scratch(), services.allocator())) {
            for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
                if (attempt(group, base(attempt == 0), files)) {
                    return;
                }
                // The first losses cost no pause, since a busy writer does not pause either.
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(
                        ThreadLocalRandom.current().nextInt(Math.min(attempt / 2, LONGEST_BACKOFF_MS) + 1)));
            }
            group.forEach(write -> write.answer(Results.of(
                    TStatusCode.TOO_MANY_TASKS,
                    "Other writers took the table's next version " + MAX_ATTEMPTS + " times in a row; try again")));
        } catch (IOException | RuntimeException e) {
            head.clear();
            // One of them may be to blame, and must fail alone.
            if (group.size() > 1) {
                group.forEach(Write::setAlone);
            } else if (group.get(0).answer().isEmpty()) {
                group.get(0).answer(Results.refused(e, dataset.options()));
            }
        }
    }

    private Optional<TableVersion> base(boolean mayBeStale) throws IOException {
        Optional<TableVersion> known = head();
        boolean waited = mayBeStale
                && known.isPresent()
                && jobs.await(versions, known.get().number());
        if (mayBeStale
                && !waited
                && known.isPresent()
                && services.clock().instant().isBefore(headSeenAt.plus(HEAD_TRUSTED_FOR))
                // On a disk, staging would make the directory of a dropped table again.
                && (!(dataset instanceof LocalStorage)
                        || dataset.exists(known.get().path()))) {
            return known;
        }
        Optional<TableVersion> latest = TableVersion.latest(dataset);
        if (!latest.map(TableVersion::stamp).equals(known.map(TableVersion::stamp))) {
            jobs.end();
        }
        head = new SoftReference<>(latest.orElse(null));
        return latest;
    }

    /** False if the base was not the latest version. */
    private boolean attempt(List<Write> group, Optional<TableVersion> base, DataFiles files) throws IOException {
        if (base.isPresent()
                && group.stream().anyMatch(write -> write.idempotencyKey().isPresent())) {
            log.catchUp(dataset, base.get(), services.clock().instant());
        }
        GroupPlan plan;
        try (Closer resources = Closer.create()) {
            plan = GroupPlan.of(
                    group,
                    base.map(version -> resources.register(
                            new StoredRows(dataset, version, services.sources().datasets()))),
                    new WriteInputs(services, base, resources),
                    files,
                    log);
        }
        if (plan.next().isEmpty()) {
            boolean current = Committer.isLatest(versions, base.map(TableVersion::stamp));
            if (current) {
                plan.answers().forEach(Write::answer);
            }
            return current;
        }
        NextVersion.Finished next = plan.next()
                .get()
                .finish(
                        Lists.transform(plan.applied(), write -> write.request().getWrite_id()),
                        services.clock().instant(),
                        plan.applied().stream()
                                .map(Write::deadline)
                                .min(Instant::compareTo)
                                .orElseThrow());
        boolean named = false;
        try {
            files.flush(next.files());
            checkPublishing(next.change());
            // From here on, not even an error of the JVM shows that nothing was committed.
            named = true;
            Optional<CommitOutcome> outcome = publish(next.change());
            named = outcome.isPresent() && !(outcome.get() instanceof CommitOutcome.Refused);
            if (outcome.orElse(null) instanceof CommitOutcome.Refused refused) {
                throw new IOException(refused.reason());
            }
            if (outcome.orElse(null) instanceof CommitOutcome.Unknown unknown) {
                head.clear();
                // The others run again, since their answers may rest on what this commit did.
                plan.applied().forEach(write -> write.answer(Results.unknown(unknown.reason(), dataset.options())));
            } else if (named) {
                plan.answers().forEach(Write::answer);
                head = new SoftReference<>(next.version());
                headSeenAt = services.clock().instant();
                log.committed(base, next.version());
            }
            return named;
        } finally {
            if (named) {
                files.keep();
            } else {
                files.discard(next.files().keySet());
            }
        }
    }

    private Optional<CommitOutcome> publish(WriteChange change) {
        try {
            return committer.commit(versions, change);
        } catch (RuntimeException e) {
            return Optional.of(new CommitOutcome.Unknown(Failures.explain(e)));
        }
    }

    private void checkPublishing(WriteChange change) throws IOException {
        if (!publishingChecked) {
            dataset.checkPublishing(change.path() + "-" + change.transactionId());
            publishingChecked = true;
        }
    }
}

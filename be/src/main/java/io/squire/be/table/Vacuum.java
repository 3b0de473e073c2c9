package io.squire.be.table;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.squire.be.commit.CommitOutcome;
import io.squire.be.commit.Guard;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.PendingWrites;
import io.squire.be.manifest.Refs;
import io.squire.be.manifest.TransactionEntry;
import io.squire.be.manifest.VersionHint;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.TransactionPb;
import io.squire.be.storage.Lookups;
import io.squire.be.storage.Storage;
import io.squire.common.DebugPoints;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TVacuum;
import io.squire.thrift.TVacuumReport;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Removes the expired versions of one dataset, and then the files that no other needs.
 *
 * <ol>
 *   <li>It commits {@link Guards}, unless earlier ones cover those versions.
 *   <li>It renames their manifests, so that no new query, tag, clone or restore can reach them.
 *   <li>It looks again at who uses them, and puts back those that have gained a user.
 *   <li>It deletes the files, and last the renamed manifests. So the next run finishes one that was interrupted.
 * </ol>
 */
public final class Vacuum {
    /** Another program may still be about to commit a younger one. */
    private static final Duration UNNAMED_FILES_STAY = Duration.ofDays(7);

    private static final String REMOVED = "-removed";

    /** After so many renames, the dataset's identity and its tags are read again. */
    private static final int BATCH = 500;

    private final Storage dataset;
    private final Borrowers borrowers;
    private final Versions versions;
    private final TTableRequest request;
    private final TVacuum order;
    private final InstantSource clock;
    private final DebugPoints points;
    private final Removals removals;

    /** What the existing versions say. */
    private static final class Survey {
        private final NavigableMap<Long, Long> committedMs = new TreeMap<>();
        private final Map<Long, String> paths = new HashMap<>();
        private final Set<Long> guardVersions = new HashSet<>();
        private final Guards guards = new Guards();
        private final BreakingChange breakingChange = new BreakingChange();
        private long guardedUpTo;
    }

    public Vacuum(
            Storage dataset,
            Storage warehouse,
            CloneCache clones,
            TTableRequest request,
            InstantSource clock,
            DebugPoints points) {
        this.dataset = dataset;
        this.borrowers = new Borrowers(warehouse, dataset, clones);
        this.versions = new Versions(dataset);
        this.request = request;
        this.order = request.getStep().getVacuum();
        this.clock = clock;
        this.points = points;
        this.removals = new Removals(order.isDry_run());
    }

    /** Asks for permission before it changes anything. */
    public TVacuumReport run(BooleanSupplier permission, Function<Guard, CommitOutcome> committer) throws IOException {
        if (order.isFiles_only()) {
            points.reach("worker.vacuum.sweep");
            require(permission);
            removeFiles(versions.latest().stamp(), Set.of());
            return removals.report();
        }
        points.reach("worker.commit.begin");
        TVersionStamp latest = versions.latest().stamp();
        Survey survey = survey(latest);
        SortedSet<Long> expired = Retention.expired(survey.committedMs, order, Refs.pinned(dataset));
        Optional<Long> needed = survey.breakingChange.kept(survey.committedMs, clock.instant());
        if (needed.isPresent() && expired.remove(needed.get())) {
            removals.note(
                    "Version " + needed.get() + " stays for " + BreakingChange.STAYS.toDays()
                            + " days from its commit, because it changed the columns so that an append from an older handle must be refused");
        }
        points.reach("worker.commit.checked");
        if (!order.isDry_run()) {
            require(permission);
        }
        points.reach("worker.commit.write");
        if (!isSameDataset(latest)) {
            return removals.report();
        }
        // Guards alone need no new ones, or an idle table would never come to rest.
        boolean needsGuards = !survey.guardVersions.containsAll(expired.tailSet(survey.guardedUpTo + 1));
        long guarded = needsGuards && guard(survey, latest, committer) ? latest.getVersion() : survey.guardedUpTo;
        List<String> paths =
                expired.headSet(guarded + 1).stream().map(survey.paths::get).toList();
        points.reach("worker.vacuum.guarded");
        if (order.isDry_run()) {
            removeFiles(latest, Set.copyOf(paths));
            return removals.report();
        }
        setAside(paths, latest);
        points.reach("worker.commit.written");
        if (order.isPause_before_files() && !setAside().isEmpty()) {
            return removals.report().setPaused(true);
        }
        removeFiles(latest, Set.of());
        return removals.report();
    }

    /** Why a version keeps a vacuum from telling which files are needed. */
    static Optional<String> objection(Manifest version) {
        return version.objectionToWriting()
                .map(
                        any -> "Version " + version.stamp().getVersion()
                                + " uses a feature of a later Lance, which may name files that Squire cannot see; clean it up with the program that writes it");
    }

    private static void require(BooleanSupplier permission) {
        if (!permission.getAsBoolean()) {
            throw new BackendException(TStatusCode.CANCELLED, "The job was stopped");
        }
    }

    private Survey survey(TVersionStamp latest) throws IOException {
        Survey survey = new Survey();
        List<Long> numbers = versions.numbers().stream()
                .filter(number -> number <= latest.getVersion())
                .toList();
        Lookups.each(dataset, numbers, versions::locate, (number, found) -> {
            if (found.isEmpty()) {
                return true;
            }
            Manifest version = found.get().manifest();
            Map.Entry<Long, Long> next = survey.committedMs.firstEntry();
            // What an expired version names beyond Squire's knowledge merely stays.
            if (next == null || next.getValue() > order.getSuperseded_by_ms()) {
                objection(version).ifPresent(reason -> {
                    throw BackendException.invalid(reason);
                });
            }
            survey.committedMs.put(number, version.millis());
            survey.paths.put(number, found.get().path());
            survey.guards.note(version);
            survey.breakingChange.note(version);
            TransactionEntry transaction = version.transaction();
            survey.guardedUpTo = Math.max(survey.guardedUpTo, transaction.guardsUpTo());
            if (transaction.isGuard()) {
                survey.guardVersions.add(number);
            }
            return true;
        });
        return survey;
    }

    /** False if the versions that earlier guards do not cover must stay. */
    private boolean guard(Survey survey, TVersionStamp latest, Function<Guard, CommitOutcome> committer)
            throws IOException {
        if (request.isYield_to_writers() && new PendingWrites(dataset, clock).exist()) {
            removals.note("Expired versions were kept, because " + PendingWrites.REASON
                    + ", and the guard version would make it fail; run VACUUM again once it has finished");
            return false;
        }
        if (order.isDry_run()) {
            return true;
        }
        for (Function<Manifest, TransactionPb.Builder> operation :
                survey.guards.operations(latest.getVersion(), survey.breakingChange.version())) {
            CommitOutcome outcome = committer.apply(new Guard(
                    UUID.randomUUID().toString(), Instant.ofEpochMilli(request.getDeadline_ms()), latest, operation));
            if (!(outcome instanceof CommitOutcome.Committed)) {
                removals.note("Expired versions were kept, because no guard version could be committed: "
                        + outcome.toResult().getMessage());
                return false;
            }
        }
        return true;
    }

    /** Oldest first, so that whatever stops this leaves no gap that a guard does not cover. */
    private void setAside(List<String> paths, TVersionStamp latest) throws IOException {
        if (!paths.isEmpty()) {
            new VersionHint(dataset).repair(versions.latestNumber());
        }
        for (List<String> batch : Iterables.partition(paths, BATCH)) {
            if (!isSameDataset(latest)) {
                return;
            }
            Set<Long> pinned = Refs.pinned(dataset);
            dataset.move(
                    batch.stream()
                            .filter(path -> !pinned.contains(Versions.numberOf(path)))
                            .toList(),
                    path -> path + REMOVED);
        }
        // A file must never go while a power cut could bring back a version that names it.
        dataset.flushNames(Versions.DIRECTORY);
    }

    /** The manifests that this or an interrupted run has renamed, by the paths that they had. */
    private List<String> setAside() throws IOException {
        return dataset.list(Versions.DIRECTORY).stream()
                .filter(name -> name.endsWith(".manifest" + REMOVED))
                .map(name -> Versions.DIRECTORY + "/" + formerPath(name))
                .filter(path -> Versions.numberOf(path) < request.getAdmitted().getVersion())
                .toList();
    }

    /** @param pretended the manifests that a dry run has left in place */
    private void removeFiles(TVersionStamp latest, Set<String> pretended) throws IOException {
        if (!isSameDataset(latest)) {
            return;
        }
        List<String> renamed = setAside();
        Set<Long> used = Sets.union(Refs.pinned(dataset), Set.copyOf(order.getOpen_versions()));
        NamedFiles released = new NamedFiles();
        Map<String, Long> manifests = new TreeMap<>();
        Map<Boolean, List<String>> byUse = Stream.concat(pretended.stream(), renamed.stream())
                .collect(Collectors.partitioningBy(
                        path -> used.contains(Versions.numberOf(path)),
                        Collectors.mapping(
                                path -> pretended.contains(path) ? path : path + REMOVED, Collectors.toList())));
        if (!order.isDry_run()) {
            dataset.move(requireNonNull(byUse.get(true)), Vacuum::formerPath);
        }
        Lookups.each(dataset, requireNonNull(byUse.get(false)), file -> Manifest.read(dataset, file), (file, found) -> {
            found.ifPresent(version -> {
                released.add(version);
                manifests.put(file, version.size());
            });
            return true;
        });
        long unnamedByMs = Math.min(order.getSuperseded_by_ms(), clock.millis() - UNNAMED_FILES_STAY.toMillis());
        if (!new Sweep(dataset, removals, order.isDry_run(), pretended, borrowers, () -> isSameDataset(latest))
                .run(released, unnamedByMs)) {
            return;
        }
        Set<String> failed = order.isDry_run() ? Set.of() : dataset.deleteFiles(List.copyOf(manifests.keySet()));
        manifests.forEach((file, bytes) -> {
            if (failed.contains(file)) {
                removals.count("failed_deletes");
            } else {
                removals.add(file, bytes);
                removals.countVersion(Versions.numberOf(file.endsWith(REMOVED) ? formerPath(file) : file));
            }
        });
    }

    private static String formerPath(String renamed) {
        return renamed.substring(0, renamed.length() - REMOVED.length());
    }

    /** Whether the path still holds the dataset that was admitted, and that this run began with. */
    private boolean isSameDataset(TVersionStamp begunWith) throws IOException {
        for (TVersionStamp stamp : List.of(request.getAdmitted(), begunWith)) {
            // Another program's clean-up may have taken that version, but then a later one exists.
            Optional<Manifest> found = versions.read(stamp.getVersion());
            if (found.isPresent() ? !found.get().stamp().equals(stamp) : versions.latestNumber() < stamp.getVersion()) {
                removals.note("Nothing more was removed, because the table was deleted or created anew meanwhile");
                return false;
            }
        }
        return true;
    }
}

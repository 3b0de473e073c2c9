package io.squire.be.table;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Refs;
import io.squire.be.manifest.VersionHint;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.common.DebugPoints;
import io.squire.thrift.TRemoval;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVacuum;
import io.squire.thrift.TVacuumReport;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** Removes expired versions of one dataset, and then the files that no other needs. */
public final class Vacuum {
    /** Another program may still be about to commit a younger one. */
    private static final Duration UNNAMED_FILES_STAY = Duration.ofDays(7);

    private static final int MAX_LISTED = 100_000;
    private static final String VERSIONS = "old_versions";

    /** By directory: the column that counts its files. */
    private static final ImmutableMap<String, String> COUNTED = ImmutableMap.of(
            "data",
            "data_files_removed",
            "_transactions",
            "transaction_files_removed",
            "_indices",
            "index_files_removed",
            "_deletions",
            "deletion_files_removed");

    private static final Pattern LANCES =
            Pattern.compile("_indices/.+/.+|data/.+\\.(lance|blob)|_transactions/.+\\.txn|_deletions/.+\\.(arrow|bin)");

    private final Storage dataset;
    private final TVacuum order;
    private final InstantSource clock;
    private final DebugPoints points;
    private final NamedFiles needed = new NamedFiles();
    private final NamedFiles released = new NamedFiles();
    private final Set<String> seen = new HashSet<>();
    private final TVacuumReport report = new TVacuumReport(new HashMap<>());

    public Vacuum(Storage dataset, TVacuum order, InstantSource clock, DebugPoints points) {
        this.dataset = dataset;
        this.order = order;
        this.clock = clock;
        this.points = points;
    }

    /** Asks for permission once, before the first removal. */
    public TVacuumReport run(BooleanSupplier permission) throws IOException {
        points.reach("worker.commit.begin");
        Map<String, Long> expired = plan();
        points.reach("worker.commit.checked");
        if (!order.isDry_run() && !permission.getAsBoolean()) {
            throw new BackendException(TStatusCode.CANCELLED, "The job was stopped");
        }
        points.reach("worker.commit.write");
        if (!order.isDry_run()) {
            new VersionHint(dataset).repair(new Versions(dataset).latestNumber());
        }
        // Manifests go first, oldest first, so that whatever stops this leaves no listed version unreadable.
        for (Map.Entry<String, Long> manifest : expired.entrySet()) {
            remove(manifest.getKey(), manifest.getValue(), VERSIONS);
        }
        points.reach("worker.commit.written");
        long unnamedBy = Math.min(order.getSuperseded_by_ms(), clock.millis() - UNNAMED_FILES_STAY.toMillis());
        Map<String, Map<String, Storage.File>> listed = new LinkedHashMap<>();
        for (String directory : COUNTED.keySet()) {
            listed.put(directory, dataset.files(directory));
        }
        // A restore or a clone since the plan may name old files again.
        keepNewVersions();
        keepWhatClonesUse();
        for (Map.Entry<String, Map<String, Storage.File>> directory : listed.entrySet()) {
            sweep(directory.getKey(), directory.getValue(), unnamedBy);
        }
        return report;
    }

    /** The manifests to remove, with their sizes. */
    private Map<String, Long> plan() throws IOException {
        Versions versions = new Versions(dataset);
        NavigableMap<Long, Long> times = new TreeMap<>();
        Manifest latest = versions.latest();
        for (long number : versions.numbers()) {
            versions.read(number).ifPresent(version -> times.put(number, version.millis()));
        }
        requireKnown(latest);
        Map<String, Long> expired = new LinkedHashMap<>();
        for (long number : Retention.expired(
                times,
                order,
                Sets.union(Refs.tags(dataset).keySet(), Refs.branches(dataset).keySet()))) {
            versions.locate(number).ifPresent(version -> {
                released.add(version.manifest());
                expired.put(version.path(), version.manifest().size());
            });
        }
        seen.addAll(expired.keySet());
        keepNewVersions();
        return expired;
    }

    /** Every manifest counts, also one that is detached from the line of versions. */
    private void keepNewVersions() throws IOException {
        for (String name : dataset.list(Versions.DIRECTORY)) {
            String path = Versions.DIRECTORY + "/" + name;
            if (name.endsWith(".manifest") && seen.add(path)) {
                Manifest.read(dataset, path).ifPresent(version -> {
                    requireKnown(version);
                    needed.add(version);
                });
            }
        }
    }

    private void keepWhatClonesUse() throws IOException {
        for (String uri : Objects.requireNonNullElse(order.getNeighbours(), List.<String>of())) {
            Versions clone = new Versions(dataset.sibling(uri));
            List<Long> numbers = uri.equals(dataset.uri()) ? List.of() : clone.numbers();
            if (!numbers.isEmpty()
                    && (borrows(clone, numbers.get(0)) || borrows(clone, numbers.get(numbers.size() - 1)))) {
                for (long number : numbers) {
                    clone.read(number).ifPresent(needed::add);
                }
            }
        }
    }

    /** A clone may spell this dataset's place in another way, so any base counts. */
    private static boolean borrows(Versions neighbour, long version) throws IOException {
        try {
            return neighbour
                    .read(version)
                    .filter(found -> found.body().getBasesCount() > 0)
                    .isPresent();
        } catch (Manifest.Damaged e) {
            // One damaged table must not stop the clean-up of all others. A read that merely failed must.
            return false;
        }
    }

    private void sweep(String directory, Map<String, Storage.File> files, long unnamedByMs) throws IOException {
        Set<String> emptied = new HashSet<>();
        Set<String> occupied = new HashSet<>();
        for (Map.Entry<String, Storage.File> file : files.entrySet()) {
            String path = directory + "/" + file.getKey();
            boolean goes = !needed.contains(path)
                    && (released.contains(path)
                            || (file.getValue().modifiedMs() < unnamedByMs
                                    && LANCES.matcher(path).matches()));
            if (file.getKey().contains("/")) {
                (goes ? emptied : occupied).add(path.substring(0, path.indexOf('/', directory.length() + 1)));
            }
            try {
                if (goes) {
                    remove(path, file.getValue().size(), COUNTED.getOrDefault(directory, ""));
                }
            } catch (IOException e) {
                report.getCounts().merge("failed_deletes", 1L, Long::sum);
            }
        }
        for (String folder : Sets.difference(emptied, occupied)) {
            if (!order.isDry_run() && dataset.files(folder).isEmpty()) {
                dataset.delete(folder);
            }
        }
    }

    private void remove(String path, long bytes, String column) throws IOException {
        if (!order.isDry_run()) {
            dataset.delete(path);
        } else if (report.getRemovalsSize() < MAX_LISTED) {
            report.addToRemovals(new TRemoval(path, bytes));
        }
        report.getCounts().merge(column, 1L, Long::sum);
        report.getCounts().merge("bytes_removed", bytes, Long::sum);
    }

    private static void requireKnown(Manifest version) {
        if (version.objectionToWriting().isPresent()) {
            throw BackendException.invalid(
                    "Version " + version.stamp().getVersion()
                            + " uses a feature of a later Lance, which may name files that Squire cannot see; clean it up with the program that writes it");
        }
    }
}

package io.squire.be.table;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Deletes the files of a dataset that no version needs. */
final class Sweep {
    /** After so many deletions, the versions are listed again. */
    private static final int BATCH = 1000;

    /** By directory: the column that counts its files. */
    private static final ImmutableMap<String, String> COUNTED = ImmutableMap.of(
            "data", "data_files_removed",
            "_transactions", "transaction_files_removed",
            "_indices", "index_files_removed",
            "_deletions", "deletion_files_removed");

    private static final String UUID = "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";

    /** What Lance or Squire writes, finished or not. Any other file is its user's. */
    private static final Pattern OURS = Pattern.compile(String.join(
            "|",
            "_indices/" + UUID + "/.+",
            "data/([^/]+\\.lance|[^/]+/[^/]+\\.blob)(#\\d+)?",
            "_transactions/[^/]+\\.txn(#\\d+)?",
            "_deletions/[^/]+\\.(arrow|bin)(#\\d+)?",
            "_versions/\\d+\\.manifest(-" + UUID + "|#\\d+)",
            "[^/]+/\\.tmp[^/]+"));

    private final Storage dataset;
    private final Removals removals;
    private final boolean dryRun;
    private final NamedFiles needed = new NamedFiles();
    private final Set<String> manifestsRead = new HashSet<>();

    private record Candidate(String directory, String path, long bytes) {}

    /** Whether the path still holds the dataset that the sweep began with. */
    interface Identity {
        boolean holds() throws IOException;
    }

    /** @param ignored manifests that count as removed, for a dry run */
    Sweep(Storage dataset, Removals removals, boolean dryRun, Set<String> ignored) {
        this.dataset = dataset;
        this.removals = removals;
        this.dryRun = dryRun;
        manifestsRead.addAll(ignored);
    }

    /**
     * False if files had to stay that a later sweep may remove.
     *
     * @param released what the removed versions named
     * @param unnamedByMs any other file goes only if it is older, since a writer may be about to commit it
     */
    boolean run(NamedFiles released, long unnamedByMs, Borrowers borrowers, Identity identity) throws IOException {
        List<Candidate> candidates = new ArrayList<>();
        for (String directory :
                Lists.asList(Versions.DIRECTORY, COUNTED.keySet().toArray(String[]::new))) {
            dataset.files(directory).forEach((name, file) -> {
                String path = directory + "/" + name;
                if (released.contains(path)
                        || (file.modifiedMs() < unnamedByMs
                                && OURS.matcher(path).matches())) {
                    candidates.add(new Candidate(directory, path, file.size()));
                }
            });
        }
        if (!readNewVersions()) {
            return false;
        }
        candidates.removeIf(file -> needed.contains(file.path()));
        Optional<String> unknown = candidates.isEmpty() ? Optional.empty() : borrowers.addFilesTo(needed);
        if (unknown.isPresent()) {
            removals.note("No file was removed, because the clone or branch " + unknown.get()
                    + " uses a feature of a later Lance, which may name files that Squire cannot see");
            return false;
        }
        boolean complete = true;
        for (List<Candidate> batch : Lists.partition(candidates, BATCH)) {
            // A restore since the last look may name old files again.
            if (!readNewVersions() || !identity.holds()) {
                return false;
            }
            complete &= delete(
                    batch.stream().filter(file -> !needed.contains(file.path())).toList());
        }
        return complete;
    }

    /** Every manifest counts, also one that is detached from the line of versions. False if one is not understood. */
    private boolean readNewVersions() throws IOException {
        for (String path : new Versions(dataset).paths()) {
            Optional<Manifest> version = manifestsRead.add(path) ? Manifest.read(dataset, path) : Optional.empty();
            Optional<String> objection = version.flatMap(Vacuum::objection);
            if (objection.isPresent()) {
                removals.note(objection.get());
                return false;
            }
            version.ifPresent(needed::add);
        }
        return true;
    }

    private boolean delete(List<Candidate> files) throws IOException {
        boolean complete = true;
        Set<String> folders = new HashSet<>();
        for (Candidate file : files) {
            try {
                if (!dryRun) {
                    dataset.delete(file.path());
                }
                removals.add(file.path(), file.bytes());
                Optional.ofNullable(COUNTED.get(file.directory())).ifPresent(removals::count);
            } catch (IOException e) {
                removals.count("failed_deletes");
                complete = false;
            }
            int end = file.path().indexOf('/', file.directory().length() + 1);
            if (end > 0) {
                folders.add(file.path().substring(0, end));
            }
        }
        for (String folder : folders) {
            if (!dryRun && dataset.files(folder).isEmpty()) {
                dataset.delete(folder);
            }
        }
        return complete;
    }
}

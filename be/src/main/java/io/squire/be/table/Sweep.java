package io.squire.be.table;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Lookups;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/** Deletes the files of a dataset that no version needs. */
final class Sweep {
    /** After so many deletions, the versions are listed again. */
    private static final int BATCH = 4000;

    private static final String TRANSACTIONS = "_transactions";

    /** By directory: the column that counts its files. */
    private static final ImmutableMap<String, String> COUNTED = ImmutableMap.of(
            "data",
            "data_files_removed",
            TRANSACTIONS,
            "transaction_files_removed",
            "_indices",
            "index_files_removed",
            "_deletions",
            "deletion_files_removed");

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
    private final Borrowers borrowers;
    private final Identity identity;
    private final List<Candidate> batch = new ArrayList<>();
    private boolean borrowersRead;
    private boolean stopped;
    private boolean complete = true;

    private record Candidate(String directory, String path, long bytes) {}

    /** Whether the path still holds the dataset that the sweep began with. */
    interface Identity {
        boolean holds() throws IOException;
    }

    /** @param ignored manifests that count as removed, for a dry run */
    Sweep(
            Storage dataset,
            Removals removals,
            boolean dryRun,
            Set<String> ignored,
            Borrowers borrowers,
            Identity identity) {
        this.borrowers = borrowers;
        this.identity = identity;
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
    boolean run(NamedFiles released, long unnamedByMs) throws IOException {
        stopped = !readNewVersions();
        for (String directory :
                Lists.asList(Versions.DIRECTORY, COUNTED.keySet().toArray(String[]::new))) {
            dataset.eachFile(directory, (name, file) -> {
                String path = directory + "/" + name;
                if (!stopped
                        && !needed.contains(path)
                        && (released.contains(path)
                                || (file.modifiedMs() < unnamedByMs
                                        && OURS.matcher(path).matches()))) {
                    batch.add(new Candidate(directory, path, file.size()));
                }
                if (batch.size() == BATCH) {
                    deleteBatch();
                }
            });
        }
        deleteBatch();
        return complete && !stopped;
    }

    private void deleteBatch() throws IOException {
        // A commit or a restore since the last look may name these files.
        if (!batch.isEmpty()) {
            stopped = !readBorrowers() || !readNewVersions() || !identity.holds();
        }
        if (!stopped) {
            delete(batch.stream().filter(file -> !needed.contains(file.path())).toList());
        }
        batch.clear();
    }

    /** Once, and only when a file is to go that another dataset could use. False if one of them is not understood. */
    private boolean readBorrowers() throws IOException {
        if (borrowersRead || batch.stream().allMatch(file -> file.directory().equals(TRANSACTIONS))) {
            return true;
        }
        borrowersRead = true;
        Optional<String> unknown = borrowers.addFilesTo(needed);
        unknown.ifPresent(uri -> removals.note("No file was removed, because the clone or branch " + uri
                + " uses a feature of a later Lance, which may name files that Squire cannot see"));
        return unknown.isEmpty();
    }

    /** Every manifest counts, also one that is detached from the line of versions. False if one is not understood. */
    private boolean readNewVersions() throws IOException {
        List<String> unread = new Versions(dataset)
                .paths().stream().filter(manifestsRead::add).toList();
        return Lookups.each(dataset, unread, path -> Manifest.read(dataset, path), (path, version) -> {
            Optional<String> objection = version.flatMap(Vacuum::objection);
            objection.ifPresentOrElse(removals::note, () -> version.ifPresent(needed::add));
            return objection.isEmpty();
        });
    }

    private void delete(List<Candidate> files) throws IOException {
        Set<String> failed = dryRun ? Set.of() : dataset.deleteFiles(Lists.transform(files, Candidate::path));
        Set<String> folders = new HashSet<>();
        for (Candidate file : files) {
            if (failed.contains(file.path())) {
                removals.count("failed_deletes");
                complete = false;
            } else {
                removals.add(file.path(), file.bytes());
                Optional.ofNullable(COUNTED.get(file.directory())).ifPresent(removals::count);
            }
            int end = file.path().indexOf('/', file.directory().length() + 1);
            if (end > 0) {
                folders.add(file.path().substring(0, end));
            }
        }
        Lookups.each(
                dataset, dryRun ? List.of() : List.copyOf(folders), this::deleteIfEmpty, (folder, deleted) -> true);
    }

    private boolean deleteIfEmpty(String folder) throws IOException {
        boolean empty = dataset.files(folder).isEmpty();
        if (empty) {
            dataset.delete(folder);
        }
        return empty;
    }
}

package io.squire.be.table;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Lookups;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the datasets of a warehouse that may use another's files: shallow clones and branches. It looks in every
 * directory, also in those that a listing of tables leaves out.
 */
public final class Borrowers {
    private static final int MAX_DIRECTORIES = 1_000_000;
    private static final ImmutableSet<String> LANCES_OWN =
            ImmutableSet.of(Versions.DIRECTORY, "data", "_indices", "_deletions", "_transactions", "_refs", "_mem_wal");

    private final Storage warehouse;
    private final Storage dataset;
    private final CloneCache clones;

    /** What one directory holds. */
    private record Found(Storage place, boolean borrows, List<String> below) {}

    public Borrowers(Storage warehouse, Storage dataset, CloneCache clones) {
        this.clones = clones;
        this.warehouse = warehouse;
        this.dataset = dataset;
    }

    /** Adds the files that their versions name. Returns the URI of one that may name files which Squire cannot see. */
    Optional<String> addFilesTo(NamedFiles needed) throws IOException {
        for (Storage borrower : find()) {
            Versions versions = new Versions(borrower);
            for (String path : versions.paths()) {
                Optional<Manifest> version = Manifest.read(borrower, path);
                if (version.filter(found -> found.objectionToWriting().isPresent() && mayNameOurs(found))
                        .isPresent()) {
                    return Optional.of(borrower.uri());
                }
                version.ifPresent(needed::add);
            }
        }
        return Optional.empty();
    }

    /** The URI of a clone outside the dataset, which would lose files with it. */
    public Optional<String> anyClone() throws IOException {
        for (Storage borrower : find()) {
            for (String path : borrower.isInside(dataset) ? List.<String>of() : new Versions(borrower).paths()) {
                if (Manifest.read(borrower, path).filter(this::mayNameOurs).isPresent()) {
                    return Optional.of(borrower.uri());
                }
            }
        }
        return Optional.empty();
    }

    private List<Storage> find() throws IOException {
        List<Storage> borrowers = new ArrayList<>();
        // Links can lead in circles.
        Set<String> visited = new HashSet<>();
        for (List<String> level = List.of(""); !level.isEmpty(); ) {
            List<String> next = new ArrayList<>();
            for (Found found : Lookups.all(warehouse, level, this::look)) {
                if (visited.add(found.place().uri())) {
                    next.addAll(found.below());
                    if (found.borrows()) {
                        borrowers.add(found.place());
                    }
                }
            }
            if (visited.size() + next.size() > MAX_DIRECTORIES) {
                throw BackendException.invalid(
                        "The warehouse %s has more than %d directories in which a clone could be; choose one closer to the tables"
                                .formatted(warehouse.uri(), MAX_DIRECTORIES));
            }
            level = next;
        }
        return borrowers;
    }

    private Found look(String path) throws IOException {
        Storage place = path.isEmpty() ? warehouse : warehouse.child(path);
        List<String> names = List.of();
        try {
            if (path.isEmpty() || place.isInside(warehouse)) {
                names = place.directories("");
            }
        } catch (AccessDeniedException e) {
            // A closed directory such as lost+found must not stop every clean-up, but a closed table may be a clone.
            if (path.endsWith(".lance")) {
                throw e;
            }
        }
        boolean isDataset = names.contains(Versions.DIRECTORY);
        return new Found(
                place,
                isDataset && !place.uri().equals(dataset.uri()) && clones.borrows(place),
                names.stream()
                        .filter(name -> !(isDataset && LANCES_OWN.contains(name)))
                        .map(name -> path.isEmpty() ? name : path + "/" + name)
                        .toList());
    }

    /** A clone of another table must not stop this one's clean-up. However a base is spelled, it ends in the table's name. */
    private boolean mayNameOurs(Manifest version) {
        String name = dataset.lanceUri().substring(dataset.lanceUri().lastIndexOf('/'));
        return version.body().getBasesList().stream()
                .anyMatch(base -> (CharMatcher.is('/').trimTrailingFrom(base.getUri()) + "/").contains(name + "/"));
    }
}

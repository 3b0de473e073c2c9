package io.squire.be.write;

import io.squire.be.dataset.Warehouse;
import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.be.lance.Datasets;
import io.squire.be.manifest.Refs;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.be.table.Borrowers;
import io.squire.be.table.CloneCache;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableAddress;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drops and renames whole tables. */
final class TableDirectories {
    private static final Logger LOG = LoggerFactory.getLogger(TableDirectories.class);
    private static final int MAX_ROUNDS = 16;

    private final Datasets datasets;
    private final CloneCache clones;

    TableDirectories(Datasets datasets) {
        this.datasets = datasets;
        this.clones = new CloneCache(datasets.latest());
    }

    /** Checks a drop, and returns what makes it. */
    Step drop(Write write) throws IOException {
        String path = requireRemovable(write);
        if (!(write.warehouse() instanceof LocalStorage warehouse)) {
            // Listed first, so that the files of a new table of the same name are not among them.
            List<String> files = List.copyOf(write.table().files("").keySet());
            return () -> dropObjects(write.table(), files);
        }
        String hidden = path.substring(0, path.lastIndexOf('/') + 1) + ".dropped-" + UUID.randomUUID();
        return () -> {
            warehouse.rename(path, hidden);
            try {
                warehouse.delete(hidden);
            } catch (IOException e) {
                LOG.warn("Cannot delete the files of a dropped table in {}: {}", hidden, Failures.explain(e));
            }
        };
    }

    Step rename(Write write) throws IOException {
        TTableAddress target = write.change().getRename_table();
        if (!(write.warehouse() instanceof LocalStorage disk)) {
            throw BackendException.invalid(
                    "An object store cannot rename a table in one step; copy it with CREATE TABLE ... AS SELECT, and drop the old one");
        }
        String path = requireRemovable(write);
        String newPath = Warehouse.ownPath(target.getLevels(), target.getTable());
        Warehouse warehouse = new Warehouse(write.warehouse(), datasets);
        requireFree(warehouse, target);
        if (warehouse.find(target.getLevels(), target.getTable()).isPresent()) {
            throw Results.tableExists();
        }
        if (!write.warehouse().list(newPath).isEmpty()) {
            throw BackendException.invalid(
                    "A directory " + newPath + " is in the way; remove it, or choose another name");
        }
        if (!Refs.allBranches(write.table()).isEmpty()) {
            throw BackendException.invalid("The table has branches, which know it by its place; delete them first");
        }
        return () -> disk.rename(path, newPath);
    }

    /** Throws unless a new table can have this name. */
    static void requireFree(Warehouse warehouse, TTableAddress address) throws IOException {
        if (!warehouse.hasDatabase(address.getLevels())) {
            throw new BackendException(
                    TStatusCode.NO_SUCH_DATABASE,
                    "The database does not exist; see SHOW DATABASES, or CREATE DATABASE");
        }
        if (!warehouse.isAtOwnPath(address.getLevels(), address.getTable())) {
            throw BackendException.invalid(
                    "A link, a deregistered table or Lance's list of namespaces has this name; choose another");
        }
    }

    private String requireRemovable(Write write) throws IOException {
        TTableAddress address = write.request().getAddress();
        if (!write.table().isDirectory(Versions.DIRECTORY)) {
            throw Results.noTable();
        }
        if (!write.table().uri().equals(write.request().getExpected_uri())) {
            throw new BackendException(
                    TStatusCode.STALE_SNAPSHOT, "The table was moved after the statement was planned; run it again");
        }
        if (!new Warehouse(write.warehouse(), datasets).isAtOwnPath(address.getLevels(), address.getTable())) {
            throw BackendException.invalid(
                    "The table's name is a link, or is in Lance's list of namespaces; drop or rename it with the program that made it");
        }
        new Borrowers(write.warehouse(), write.table(), clones).anyClone().ifPresent(clone -> {
            throw BackendException.invalid("The clone "
                    + clone.substring(write.warehouse().uri().length()).replaceFirst("^/", "")
                    + " uses the table's files; drop that first");
        });
        new Warehouse(write.warehouse(), datasets).keepDatabase(address.getLevels());
        return Warehouse.ownPath(address.getLevels(), address.getTable());
    }

    /** The latest version goes last of the versions, so that no reader takes an older one for it, and before the data. */
    private static void dropObjects(Storage table, List<String> files) throws IOException {
        Versions versions = new Versions(table);
        for (int round = 0; round < MAX_ROUNDS; round++) {
            List<String> manifests = versions.paths().stream()
                    .sorted(Comparator.comparingLong(Versions::numberOf))
                    .toList();
            if (manifests.isEmpty()) {
                deleteAll(
                        table,
                        files.stream()
                                .filter(file -> !file.endsWith(".manifest") || !file.startsWith(Versions.DIRECTORY))
                                .toList());
                // Some stores keep markers of directories, by which the table would still be listed.
                if (table.files("").isEmpty()) {
                    table.delete("");
                }
                return;
            }
            long latest = versions.latestNumber();
            deleteAll(
                    table,
                    manifests.stream()
                            .filter(path -> Versions.numberOf(path) != latest)
                            .toList());
            deleteAll(
                    table,
                    manifests.stream()
                            .filter(path -> Versions.numberOf(path) == latest)
                            .toList());
        }
        throw new IOException("Another program keeps writing the table; stop it, and drop the table again");
    }

    private static void deleteAll(Storage table, List<String> paths) throws IOException {
        // Once more and alone, so that a failure names its cause.
        for (String path : table.deleteFiles(paths)) {
            table.delete(path);
        }
    }
}

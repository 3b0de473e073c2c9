package io.squire.be.dataset;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TNamespaceEntry;
import io.squire.thrift.TTableEntry;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Lists a warehouse's namespaces and tables. It only reads. */
public final class Warehouse {
    static final int MAX_DEPTH = 4;

    private static final int MAX_ENTRIES = 200_000;
    private static final String SUFFIX = ".lance";

    private final Storage root;
    private final Datasets datasets;
    private final SortedMap<List<String>, SortedMap<String, String>> found =
            new TreeMap<>(Comparators.lexicographical(Comparator.<String>naturalOrder()));
    private int entries;

    public Warehouse(Storage root, Datasets datasets) {
        this.root = root;
        this.datasets = datasets;
    }

    public List<TNamespaceEntry> listAll() throws IOException {
        readRoot();
        walk(List.of(), MAX_DEPTH);
        return namespaces(levels -> true);
    }

    /** Empty if there is no such namespace. */
    public List<TNamespaceEntry> list(List<String> levels) throws IOException {
        readRoot();
        if (isSearched(levels)) {
            walk(levels, 0);
        }
        return namespaces(levels::equals);
    }

    private void readRoot() throws IOException {
        if (!root.isDirectory("")) {
            throw BackendException.notFound("The warehouse " + root.uri()
                    + " is not a directory on the backend's host; check the catalog's warehouse");
        }
        if (isDataset("")) {
            throw BackendException.invalid(
                    root.uri() + " is a dataset; give the directory that holds it as the warehouse");
        }
        tables(List.of());
        if (isDataset(NamespaceManifest.DIRECTORY)) {
            for (NamespaceManifest.Row row : NamespaceManifest.read(root, datasets, MAX_ENTRIES)) {
                Map<String, String> tables = tables(row.namespace());
                if (row.table().isPresent() && isDataset(row.location())) {
                    tables.put(row.table().get(), root.child(row.location()).uri());
                }
            }
        }
    }

    private void walk(List<String> levels, int depthLeft) throws IOException {
        String directory = String.join("/", levels);
        List<String> names = root.list(directory);
        entries += names.size();
        if (entries > MAX_ENTRIES) {
            throw BackendException.invalid(
                    "The warehouse %s holds more than %d files and directories outside its datasets; choose one closer to them"
                            .formatted(root.uri(), MAX_ENTRIES));
        }
        for (String name : names) {
            List<String> below =
                    ImmutableList.<String>builder().addAll(levels).add(name).build();
            String path = String.join("/", below);
            try {
                if (name.endsWith(SUFFIX) && !name.startsWith(".")) {
                    if (isDataset(path)
                            && root.read(path + "/.lance-deregistered", MAX_ENTRIES)
                                    .isEmpty()) {
                        tables(levels)
                                .putIfAbsent(
                                        name.substring(0, name.length() - SUFFIX.length()),
                                        root.child(path).uri());
                    }
                } else if (depthLeft > 0 && isPlainDirectory(name, path)) {
                    walk(below, depthLeft - 1);
                }
            } catch (AccessDeniedException e) {
                // One closed directory, such as lost+found, must not hide the others. A closed table explains itself
                // when used.
                if (name.endsWith(SUFFIX)) {
                    tables(levels)
                            .putIfAbsent(
                                    name.substring(0, name.length() - SUFFIX.length()),
                                    root.child(path).uri());
                }
            }
        }
    }

    /** Whether the full listing would look into this directory. */
    private boolean isSearched(List<String> levels) throws IOException {
        for (int depth = 1; depth <= levels.size(); depth++) {
            if (depth > MAX_DEPTH
                    || !isPlainDirectory(levels.get(depth - 1), String.join("/", levels.subList(0, depth)))) {
                return false;
            }
        }
        return true;
    }

    private boolean isPlainDirectory(String name, String path) throws IOException {
        return !name.isEmpty()
                && !name.startsWith(".")
                && !name.endsWith(SUFFIX)
                && !name.contains("/")
                && !name.contains("\0")
                && root.isDirectory(path)
                && !isDataset(path);
    }

    private boolean isDataset(String path) throws IOException {
        return root.isDirectory((path.isEmpty() ? "" : path + "/") + Versions.DIRECTORY);
    }

    private Map<String, String> tables(List<String> levels) {
        return found.computeIfAbsent(levels, absent -> new TreeMap<>());
    }

    private List<TNamespaceEntry> namespaces(Predicate<List<String>> wanted) {
        return found.keySet().stream()
                .filter(wanted)
                .map(levels -> new TNamespaceEntry(
                        levels,
                        tables(levels).entrySet().stream()
                                .map(table -> new TTableEntry(table.getKey(), table.getValue()))
                                .toList()))
                .toList();
    }
}

package io.squire.be.dataset;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.squire.be.error.BackendException;
import io.squire.be.lance.Datasets;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Lookups;
import io.squire.be.storage.Storage;
import io.squire.common.ObjectStore;
import io.squire.common.Statuses;
import io.squire.thrift.TListRequest;
import io.squire.thrift.TListResult;
import io.squire.thrift.TNamespaceEntry;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableEntry;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Lists a warehouse's namespaces and tables. It only reads, and leaves out whatever a link puts outside the warehouse. */
public final class Warehouse {
    static final int MAX_DEPTH = 4;

    private static final int MAX_ENTRIES = 200_000;
    private static final String SUFFIX = ".lance";
    private static final int MAX_NAME_BYTES = 200;
    private static final CharMatcher UNSAFE = CharMatcher.javaIsoControl().or(CharMatcher.anyOf("\\%?#"));
    private static final String DEREGISTERED = "/.lance-deregistered";
    /** The file that makes a directory without tables a database. An object store has no empty directories. */
    private static final String DATABASE_MARKER = ".squire-database";

    private final Storage root;
    private final Datasets datasets;
    private final SortedMap<List<String>, SortedMap<String, String>> found =
            new TreeMap<>(Comparators.lexicographical(Comparator.<String>naturalOrder()));
    private int entries;

    public Warehouse(Storage root, Datasets datasets) {
        this.root = root;
        this.datasets = datasets;
    }

    public TListResult answer(TListRequest request) throws IOException {
        List<TNamespaceEntry> namespaces;
        if (!request.isSetLevels()) {
            namespaces = listAll();
        } else if (request.isSetTable()) {
            namespaces = find(request.getLevels(), request.getTable()).stream()
                    .map(uri ->
                            new TNamespaceEntry(request.getLevels(), List.of(new TTableEntry(request.getTable(), uri))))
                    .toList();
        } else {
            namespaces = list(request.getLevels());
        }
        TListResult result = new TListResult(Statuses.ok()).setToken(token(namespaces));
        return result.getToken().equals(request.getKnown_token()) ? result : result.setNamespaces(namespaces);
    }

    /** The URI that the listing has for one table, found without reading a directory. */
    public Optional<String> find(List<String> levels, String table) throws IOException {
        for (NamespaceManifest.Row row : recorded()) {
            if (row.table().equals(Optional.of(table)) && row.namespace().equals(levels) && isDataset(row.location())) {
                return inside(row.location());
            }
        }
        String name = table + SUFFIX;
        return isPlainName(name) && isSearched(levels) ? table(pathOf(levels, name)) : Optional.empty();
    }

    /**
     * Whether {@link #find} gives this dataset, provided that it exists. On an object store each look costs a request, so a table at its
     * own path is mostly only checked for being deregistered: Lance gives its name to no other while it is there.
     */
    public boolean names(List<String> levels, String table, Storage dataset) throws IOException {
        String path = pathOf(levels, table + SUFFIX);
        boolean plain = ObjectStore.holds(root.uri())
                && isPlainName(table + SUFFIX)
                && root.child(path).uri().equals(dataset.uri());
        if (plain && datasets.foundOfLate().contains(dataset.uri())) {
            return !root.exists(path + DEREGISTERED);
        }
        boolean found = find(levels, table).equals(Optional.of(dataset.uri()));
        if (plain && found) {
            datasets.foundOfLate().add(dataset.uri());
        }
        return found;
    }

    /** The dataset that has the name, or else the place for a new one. Throws if there is a dataset that the name does not reach. */
    public Storage locate(List<String> levels, String table) throws IOException {
        String path = ownPath(levels, table);
        if (names(levels, table, root.child(path))) {
            return root.child(path);
        }
        Optional<String> elsewhere = find(levels, table);
        // A table that another writer has created since the look is no reason to refuse.
        if (elsewhere.isEmpty() && isDataset(path) && find(levels, table).isEmpty()) {
            throw new BackendException(
                    TStatusCode.NO_SUCH_TABLE, "The table is deregistered, or outside what the catalog lists");
        }
        return elsewhere.map(root::sibling).orElseGet(() -> root.child(path));
    }

    /** Where a table of this name is, unless a link or Lance's list of namespaces puts it elsewhere. */
    public static String ownPath(List<String> levels, String table) {
        Stream.concat(levels.stream(), Stream.of(table)).forEach(Warehouse::requireName);
        return pathOf(levels, table + SUFFIX);
    }

    /** Whether the name is no link, and Lance's list of namespaces does not have it. */
    public boolean isAtOwnPath(List<String> levels, String table) throws IOException {
        String path = ownPath(levels, table);
        return root.child(path).uri().equals(CharMatcher.is('/').trimTrailingFrom(root.uri()) + "/" + path)
                && !root.exists(path + DEREGISTERED)
                && recorded().stream()
                        .noneMatch(row ->
                                row.namespace().equals(levels) && row.table().equals(Optional.of(table)));
    }

    /** The root is one even before it holds anything. */
    public boolean hasDatabase(List<String> levels) throws IOException {
        return levels.isEmpty() || (isSearched(levels) && !list(levels).isEmpty());
    }

    public void createDatabase(List<String> levels) throws IOException {
        levels.forEach(Warehouse::requireName);
        for (int depth = 1; depth <= levels.size(); depth++) {
            String path = String.join("/", levels.subList(0, depth));
            if (depth > MAX_DEPTH
                    || path.endsWith(SUFFIX)
                    || isDataset(path)
                    || inside(path).isEmpty()) {
                throw BackendException.invalid(
                        "A database is a directory in the warehouse, at most %d levels deep, outside any table and not named *%s; choose another name"
                                .formatted(MAX_DEPTH, SUFFIX));
            }
        }
        if (hasDatabase(levels) || !root.create(pathOf(levels, DATABASE_MARKER), new byte[0])) {
            throw new BackendException(TStatusCode.ALREADY_EXISTS, "The database already exists");
        }
    }

    /** Makes a database outlast its last table. The root needs that only where there are no empty directories. */
    public void keepDatabase(List<String> levels) throws IOException {
        if ((!levels.isEmpty() || ObjectStore.holds(root.uri())) && !root.exists(pathOf(levels, DATABASE_MARKER))) {
            root.replace(pathOf(levels, DATABASE_MARKER), new byte[0]);
        }
    }

    /** Deletes nothing but its marker, so a table that is created meanwhile is not lost. */
    public void dropDatabase(List<String> levels) throws IOException {
        if (!hasDatabase(levels)) {
            throw new BackendException(TStatusCode.NO_SUCH_DATABASE, "The database does not exist; see SHOW DATABASES");
        }
        walk(levels, MAX_DEPTH - levels.size());
        if (levels.isEmpty()
                || !tables(levels).isEmpty()
                || found.keySet().stream()
                        .anyMatch(other -> other.size() > levels.size()
                                && other.subList(0, levels.size()).equals(levels))
                || !root.exists(pathOf(levels, DATABASE_MARKER))) {
            throw BackendException.invalid(
                    "Only an empty database can be dropped, and neither the root nor one in Lance's list of namespaces; drop its tables and the databases within it first");
        }
        root.delete(pathOf(levels, DATABASE_MARKER));
        root.flushNames(String.join("/", levels));
    }

    /** Lance takes a path for a URL, in which some signs have a meaning. */
    private static void requireName(String name) {
        if (!isPlainName(name) || Utf8.encodedLength(name) > MAX_NAME_BYTES || UNSAFE.matchesAnyOf(name)) {
            throw BackendException.invalid(
                    "The name of a table or database that is written has at most %d bytes, does not start with a dot, and has no control character and none of / \\ %% ? #; choose another"
                            .formatted(MAX_NAME_BYTES));
        }
    }

    private List<TNamespaceEntry> listAll() throws IOException {
        readRoot();
        walk(List.of(), MAX_DEPTH);
        return namespaces(levels -> true);
    }

    /** Empty if there is no such namespace. */
    private List<TNamespaceEntry> list(List<String> levels) throws IOException {
        readRoot();
        if (isSearched(levels)) {
            walk(levels, 0);
        }
        return namespaces(levels::equals);
    }

    private void readRoot() throws IOException {
        if (!root.isDirectory("")) {
            throw BackendException.notFound("The warehouse " + root.uri()
                    + (ObjectStore.holds(root.uri()) ? " holds no object" : " is not a directory on the backend's host")
                    + "; check the catalog's warehouse");
        }
        if (isDataset("")) {
            throw BackendException.invalid(
                    root.uri() + " is a dataset; give the directory that holds it as the warehouse");
        }
        tables(List.of());
        for (NamespaceManifest.Row row : recorded()) {
            Map<String, String> tables = tables(row.namespace());
            if (row.table().isPresent() && isDataset(row.location())) {
                inside(row.location()).ifPresent(uri -> tables.put(row.table().get(), uri));
            }
        }
    }

    private List<NamespaceManifest.Row> recorded() throws IOException {
        return root.exists(NamespaceManifest.DIRECTORY + "/")
                        && isDataset(NamespaceManifest.DIRECTORY)
                        && inside(NamespaceManifest.DIRECTORY).isPresent()
                ? NamespaceManifest.rows(datasets, root, MAX_ENTRIES)
                : List.of();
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
        if (names.contains(DATABASE_MARKER)) {
            tables(levels);
        }
        Predicate<String> isTableName = name -> name.endsWith(SUFFIX) && isPlainName(name);
        List<String> candidates = names.stream().filter(isTableName).toList();
        List<Optional<String>> uris = Lookups.all(root, candidates, name -> table(pathOf(levels, name)));
        for (int i = 0; i < candidates.size(); i++) {
            String name = candidates.get(i);
            uris.get(i)
                    .ifPresent(uri ->
                            tables(levels).putIfAbsent(name.substring(0, name.length() - SUFFIX.length()), uri));
        }
        for (String name : names) {
            if (depthLeft > 0 && !isTableName.test(name)) {
                descend(
                        ImmutableList.<String>builder().addAll(levels).add(name).build(),
                        pathOf(levels, name),
                        depthLeft - 1);
            }
        }
    }

    private void descend(List<String> levels, String path, int depthLeft) throws IOException {
        try {
            if (isPlainDirectory(levels.get(levels.size() - 1), path)) {
                walk(levels, depthLeft);
            }
        } catch (AccessDeniedException e) {
            // One closed directory, such as lost+found, must not hide the others.
        }
    }

    private Optional<String> table(String path) throws IOException {
        try {
            return isDataset(path) && !root.exists(path + DEREGISTERED) ? inside(path) : Optional.empty();
        } catch (AccessDeniedException e) {
            // A closed table explains itself when used.
            return inside(path);
        }
    }

    /** A path's URI, with links resolved; empty if they lead out of the warehouse. */
    private Optional<String> inside(String path) {
        return Optional.of(root.child(path))
                .filter(child -> child.isInside(root))
                .map(Storage::uri);
    }

    private static String pathOf(List<String> levels, String name) {
        return levels.isEmpty() ? name : String.join("/", levels) + "/" + name;
    }

    private static boolean isPlainName(String name) {
        return !name.isEmpty() && !name.startsWith(".") && !name.contains("/") && !name.contains("\0");
    }

    private static String token(List<TNamespaceEntry> namespaces) {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        Consumer<String> put = text -> hasher.putInt(text.length()).putUnencodedChars(text);
        for (TNamespaceEntry namespace : namespaces) {
            hasher.putInt(namespace.getLevelsSize()).putInt(namespace.getTablesSize());
            namespace.getLevels().forEach(put);
            for (TTableEntry table : namespace.getTables()) {
                put.accept(table.getName());
                put.accept(table.getUri());
            }
        }
        return hasher.hash().toString();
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
        return isPlainName(name)
                && !name.endsWith(SUFFIX)
                && root.isDirectory(path)
                && !isDataset(path)
                && inside(path).isPresent();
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

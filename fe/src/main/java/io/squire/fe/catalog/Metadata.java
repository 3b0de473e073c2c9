package io.squire.fe.catalog;

import com.google.common.collect.Lists;
import io.squire.common.Spelling;
import io.squire.common.Statuses;
import io.squire.common.config.Config;
import io.squire.fe.backend.BackendCall;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.backend.BackendRpc;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.backend.WaitingThread;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.error.UnknownTableException;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.TableName;
import io.squire.fe.state.Target;
import io.squire.fe.time.Budget;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TListRequest;
import io.squire.thrift.TListResult;
import io.squire.thrift.TLocation;
import io.squire.thrift.TNamespaceEntry;
import io.squire.thrift.TRefreshRequest;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableEntry;
import io.squire.thrift.TVersionSelector;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads listings and schemas through the backends. Failures throw {@link SqlException}. Thread-safe. */
public final class Metadata {
    private final ClusterState state;
    private final BackendLink link;
    private final BackendRpc rpc;
    private final Config config;
    private final Clock clock;
    private final SchemaCache schemas = new SchemaCache();
    private final ListingCache listings;
    private final RestNamespaces rest;
    private final VendedKeys vended;

    public Metadata(ClusterState state, BackendLink link, Config config, Clock clock) {
        this.state = state;
        this.link = link;
        this.rpc = new BackendRpc(link);
        this.config = config;
        this.clock = clock;
        this.vended = new VendedKeys(clock);
        this.rest = new RestNamespaces(new RestClient(() -> config.get(FeConfig.METADATA_TIMEOUT)), vended);
        this.listings = new ListingCache(
                clock,
                () -> config.get(FeConfig.LISTING_CHECK_INTERVAL),
                state::listingChanges,
                this::listInBackground);
    }

    /** Sorted, and at most one check interval old. */
    public List<String> databases(String catalogName, Budget budget) {
        Catalog catalog = state.catalogs().get(catalogName);
        List<List<String>> namespaces = catalog.isRest()
                ? rest.namespaces(catalog, budget)
                : Lists.transform(namespaces(catalog, budget.await(listings.get(catalog))), TNamespaceEntry::getLevels);
        Stream<String> found = namespaces.stream().flatMap(levels -> DatabaseNames.name(catalog, levels).stream());
        return Stream.concat(Stream.of(catalog.rootDatabase()), found)
                .distinct()
                .sorted()
                .toList();
    }

    /** Sorted, and at most one check interval old. Throws 1049 if storage has no such database. */
    public List<String> tables(String catalogName, String database, Budget budget) {
        Catalog catalog = state.catalogs().get(catalogName);
        Optional<List<String>> levels = DatabaseNames.levels(catalog, database);
        if (catalog.isRest()) {
            return levels.flatMap(known -> rest.tables(catalog, known, budget))
                    .orElseThrow(() -> unknownDatabase(catalog, database));
        }
        // One database may be readable even if the whole warehouse is not.
        List<TNamespaceEntry> listed =
                Objects.requireNonNullElse(budget.await(listings.get(catalog)).getNamespaces(), List.of());
        return listed.stream()
                .filter(namespace -> levels.equals(Optional.of(namespace.getLevels())))
                .findFirst()
                .map(TNamespaceEntry::getTables)
                .orElseGet(() -> entries(catalog, database, budget))
                .stream()
                .map(TTableEntry::getName)
                .sorted()
                .toList();
    }

    /** All tables of a filesystem catalog, at most one check interval old. Empty if it cannot be listed; the future never fails. */
    public CompletableFuture<Optional<List<Target>>> targets(Catalog catalog) {
        List<String> location = catalog.location();
        return listings.get(catalog)
                .thenApply(listed -> Optional.ofNullable(listed.getNamespaces())
                        .map(namespaces -> namespaces.stream()
                                .flatMap(namespace -> DatabaseNames.name(catalog, namespace.getLevels()).stream()
                                        .flatMap(database -> namespace.getTables().stream()
                                                .map(table -> new Target(
                                                        new TableName(catalog.name(), database, table.getName()),
                                                        location,
                                                        table.getUri()))))
                                .toList()));
    }

    /** From storage, whatever {@link #tables} says. */
    public boolean exists(TableName name, Budget budget) {
        return find(state.catalogs().get(name.catalog()), name, budget).isPresent();
    }

    /** The URI of a table's dataset, from storage. */
    public Optional<String> find(TableName name, Budget budget) {
        return find(state.catalogs().get(name.catalog()), name, budget);
    }

    /** The latest version with its indexes, from storage. Throws 1049 or 1051 if there is no such database or table. */
    public TableSnapshot withIndexes(TableName name, Budget budget) {
        return describe(name, request -> request.setWith_indexes(true), budget);
    }

    /** As {@link #withIndexes}, for the statements that Doris refuses on a REST catalog. */
    public TableSnapshot forIndexListing(TableName name, Budget budget) {
        if (state.catalogs().get(name.catalog()).isRest()) {
            throw SqlException.generic(
                    "The indexes of a REST catalog belong to its service; ask that, or use SHOW CREATE TABLE");
        }
        return withIndexes(name, budget);
    }

    /** The latest schema, from storage; it then serves {@link #cached}. */
    public TableSnapshot latest(TableName name, Budget budget) {
        try {
            return schemas.load(() -> describe(name, request -> request, budget));
        } catch (SqlException e) {
            schemas.find(name).ifPresent(unusable -> forget(name));
            throw e;
        }
    }

    /** The schema of a chosen version, from storage. */
    public TableSnapshot at(TableName name, TVersionSelector version, Budget budget) {
        return describe(name, request -> request.setVersion(version), budget);
    }

    /** A schema that may be stale, and so is only fit for a request that the backend checks against storage. */
    public Optional<TableSnapshot> cached(TableName name) {
        // Only a REST catalog's service can tell whether a name still means the dataset.
        return schemas.find(name)
                .filter(snapshot -> !snapshot.catalog().isRest())
                .filter(snapshot -> state.catalogs().find(name.catalog()).equals(Optional.of(snapshot.catalog())));
    }

    /** Throws unless some backend answers. After a failed read, it tells an outage from a fault of one table. */
    public void requireBackend(Budget budget) {
        try {
            Boolean unused = read("", budget, backend -> {
                backend.ping();
                return true;
            });
        } catch (SqlException e) {
            budget.check();
            throw new SqlException(
                    ErrorCode.GENERIC,
                    "No backend answers, so no table can be read; an administrator can see why in SHOW BACKENDS",
                    e);
        }
    }

    public long cachedSchemas() {
        return schemas.size();
    }

    public void forget(TableName name) {
        schemas.invalidate(snapshot -> snapshot.name().equals(name));
    }

    public void forget(String catalog) {
        listings.invalidate(catalog);
        schemas.invalidate(snapshot -> snapshot.name().catalog().equals(catalog));
    }

    /** REFRESH TABLE. With {@code keepIndexes}, the backends keep their index data, and any quarantine after a crash. */
    public void dropCachesOfTable(TableName name, boolean keepIndexes, Budget budget) {
        dropCachesNow(locate(state.catalogs().get(name.catalog()), name, budget).getUri(), keepIndexes, budget);
        forget(name);
        listings.invalidate(name.catalog());
    }

    /** REFRESH CATALOG and REFRESH DATABASE. */
    public void dropCachesOfCatalog(String catalog, boolean keepIndexes, Budget budget) {
        Catalog found = state.catalogs().get(catalog);
        if (!found.isRest()) {
            dropCachesNow(found.warehouse(), keepIndexes, budget);
        }
        forget(catalog);
    }

    /** Drops what the nodes hold of a dataset's earlier versions, but no index data. The result is what went wrong, if anything. */
    public CompletableFuture<Optional<String>> afterCommit(TRefreshRequest dataset, long deadlineMs) {
        return dropCaches(dataset.setKeep_indexes(true), deadlineMs);
    }

    private CompletableFuture<Optional<String>> dropCaches(TRefreshRequest request, long deadlineMs) {
        schemas.invalidate(snapshot -> snapshot.uri().equals(request.getUri()));
        CompletableFuture<Optional<String>> all = CompletableFuture.completedFuture(Optional.empty());
        for (BackendStatus backend : link.alive()) {
            all = all.thenCombine(
                    link.send(
                            backend.address(), Math.min(deadlineMs, innerDeadline()), be -> be.lance_refresh(request)),
                    (earlier, delivery) ->
                            earlier.or(() -> problemOf(delivery).filter(problem -> stillAlive(backend))));
        }
        return all;
    }

    public void probe(Catalog catalog, Budget budget) {
        if (catalog.isRest()) {
            rest.tables(catalog, catalog.parent(), budget);
        } else {
            list(catalog, catalog.parent(), null, budget);
        }
    }

    private void dropCachesNow(String uri, boolean keepIndexes, Budget budget) {
        budget.await(dropCaches(new TRefreshRequest(uri).setKeep_indexes(keepIndexes), budget.deadlineMs()))
                .ifPresent(problem -> {
                    throw SqlException.fault("The refresh is incomplete: " + problem);
                });
    }

    /** One that has died since is like one that was dead before: it answers nothing from its caches. */
    private boolean stillAlive(BackendStatus backend) {
        return link.alive().stream()
                .anyMatch(now -> now.address().equals(backend.address()) && now.epoch() == backend.epoch());
    }

    private static Optional<String> problemOf(Delivery<TStatus> delivery) {
        if (delivery instanceof Delivery.Answered<TStatus> answer) {
            return Optional.of(answer.value())
                    .filter(status -> !Statuses.isOk(status))
                    .map(Statuses::message);
        }
        // A backend without the call keeps nothing that it could drop.
        return delivery instanceof Delivery.Unsupported
                ? Optional.empty()
                : Optional.of(((Delivery.Failed<TStatus>) delivery).reason());
    }

    /** From storage, with whatever the options ask for. */
    public TableSnapshot describe(TableName name, UnaryOperator<TDescribeRequest> options, Budget budget) {
        return describe(name, options, budget, true);
    }

    private TableSnapshot describe(
            TableName name, UnaryOperator<TDescribeRequest> options, Budget budget, boolean first) {
        Catalog catalog = state.catalogs().get(name.catalog());
        TLocation location = locate(catalog, name, budget);
        TDescribeRequest request = options.apply(new TDescribeRequest(location));
        TDescribeResult result = read(location.getUri(), budget, backend -> backend.lance_describe(request));
        // The service may have withdrawn credentials before their time.
        if (first && result.getStatus().getStatus_code() == TStatusCode.IO_ERROR && vended.forget(location.getUri())) {
            return describe(name, options, budget, false);
        }
        if (!Statuses.isOk(result.getStatus())) {
            throw SqlException.of("Cannot read table " + name, result.getStatus());
        }
        return new TableSnapshot(name, catalog, location, result);
    }

    private TLocation locate(Catalog catalog, TableName name, Budget budget) {
        if (!catalog.isRest()) {
            return catalog.locate(uri(catalog, name, budget));
        }
        return DatabaseNames.levels(catalog, name.database())
                .flatMap(levels -> rest.locate(catalog, levels, name.table(), budget))
                .orElseThrow(() -> unknownTable(name, tables(catalog.name(), name.database(), budget)));
    }

    /** From storage. Only an unknown name costs a listing of its database, for the suggestion. */
    private String uri(Catalog catalog, TableName name, Budget budget) {
        Optional<String> found = find(catalog, name, budget);
        if (found.isPresent()) {
            return found.get();
        }
        List<TTableEntry> tables = entries(catalog, name.database(), budget);
        return uri(tables, name).orElseThrow(() -> unknownTable(name, Lists.transform(tables, TTableEntry::getName)));
    }

    private static SqlException unknownTable(TableName name, List<String> known) {
        return new UnknownTableException(
                "Unknown table '" + name + "' (see SHOW TABLES)", Spelling.suggestion(name.table(), known));
    }

    private Optional<String> find(Catalog catalog, TableName name, Budget budget) {
        return DatabaseNames.levels(catalog, name.database())
                .flatMap(levels ->
                        list(catalog, levels, name.table(), budget).stream().findFirst())
                .flatMap(namespace -> uri(namespace.getTables(), name));
    }

    private static Optional<String> uri(List<TTableEntry> tables, TableName name) {
        return tables.stream()
                .filter(table -> table.getName().equals(name.table()))
                .map(TTableEntry::getUri)
                .findFirst();
    }

    private List<TTableEntry> entries(Catalog catalog, String database, Budget budget) {
        return DatabaseNames.levels(catalog, database)
                .flatMap(levels -> list(catalog, levels, null, budget).stream().findFirst())
                .map(TNamespaceEntry::getTables)
                .or(() -> database.equals(catalog.rootDatabase()) ? Optional.of(List.of()) : Optional.empty())
                .orElseThrow(() -> unknownDatabase(catalog, database));
    }

    private static SqlException unknownDatabase(Catalog catalog, String database) {
        return new SqlException(
                ErrorCode.UNKNOWN_DATABASE,
                "Unknown database '" + database + "' in catalog " + catalog.name() + " (see SHOW DATABASES)");
    }

    private List<TNamespaceEntry> list(Catalog catalog, List<String> levels, @Nullable String table, Budget budget) {
        TListRequest request = new TListRequest(catalog.locate(catalog.warehouse()))
                .setLevels(levels)
                .setTable(table);
        return namespaces(catalog, read(catalog.warehouse(), budget, backend -> backend.lance_list(request)));
    }

    /** Under no statement's budget, since several may wait for it. */
    private CompletableFuture<TListResult> listInBackground(TListRequest request) {
        return link.readFromAny(
                        request.getWarehouse().getUri().hashCode(),
                        innerDeadline(),
                        WaitingThread.none(),
                        backend -> backend.lance_list(request))
                .thenApply(delivery -> delivery instanceof Delivery.Failed<TListResult> failed
                        ? new TListResult(Statuses.error(TStatusCode.IO_ERROR, failed.reason()))
                        : ((Delivery.Answered<TListResult>) delivery).value());
    }

    private static List<TNamespaceEntry> namespaces(Catalog catalog, TListResult result) {
        if (!Statuses.isOk(result.getStatus())) {
            throw SqlException.of("Cannot list catalog " + catalog.name(), result.getStatus());
        }
        return result.getNamespaces();
    }

    private <T> T read(String uri, Budget budget, BackendCall<T> call) {
        return rpc.any(uri, budget, innerDeadline(), call).value();
    }

    private long innerDeadline() {
        return clock.millis() + config.get(FeConfig.METADATA_TIMEOUT).toMillis();
    }
}

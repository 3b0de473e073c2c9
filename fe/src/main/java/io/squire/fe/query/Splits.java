package io.squire.fe.query;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.squire.common.Statuses;
import io.squire.common.index.FieldPath;
import io.squire.fe.backend.BackendRpc;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.SqlException;
import io.squire.fe.time.Budget;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TShare;
import io.squire.thrift.TVectorSearch;
import io.squire.thrift.TWarmUpRequest;
import io.squire.thrift.TWarmUpResult;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;

/** Searches of a vector index that is resident only when it is split over several backends. Thread-safe. */
final class Splits {
    private static final int MAX_HITS = 1024;
    private static final int MAX_TABLES = 10_000;
    private static final TColumnRef DISTANCE = new TColumnRef(List.of("_distance"));

    private final BackendRpc rpc;
    private final Supplier<BufferAllocator> allocator;
    private final Consumer<String> closeEverywhere;

    /** As a backend last said. */
    private final Cache<Searched, Integer> shares =
            CacheBuilder.newBuilder().maximumSize(MAX_TABLES).build();

    private record Searched(String uri, List<String> column) {
        Searched(TScanRequest request) {
            this(request.getDataset().getUri(), request.getSearch().getColumn().getPath());
        }
    }

    /** @param closeEverywhere takes a scan's id */
    Splits(BackendRpc rpc, Supplier<BufferAllocator> allocator, Consumer<String> closeEverywhere) {
        this.allocator = allocator;
        this.rpc = rpc;
        this.closeEverywhere = closeEverywhere;
    }

    void learn(TScanRequest request, TScanPage page) {
        if (page.isSetShares() && canSplit(request)) {
            learn(new Searched(request), page.getShares());
        }
    }

    /** The whole result. Empty if the search is not to be split, or its shares do not add up: one backend then answers alone. */
    Optional<TScanPage> search(TScanRequest request, Budget budget) {
        Integer count = canSplit(request) ? shares.getIfPresent(new Searched(request)) : null;
        List<String> backends =
                count == null ? List.of() : rpc.sharers(request.getDataset().getUri());
        if (count == null || backends.size() < count) {
            return Optional.empty();
        }
        TScanRequest part = request.deepCopy().setScan_id(request.getScan_id() + "-share");
        part.unsetLimit();
        part.unsetOffset();
        part.addToColumns(DISTANCE);
        List<TScanPage> pages = List.of();
        try {
            pages = rpc
                    .<TScanPage>each(backends.subList(0, count), budget, number -> {
                        TScanRequest share = part.deepCopy().setShare(new TShare(number, count));
                        return service -> service.lance_scan_open(share);
                    })
                    .stream()
                    .flatMap(Optional::stream)
                    .filter(TScanPage::isLast)
                    .toList();
        } finally {
            if (pages.size() < count) {
                closeEverywhere.accept(part.getScan_id());
            }
        }
        if (pages.size() < count
                || pages.stream().anyMatch(page -> !Statuses.isOk(page.getStatus()) || !page.isSetArrow())
                || pages.stream().map(TScanPage::getStamp).distinct().count() > 1) {
            return Optional.empty();
        }
        learn(request, pages.get(0));
        return Optional.of(ShareMerge.of(request, pages, allocator.get()));
    }

    /** Returns why the index is not resident, if it is not. */
    Optional<String> warmUp(TableSnapshot table, TIndexEntry index, Budget budget) {
        TWarmUpRequest request = new TWarmUpRequest(budget.deadlineMs(), table.location(), index.getName());
        TWarmUpResult whole = rpc.search(table.uri(), budget, service -> service.lance_warm_up(request))
                .value();
        List<String> backends = rpc.sharers(table.uri());
        int count = whole.getShares();
        if (count < 2 || count > backends.size()) {
            return obstacle(whole)
                    .map(reason ->
                            count < 2 ? reason : "it needs " + count + " backends, or a higher resident_memory_limit");
        }
        FieldPath.byId(table.fields(), index.getField_ids().get(0))
                .ifPresent(column -> learn(new Searched(table.uri(), column.names()), count));
        return rpc
                .<TWarmUpResult>each(
                        backends.subList(0, count),
                        budget,
                        number -> service ->
                                service.lance_warm_up(request.deepCopy().setShare(new TShare(number, count))))
                .stream()
                .flatMap(
                        result -> result
                                .map(Splits::obstacle)
                                .orElse(Optional.of("a backend did not answer; see SHOW BACKENDS"))
                                .stream())
                .findFirst();
    }

    private static Optional<String> obstacle(TWarmUpResult result) {
        if (!Statuses.isOk(result.getStatus())) {
            throw SqlException.of("Cannot warm up the index", result.getStatus());
        }
        return Optional.ofNullable(result.getObstacle());
    }

    private void learn(Searched searched, int count) {
        if (count > 1) {
            shares.put(searched, count);
        } else {
            shares.invalidate(searched);
        }
    }

    /** The best of each share's hits are the best of all, unless something is done to the hits afterwards. */
    private static boolean canSplit(TScanRequest request) {
        TVectorSearch search = request.getSearch();
        return search != null
                && !search.isBatch()
                && !request.isSetText_search()
                && !request.isSetVersion()
                && !request.isExplain()
                && !request.isCount_only()
                && !request.isSetFilter()
                && search.isPrefilter()
                && search.isUse_index()
                && !search.isSetDistance_lower_bound()
                && search.getOffset() + search.getTop_k() <= MAX_HITS
                && (!request.isSetOrder_by()
                        || request.getOrder_by().stream()
                                .allMatch(key -> key.getColumn().equals(DISTANCE)
                                        && key.isAscending() == ShareMerge.ascends(search)));
    }
}

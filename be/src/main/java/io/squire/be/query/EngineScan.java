package io.squire.be.query;

import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import io.squire.be.dataset.Datasets;
import io.squire.be.dataset.Snapshot;
import io.squire.be.engine.Engine;
import io.squire.be.engine.EngineQuery;
import io.squire.be.search.Allowance;
import io.squire.be.search.Search;
import io.squire.be.storage.Storage;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TVersionSelector;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Opens the scans of a query for the engine, and starts it on them. */
final class EngineScan {
    private final Datasets datasets;
    private final Engine engine;
    private final TEngineRequest request;
    private final List<Storage> storages;
    private final long memoryBytes;
    private final Map<Version, Snapshot> snapshots = new LinkedHashMap<>();
    private @Nullable Pager pager;

    private record Version(String uri, @Nullable TVersionSelector selector, String fingerprint) {}

    /** @param storages the dataset of each scan */
    EngineScan(Datasets datasets, Engine engine, TEngineRequest request, List<Storage> storages, long memoryBytes) {
        this.datasets = datasets;
        this.engine = engine;
        this.request = request;
        this.storages = storages;
        this.memoryBytes = memoryBytes;
    }

    /**
     * Compares every table with storage before it reads any.
     *
     * @param hold keeps a snapshot open for as long as the query
     */
    TScanPage first(Closer resources, UnaryOperator<Snapshot> hold, Runnable check) throws IOException {
        List<Snapshot> byScan = new ArrayList<>();
        for (int i = 0; i < storages.size(); i++) {
            TScanRequest scan = request.getScans().get(i);
            Version version = new Version(storages.get(i).uri(), scan.getVersion(), scan.getSchema_fingerprint());
            if (!snapshots.containsKey(version)) {
                snapshots.put(version, hold.apply(PlannedSnapshots.open(datasets, storages.get(i), scan)));
            }
            byScan.add(requireNonNull(snapshots.get(version)));
        }
        OpenScan.Fetch fetch = () -> start(byScan, resources, check);
        for (Snapshot snapshot : snapshots.values()) {
            OpenScan.Fetch inner = fetch;
            fetch = () -> PlannedSnapshots.confirmed(snapshot, inner);
        }
        return fetch.page();
    }

    /** Null after a plan, which has one page. */
    @Nullable
    Pager pager() {
        return pager;
    }

    private TScanPage start(List<Snapshot> byScan, Closer resources, Runnable check) throws IOException {
        List<Engine.Input> inputs = new ArrayList<>();
        Set<String> warnings = new LinkedHashSet<>();
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < byScan.size(); i++) {
            check.run();
            TScanRequest scan = request.getScans().get(i);
            QueryPlan plan = new QueryPlan(byScan.get(i), scan, new Allowance(memoryBytes, check));
            if (request.isSetExplain()) {
                lines.add(Messages.clean("Lance: " + request.getExplain().get(i)));
                Explainer.lines(byScan.get(i), scan, plan).forEach(line -> lines.add("  " + line));
            }
            inputs.add(plan.rows(resources)
                    .asInput(plan.search()
                            .map(Search::mostHits)
                            .orElse(byScan.get(i).rows())));
            warnings.addAll(plan.warnings());
        }
        EngineQuery query = resources.register(engine.prepare(inputs, request.getTables(), check));
        if (request.isSetExplain()) {
            request.getTables().forEach(table -> lines.add("Frontend: a listing of " + table.getRow_count() + " rows"));
            lines.add("Engine: DuckDB");
            query.explain(request.getSql()).forEach(line -> lines.add("  " + line));
            return Pager.empty().setPlan(lines).setWarnings(List.copyOf(warnings));
        }
        query.start(request.getSql());
        List<Columns.Output> outputs = IntStream.range(0, request.getColumnsSize())
                .mapToObj(i -> new Columns.Output(
                        i, new FieldPath(List.of(request.getColumns().get(i)))))
                .toList();
        pager = new Pager(query, outputs, ZoneId.of(request.getTime_zone()), 0, Long.MAX_VALUE);
        return pager.next(check).setWarnings(List.copyOf(warnings));
    }
}

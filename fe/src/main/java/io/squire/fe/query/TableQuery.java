package io.squire.fe.query;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.squire.fe.FeCore;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Query;
import io.squire.thrift.TColumnData;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TStatusCode;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One query on a table or a search of it: plans, opens the scan and streams its pages. */
final class TableQuery {
    private static final int MAX_PLANS = 5;
    static final ImmutableSet<TStatusCode> MAYBE_STALE =
            ImmutableSet.of(TStatusCode.STALE_SNAPSHOT, TStatusCode.NOT_FOUND, TStatusCode.INVALID_ARGUMENT);

    private final FeCore core;
    private final Clock clock;
    private final QueryContext context;
    private final Query query;
    private final ScanSource source;
    private final boolean explain;

    TableQuery(FeCore core, Clock clock, QueryContext context, Query query, ScanSource source, boolean explain) {
        this.core = core;
        this.clock = clock;
        this.context = context;
        this.query = query;
        this.source = source;
        this.explain = explain;
    }

    void run() {
        Optional<TableSnapshot> cached = source.cached(core.metadata());
        if (cached.isPresent() && runOnCached(cached.get())) {
            return;
        }
        for (int i = 0; i < MAX_PLANS; i++) {
            TableSnapshot fresh = source.fresh(core.metadata());
            if (scan(plan(fresh), fresh, Set.of(TStatusCode.STALE_SNAPSHOT))) {
                return;
            }
        }
        throw SqlException.generic("The schema of " + source.table() + " changed " + MAX_PLANS
                + " times while the query was starting; run it again");
    }

    private boolean runOnCached(TableSnapshot table) {
        ScanPlan plan;
        try {
            plan = plan(table);
        } catch (BeyondLanceException e) {
            // The engine's planner checks the schema itself.
            throw e;
        } catch (SqlException e) {
            // Only today's schema can tell whether the query is wrong.
            return false;
        }
        return scan(plan, table, MAYBE_STALE);
    }

    private ScanPlan plan(TableSnapshot table) {
        ScanPlan plan = ScanPlan.of(query, source.scope(table), context.environment());
        source.complete(plan.request(), table).setExplain(explain);
        return plan;
    }

    /** False if the opening failed with one of {@code planAgainOn}; the client has then been sent nothing. */
    private boolean scan(ScanPlan plan, TableSnapshot table, Set<TStatusCode> planAgainOn) {
        try (Scan scan = new Scan(core, clock, context.budget())) {
            TScanPage first = scan.open(plan.request(), table);
            if (planAgainOn.contains(first.getStatus().getStatus_code())) {
                return false;
            }
            check(first);
            if (explain) {
                Listing.ofText(List.of("Explain String"), Lists.transform(first.getPlan(), List::of))
                        .send(context.rows());
                return true;
            }
            context.rows().columns(plan.columns());
            if (!plan.request().isCount_only() || query.selection().keepsFirstRow()) {
                send(plan, first);
            }
            scan.drain(context.rows(), page -> {
                check(page);
                send(plan, page);
            });
            return true;
        }
    }

    private void check(TScanPage page) {
        Scan.check(page, context, "Cannot read table " + source.table() + ": ");
    }

    private void send(ScanPlan plan, TScanPage page) {
        if (page.getRow_count() == 0) {
            return;
        }
        List<TColumnData> columns = page.getColumns();
        List<BitSet> nulls = columns.stream()
                .map(column -> BitSet.valueOf(column.getNulls()))
                .toList();
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        for (int row = 0; row < page.getRow_count(); row++) {
            values.clear();
            for (ScanPlan.Output output : plan.outputs()) {
                if (output instanceof ScanPlan.Scanned scanned) {
                    values.add(
                            nulls.get(scanned.index()).get(row)
                                    ? null
                                    : columns.get(scanned.index()).getValues().get(row));
                } else {
                    values.add(((ScanPlan.Constant) output).value().toWire());
                }
            }
            context.rows().row(values);
        }
    }
}

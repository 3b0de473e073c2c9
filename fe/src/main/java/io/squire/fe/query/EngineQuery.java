package io.squire.fe.query;

import com.google.common.collect.Lists;
import io.squire.fe.FeCore;
import io.squire.fe.engine.Compilation;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Query;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TStatusCode;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One query for a backend's engine: plans it, plans again if a table has changed, and streams its pages. */
final class EngineQuery {
    private static final int MAX_FRESH_PLANS = 5;

    private final FeCore core;
    private final Clock clock;
    private final QueryContext context;
    private final StatementTables tables;

    EngineQuery(FeCore core, Clock clock, QueryContext context, StatementTables tables) {
        this.core = core;
        this.clock = clock;
        this.context = context;
        this.tables = tables;
    }

    void run(Query query, boolean explain) {
        for (int attempt = 0; attempt <= MAX_FRESH_PLANS; attempt++) {
            EngineInputs inputs = new EngineInputs(tables, core.metadata(), context.environment(), attempt == 0);
            Optional<TEngineRequest> request = plan(query, inputs);
            if (request.isPresent()
                    && stream(explain ? request.get() : request.get().setExplain(null), inputs.usedCache())) {
                inputs.warnings().forEach(context::warn);
                return;
            }
        }
        throw SqlException.generic("The schemas of the query's tables changed " + MAX_FRESH_PLANS
                + " times while it was starting; run it again");
    }

    private Optional<TEngineRequest> plan(Query query, EngineInputs inputs) {
        try {
            return Optional.of(Compilation.compile(query, inputs, context.environment(), context.budget()));
        } catch (SqlException e) {
            // Only today's schemas can tell whether the query is wrong.
            if (inputs.usedCache() && e.code() == ErrorCode.GENERIC) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** False if the plan may be out of date; the client has then been sent nothing. */
    private boolean stream(TEngineRequest request, boolean cached) {
        try (Scan scan = new Scan(core, clock, context.budget())) {
            TScanPage first = scan.open(request);
            TStatusCode code = first.getStatus().getStatus_code();
            if (code == TStatusCode.STALE_SNAPSHOT || (cached && TableQuery.MAYBE_STALE.contains(code))) {
                return false;
            }
            check(first);
            if (request.isSetExplain()) {
                Listing.ofText(List.of("Explain String"), Lists.transform(first.getPlan(), List::of))
                        .send(context.rows());
                return true;
            }
            context.rows()
                    .columns(request.getColumns().stream()
                            .map(field -> ResultColumns.of(field.getName(), field))
                            .toList());
            send(first);
            scan.drain(context.rows(), page -> {
                check(page);
                send(page);
            });
            return true;
        }
    }

    private void check(TScanPage page) {
        Scan.check(page, context, "The query failed: ");
    }

    private void send(TScanPage page) {
        List<BitSet> nulls = page.getColumns().stream()
                .map(column -> BitSet.valueOf(column.getNulls()))
                .toList();
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        for (int row = 0; row < page.getRow_count(); row++) {
            values.clear();
            for (int i = 0; i < nulls.size(); i++) {
                values.add(
                        nulls.get(i).get(row)
                                ? null
                                : page.getColumns().get(i).getValues().get(row));
            }
            context.rows().row(values);
        }
    }
}

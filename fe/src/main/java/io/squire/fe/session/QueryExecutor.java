package io.squire.fe.session;

import io.squire.fe.engine.LimitPushdown;
import io.squire.fe.query.Queries;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import io.squire.fe.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;

/** SELECT, EXPLAIN and WARM UP INDEX. */
final class QueryExecutor implements Handlers.Family {
    private final Queries queries;

    QueryExecutor(Queries queries) {
        this.queries = queries;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(
                Statement.Select.class, (statement, run) -> queries.run(limited(statement.query(), run), run, false));
        handlers.on(Statement.WarmUp.class, (statement, run) -> {
            run.admit();
            queries.warmUp(statement.table(), statement.index(), run);
        });
        handlers.on(Statement.Explain.class, this::explain);
    }

    private void explain(Statement.Explain statement, Execution run) {
        queries.run(limited(statement.query(), run), statement.analyze() ? run.analyzing() : run, true);
        if (statement.analyze()) {
            String total = String.format(
                    Locale.ROOT,
                    "Total, with parsing and planning: elapsed=%.3f ms",
                    run.trace().elapsed().toNanos() / 1e6);
            run.rows().row(List.of(Value.of(total).toWire()));
        }
    }

    /** JDBC's setMaxRows works through sql_select_limit, which never widens a search. */
    private static Query limited(Query query, Execution run) {
        long limit = run.state().get(Variable.SQL_SELECT_LIMIT).toNumber().longValue();
        Selection rows = query.selection();
        return rows.limit().isPresent() || limit == Long.MAX_VALUE
                ? query
                : LimitPushdown.settled(query)
                        .selecting(new Selection(rows.where(), rows.order(), rows.offset(), OptionalLong.of(limit)));
    }
}

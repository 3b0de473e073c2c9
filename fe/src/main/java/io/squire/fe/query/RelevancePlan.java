package io.squire.fe.query;

import com.google.common.math.LongMath;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.QueryBatch;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.Expressions;
import io.squire.fe.expr.TableScope;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import io.squire.thrift.TField;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Plans {@code WHERE MATCH ... ORDER BY} the same {@code MATCH ... DESC LIMIT n} as a search for the best rows, which skips the others. */
final class RelevancePlan {
    private static final String SCORE = "_score";
    /** The engine spills, and a search does not. */
    private static final long MAX_ROWS = 10_000;

    private RelevancePlan() {}

    /** The table, if the query has that form. */
    static Optional<Query.Table> table(Query query) {
        Selection rows = query.selection();
        return query.isPlain()
                        && query.source().orElse(null) instanceof Query.Table table
                        && rows.order().size() == 1
                        && !rows.order().get(0).ascending()
                        && LongMath.saturatedAdd(rows.limit().orElse(Long.MAX_VALUE), rows.offset()) < MAX_ROWS
                        && ScanPlan.Where.split(rows.where())
                                .match()
                                .filter(match -> match.givesScore()
                                        && match.equals(Expressions.selectedValue(
                                                query, rows.order().get(0).value())))
                                .isPresent()
                ? Optional.of(table)
                : Optional.empty();
    }

    /** For a query that has a {@link #table}. Empty if it needs the engine after all. */
    static Optional<ScanPlan> of(Query query, TableScope scope, Environment environment) {
        Selection rows = query.selection();
        Expression match = ScanPlan.Where.split(rows.where()).match().orElseThrow();
        Query unordered = new Query(
                query.items().stream()
                        .map(item -> OrderByDistance.withRank(item, match, SCORE))
                        .toList(),
                query.source(),
                new Selection(rows.where(), List.of(), 0, rows.limit()));
        if (!FieldPath.matching(scope.fields(), List.of(SCORE)).isEmpty()
                || !ScanPlan.accepts(unordered)
                || Expressions.counts(unordered)) {
            return Optional.empty();
        }
        List<TField> fields = Stream.concat(scope.fields().stream(), Stream.of(QueryBatch.addedColumn(-1, SCORE)))
                .toList();
        Optional<ScanPlan> plan = ScanPlan.of(unordered, new TableScope(fields, scope.qualifier()), environment);
        plan.map(ScanPlan::request).ifPresent(request -> {
            request.getText_search()
                    .setEvery_match(false)
                    .setTop_k(Math.max(1, request.getLimit()))
                    .setOffset(rows.offset())
                    .setFilter(request.getFilter())
                    .setPredicate(request.getPredicate());
            request.setFilter(null).setPredicate(null);
        });
        return plan;
    }
}

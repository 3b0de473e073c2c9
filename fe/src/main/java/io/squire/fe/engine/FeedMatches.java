package io.squire.fe.engine;

import io.squire.common.plan.RowColumn;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Highlight;
import io.squire.fe.sql.Expression;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextClause;
import io.squire.thrift.TTextSearch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The text searches and highlights that a query asks of one table. */
final class FeedMatches {
    private static final int MAX_SEARCHES = 16;
    private static final TColumnRef SCORE = new TColumnRef(List.of("_score"));
    private static final TColumnRef ADDRESS = new TColumnRef(List.of(RowColumn.ADDRESS.column()));

    private final Input.Scanned table;
    private final List<TTextSearch> scored = new ArrayList<>();
    private final List<Excerpt> excerpts = new ArrayList<>();
    /** The search that chooses the table's rows. Any other is a read of its own, which is joined by row address. */
    private Optional<TTextSearch> required = Optional.empty();

    private record Excerpt(TColumnRef column, TTextClause words) {}

    FeedMatches(Input.Scanned table) {
        this.table = table;
    }

    /** Has the backend read only the rows that match, if it can. */
    boolean require(Expression.Match match) {
        if (required.isPresent() || table.isSearch()) {
            return false;
        }
        required = Optional.of(table.search(match));
        return true;
    }

    /** The name of a column that has the score, or NULL in a row that does not match. */
    String score(Expression.Match match) {
        if (!table.isSearch()
                && table.fields().stream().anyMatch(field -> SCORE.getPath().contains(field.getName()))) {
            throw SqlException.generic("MATCH: the table has a column _score of its own; rename it");
        }
        int place = placeIn(scored, table.search(match));
        if (place >= MAX_SEARCHES) {
            throw SqlException.generic(
                    "A query has at most " + MAX_SEARCHES + " different MATCH on one table; join their words");
        }
        return "s" + place;
    }

    /** The name of a column that has the excerpt. */
    String excerpt(Highlight call) {
        return "h"
                + placeIn(
                        excerpts,
                        new Excerpt(
                                table.column(call),
                                call.words()
                                        .map(words -> table.search(words).getClause())
                                        .orElseGet(TTextClause::new)));
    }

    /**
     * Extends the table's read, and adds any further reads.
     *
     * @param columns the select list so far
     * @param reads takes a further read, and gives its name
     * @return the joins that follow the table's stream in FROM
     */
    String define(TScanRequest scan, String stream, List<String> columns, Function<TScanRequest, String> reads) {
        required.ifPresent(scan::setText_search);
        StringBuilder joins = new StringBuilder();
        for (int i = 0; i < scored.size(); i++) {
            String score;
            if (required.equals(Optional.of(scored.get(i)))) {
                score = stream + ".c" + placeIn(scan.getColumns(), SCORE);
            } else {
                String other =
                        reads.apply(table.wholeTable(List.of(ADDRESS, SCORE)).setText_search(scored.get(i)));
                joins.append(" LEFT JOIN %s ON %s.c0 = %s.c%d"
                        .formatted(other, other, stream, placeIn(scan.getColumns(), ADDRESS)));
                score = other + ".c1";
            }
            columns.add(score + " AS s" + i);
        }
        for (int i = 0; i < excerpts.size(); i++) {
            columns.add(stream + ".c" + scan.getColumnsSize() + " AS h" + i);
            scan.putToHighlights(scan.getColumnsSize(), excerpts.get(i).words());
            scan.addToColumns(excerpts.get(i).column());
        }
        return joins.toString();
    }

    List<TTextSearch> searches() {
        return scored;
    }

    /** Adds the item if the list lacks it. */
    static <T> int placeIn(List<T> list, T item) {
        if (!list.contains(item)) {
            list.add(item);
        }
        return list.indexOf(item);
    }
}

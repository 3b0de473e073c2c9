package io.squire.fe.engine;

import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Expressions;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.thrift.TEngineRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The left side of a join that searches once for each of its rows. The backend runs that side first, as a request of its
 * own, and then gives the engine its rows with a number each. The hits name their row by that number.
 */
final class LateralSearch {
    private static final String VECTOR = "query_vector";
    private static final String WORDS = "query";

    private final Compilation left;
    private final From rows;
    private final String name;
    private final List<Typed> arguments = new ArrayList<>();
    private final List<Typed> passedOn = new ArrayList<>();
    private final Query.TableFunction search;

    LateralSearch(Compilation compilation, Surroundings surroundings, Query.Source source, Query.TableFunction call) {
        this.left = compilation.separate();
        this.name = compilation.newName();
        Surroundings around = left.define(surroundings.definitions(), Surroundings.NONE);
        this.rows = new FromCompiler(left, around).of(source, Optional.empty());
        ExpressionCompiler compiler =
                ExpressionCompiler.ofRows(left, new SelectScope(rows, around), "the argument of a search");
        // The backend takes both from the row, so a constant beside a column is sent in the same way.
        List<String> keys = switch (call.function()) {
            case "full_text_search" -> List.of(WORDS);
            case "hybrid_search" -> List.of(VECTOR, WORDS);
            default -> List.of(VECTOR);
        };
        for (String key : keys) {
            Expression given = argument(call, key)
                    .orElseThrow(() -> SqlException.generic(call.function() + ": '" + key + "' is required"));
            arguments.add(left.casts()
                    .to(compiler.of(given), key.equals(VECTOR) ? SqlType.array(SqlType.FLOAT) : SqlType.TEXT));
        }
        argument(call, "filter").ifPresent(filter -> refuseColumnsOfTheLeft(filter, call));
        this.search = new Query.TableFunction(
                call.function(),
                call.arguments().stream()
                        .map(given -> keys.contains(key(given))
                                ? new Query.Argument(given.key(), new Expression.PerRow())
                                : given)
                        .toList(),
                call.alias());
    }

    /** Whether the source is a search for a column's values. */
    static boolean takes(Query.Source source) {
        return source.isSearch()
                && Stream.of(VECTOR, WORDS)
                        .flatMap(key -> argument((Query.TableFunction) source, key).stream())
                        .anyMatch(value ->
                                Expressions.flatten(value).stream().anyMatch(Expression.ColumnName.class::isInstance));
    }

    Query.TableFunction search() {
        return search;
    }

    /** The left side, as the rest of the query sees it. */
    From from() {
        return rows.through(
                name,
                value -> Typed.column(
                        name + ".f" + FeedMatches.placeIn(passedOn, value), value.type(), value.collation()));
    }

    /** That a hit belongs to a row. */
    Typed condition(Typed queryIndex) {
        return Typed.condition(name + ".n = " + queryIndex.sql());
    }

    TEngineRequest request() {
        List<Typed> columns =
                Stream.concat(arguments.stream(), passedOn.stream()).toList();
        return left.request(new Relation(
                        "SELECT " + Relation.selectList(columns) + " FROM " + rows.sql(),
                        columns.stream()
                                .map(column -> new Relation.Output("", column.type(), column.collation()))
                                .toList()))
                .setScan_id("")
                .setDeadline_ms(0);
    }

    /** The entry of WITH that names the left side's rows. */
    String entry(String stream, boolean stored) {
        return Compilation.entry(
                name,
                stored,
                IntStream.range(0, passedOn.size())
                        .mapToObj(i -> ", CAST(c%d AS %s) AS f%d"
                                .formatted(i + 1, passedOn.get(i).type().sql(), i))
                        .collect(Collectors.joining("", "SELECT c0 AS n", " FROM " + stream)));
    }

    private void refuseColumnsOfTheLeft(Expression filter, Query.TableFunction call) {
        for (Expression part : Expressions.flatten(filter)) {
            if (part instanceof Expression.ColumnName column
                    && column.name().size() > 1
                    && rows.tables().stream()
                            .anyMatch(table -> table.answersTo(column.name()
                                    .parts()
                                    .subList(0, column.name().size() - 1)))) {
                throw SqlException.generic(
                        call.function() + ": 'filter' is the same for every row of a join, so it cannot name '"
                                + column.name() + "'; test that in ON or WHERE, with a larger top_k");
            }
        }
    }

    private static Optional<Expression> argument(Query.TableFunction call, String key) {
        return call.arguments().stream()
                .filter(given -> key(given).equals(key))
                .map(Query.Argument::value)
                .findFirst();
    }

    private static String key(Query.Argument argument) {
        return argument.key().strip().toLowerCase(Locale.ROOT);
    }
}

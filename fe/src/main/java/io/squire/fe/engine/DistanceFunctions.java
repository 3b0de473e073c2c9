package io.squire.fe.engine;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.squire.fe.sql.Expression;

/**
 * The distances between two vectors. DuckDB sums squares in doubles, which overflow above about 1e154 and vanish below
 * 1e-162. Only such rows are computed again, scaled by a power of two, which loses no digit.
 */
final class DistanceFunctions {

    private static final SqlType VECTOR = SqlType.array(SqlType.DOUBLE);

    /** DuckDB fails at a NULL element anywhere in a batch, even under a NULL vector. */
    private static final String FIRST = "list_transform($1, lambda part: coalesce(part, 0))";

    private static final String SECOND = FIRST.replace("$1", "$2");
    private static final String BOTH = FIRST + ", " + SECOND;
    private static final String UP = "CAST('" + 0x1p600 + "' AS DOUBLE)";
    private static final String DOWN = "CAST('" + 0x1p-600 + "' AS DOUBLE)";

    /** Neither the square of such a number nor the product of two leaves the range of a double. */
    private static final String MODERATE = " BETWEEN 1e-140 AND 1e140";

    private static final ImmutableMap<String, String> VALUES = ImmutableMap.of(
            "l2_distance", euclidean(),
            "l2_distance_approximate", euclidean(),
            "<->", euclidean(),
            "<#>", "-" + product(),
            "inner_product", product(),
            "inner_product_approximate", product(),
            "cosine_distance", "1 - " + cosine(),
            "cosine_similarity", cosine());

    private static final ImmutableSet<String> RANKS = ImmutableSet.of("_distance", "_relevance_score");

    private DistanceFunctions() {}

    static void addTo(Functions table) {
        VALUES.forEach((name, value) -> define(table, name, value));
    }

    /** Whether it is one of these functions, or a search's rank. */
    static boolean isDistance(Expression value) {
        return value instanceof Expression.Call call
                ? call.function().equals("<=>") || VALUES.containsKey(call.function())
                : value instanceof Expression.ColumnName column
                        && RANKS.contains(column.name().last());
    }

    /** NULL unless both vectors are whole. */
    private static void define(Functions table, String name, String value) {
        table.define(
                name,
                SqlType.DOUBLE,
                "CASE WHEN list_count($1) = len($1) AND list_count($2) = len($2) THEN " + value + " END",
                VECTOR,
                VECTOR);
    }

    private static String euclidean() {
        return orElse(
                "list_distance(" + BOTH + ")",
                "plain" + MODERATE,
                let(
                        "gap",
                        "list_transform(list_zip(" + BOTH + "), lambda parts: parts[1] - parts[2])",
                        "CASE WHEN %s > 1 THEN sqrt(%s) * %s ELSE sqrt(%s) * %s END"
                                .formatted(
                                        squares("gap"),
                                        squares(scaled("gap", DOWN)),
                                        UP,
                                        squares(scaled("gap", UP)),
                                        DOWN)));
    }

    /** Terms that overflow may cancel each other. */
    private static String product() {
        return orElse(
                "list_inner_product(" + BOTH + ")",
                "isfinite(plain)",
                "list_inner_product(%s, %s) * %s * %s".formatted(scaled(FIRST, DOWN), scaled(SECOND, DOWN), UP, UP));
    }

    /** NULL where there is no angle. */
    private static String cosine() {
        String moderated =
                "list_transform([%s], lambda side: CASE WHEN %s > 1e140 THEN %s WHEN %2$s < 1e-140 THEN %s ELSE side END)"
                        .formatted(BOTH, squares("side"), scaled("side", DOWN), scaled("side", UP));
        String ratio = "list_inner_product(sides[1], sides[2]) / sqrt(%s) / sqrt(%s)"
                .formatted(squares("sides[1]"), squares("sides[2]"));
        return "CASE WHEN %s AND %s THEN list_cosine_similarity(%s) ELSE %s END"
                .formatted(
                        squares(FIRST) + MODERATE,
                        squares(SECOND) + MODERATE,
                        BOTH,
                        let(
                                "ratio",
                                let("sides", moderated, ratio),
                                "CASE WHEN isfinite(ratio) THEN greatest(-1, least(1, ratio)) END"));
    }

    /** The first value if it passes the test, which calls it {@code plain}. Only otherwise is the second computed. */
    private static String orElse(String value, String test, String other) {
        return "coalesce(" + let("plain", value, "CASE WHEN " + test + " THEN plain END") + ", " + other + ")";
    }

    /** Names a value, so that it is written and computed once. */
    private static String let(String name, String value, String body) {
        return "list_transform([" + value + "], lambda " + name + ": " + body + ")[1]";
    }

    private static String squares(String vector) {
        return "list_inner_product(" + vector + ", " + vector + ")";
    }

    private static String scaled(String vector, String factor) {
        return "list_transform(" + vector + ", lambda part: part * " + factor + ")";
    }
}

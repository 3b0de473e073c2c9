package io.squire.fe.engine;

import com.google.common.math.LongMath;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Lets LIMIT say how many hits a search finds. */
public final class LimitPushdown {
    public static final long MAX_ROWS = 1_000_000;
    public static final long DEFAULT_TOP_K = 10;
    /** Its top_k is for each query vector, so LIMIT says nothing about it. */
    public static final String BATCH_SEARCH = "batch_vector_search";

    private static final String TOP_K = "top_k";
    private static final String OFFSET = "offset";

    private LimitPushdown() {}

    /** The same query with a top_k, if it reads just a search that has none. */
    public static Query settled(Query query) {
        if (!(query.source().filter(Query.Source::isSearch).orElse(null) instanceof Query.TableFunction search)
                || states(search, TOP_K)
                || search.function().equals(BATCH_SEARCH)) {
            return query;
        }
        Selection rows = query.selection();
        long wanted = wanted(query, search);
        // Only the search knows which hits were on the earlier pages.
        long skipped = wanted > DEFAULT_TOP_K && !states(search, OFFSET) ? Math.min(rows.offset(), wanted - 1) : 0;
        List<Query.Argument> arguments = new ArrayList<>(search.arguments());
        arguments.add(Query.Argument.of(TOP_K, wanted - skipped));
        if (skipped > 0) {
            arguments.add(Query.Argument.of(OFFSET, skipped));
        }
        return new Query(
                query.with(),
                query.distinct(),
                query.items(),
                Optional.of(new Query.TableFunction(search.function(), arguments, search.alias())),
                query.grouping(),
                new Selection(rows.where(), rows.order(), rows.offset() - skipped, rows.limit()));
    }

    private static boolean states(Query.TableFunction search, String key) {
        return search.arguments().stream()
                .anyMatch(argument -> argument.key().strip().equalsIgnoreCase(key));
    }

    /** Never below the default, so that a small LIMIT takes nothing from what WHERE and ORDER BY choose among. */
    private static long wanted(Query query, Query.TableFunction search) {
        Selection rows = query.selection();
        if (rows.limit().isEmpty() || !limitCountsHits(query)) {
            return DEFAULT_TOP_K;
        }
        long hits = LongMath.saturatedAdd(rows.limit().getAsLong(), rows.offset());
        if (hits > MAX_ROWS) {
            throw SqlException.generic(search.function() + ": LIMIT plus OFFSET sets top_k, which must not exceed "
                    + MAX_ROWS + "; lower them, or give top_k");
        }
        return Math.max(hits, DEFAULT_TOP_K);
    }

    public static boolean limitCountsHits(Query query) {
        return !query.distinct()
                && query.grouping().equals(Query.Grouping.NONE)
                && query.items().stream()
                        .noneMatch(item ->
                                item instanceof Query.Value value && Compilation.seesManyRows(value.expression()))
                && query.selection().order().stream().noneMatch(key -> Compilation.seesManyRows(key.value()));
    }
}

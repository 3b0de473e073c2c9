package io.squire.fe.engine;

import com.google.common.collect.ImmutableList;
import com.google.common.math.LongMath;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import java.util.Optional;

/** Lets LIMIT say how many hits a search finds. */
public final class TopK {
    public static final long MAX_ROWS = 1_000_000;
    public static final long DEFAULT_TOP_K = 10;
    private static final String KEY = "top_k";

    private TopK() {}

    /** The same query with a top_k, if it reads just a search that has none. */
    public static Query settled(Query query) {
        if (!(query.source().filter(Query.Source::isSearch).orElse(null) instanceof Query.TableFunction search)
                || search.arguments().stream()
                        .anyMatch(argument -> argument.key().strip().equalsIgnoreCase(KEY))) {
            return query;
        }
        Query.Source stated = new Query.TableFunction(
                search.function(),
                ImmutableList.<Query.Argument>builder()
                        .addAll(search.arguments())
                        .add(Query.Argument.of(KEY, wanted(query, search)))
                        .build(),
                search.alias());
        return new Query(
                query.with(),
                query.distinct(),
                query.items(),
                Optional.of(stated),
                query.grouping(),
                query.selection());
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

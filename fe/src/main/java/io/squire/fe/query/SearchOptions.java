package io.squire.fe.query;

import com.google.common.collect.ImmutableList;
import io.squire.common.config.ValueType;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Filter;
import io.squire.fe.engine.LimitPushdown;
import io.squire.fe.expr.TableScope;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.SqlText;
import java.util.List;
import java.util.Optional;

/** The arguments that every search function takes. */
record SearchOptions(long topK, long offset, Optional<Filter> filter, boolean prefilter) {
    static final ValueType<Long> TOP_K = ValueType.wholeNumber(1, LimitPushdown.MAX_ROWS);
    private static final ValueType<Long> OFFSET = ValueType.wholeNumber(0, LimitPushdown.MAX_ROWS - 1);

    static ImmutableList<String> keysWith(List<String> shared, String... own) {
        return ImmutableList.<String>builder()
                .add("table", "top_k", "offset", "filter", "prefilter")
                .addAll(shared)
                .add(own)
                .addAll(ScanSource.KEYS)
                .build();
    }

    /** Whether the rows that no index covers are to be skipped. */
    static boolean isFast(Arguments arguments) {
        return arguments.get("fast_search", ValueType.bool()).orElse(false);
    }

    static SearchOptions of(Arguments arguments, Optional<Filter> filter) {
        long topK = arguments.get("top_k", TOP_K).orElse(LimitPushdown.DEFAULT_TOP_K);
        long offset = arguments.get("offset", OFFSET).orElse(0L);
        if (topK + offset > LimitPushdown.MAX_ROWS) {
            throw arguments.refusal("top_k plus offset must not exceed " + LimitPushdown.MAX_ROWS);
        }
        return new SearchOptions(
                topK,
                offset,
                filter,
                arguments.get("prefilter", ValueType.bool()).orElse(true));
    }

    static FieldPath column(String text, TableScope scope) {
        // A top-level name needs no backticks here, whatever it holds.
        boolean plain = !FieldPath.matching(scope.fields(), List.of(text)).isEmpty();
        return scope.resolve(plain ? Name.of(text) : SqlText.name(text));
    }
}

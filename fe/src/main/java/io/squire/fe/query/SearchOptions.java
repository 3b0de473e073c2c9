package io.squire.fe.query;

import com.google.common.collect.ImmutableList;
import io.squire.common.config.ValueType;
import io.squire.common.index.FieldPath;
import io.squire.fe.engine.TopK;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.LanceFilter;
import io.squire.fe.expr.TableScope;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.SqlText;
import io.squire.thrift.TField;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The arguments that every search function takes. The filter is in Lance's SQL. */
record SearchOptions(
        FieldPath column, long topK, long offset, @Nullable String filter, boolean prefilter) {

    private static final ValueType<Long> TOP_K = ValueType.wholeNumber(1, TopK.MAX_ROWS);
    private static final ValueType<Long> OFFSET = ValueType.wholeNumber(0, TopK.MAX_ROWS - 1);

    static ImmutableList<String> keysWith(String... own) {
        return ImmutableList.<String>builder()
                .add("table", "column", "top_k", "offset", "filter", "prefilter")
                .add(own)
                .addAll(TimeTravel.KEYS)
                .build();
    }

    static SearchOptions of(Arguments arguments, List<TField> fields, Environment environment) {
        TableScope scope = new TableScope(fields, List.of());
        long topK = arguments.get("top_k", TOP_K).orElse(TopK.DEFAULT_TOP_K);
        long offset = arguments.get("offset", OFFSET).orElse(0L);
        if (topK + offset > TopK.MAX_ROWS) {
            throw arguments.refusal("top_k plus offset must not exceed " + TopK.MAX_ROWS);
        }
        return new SearchOptions(
                arguments.parsed("column", text -> column(text, scope)),
                topK,
                offset,
                arguments.has("filter")
                        ? arguments.parsed(
                                "filter", text -> LanceFilter.render(SqlText.expression(text), scope, environment))
                        : null,
                arguments.get("prefilter", ValueType.bool()).orElse(true));
    }

    private static FieldPath column(String text, TableScope scope) {
        // A top-level name needs no backticks here, whatever it holds.
        boolean plain = !FieldPath.matching(scope.fields(), List.of(text)).isEmpty();
        return scope.resolve(plain ? Name.of(text) : SqlText.name(text));
    }
}

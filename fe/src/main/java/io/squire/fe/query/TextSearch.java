package io.squire.fe.query;

import com.google.common.collect.ImmutableList;
import io.squire.common.config.ValueType;
import io.squire.common.index.FieldPath;
import io.squire.fe.expr.Environment;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextSearch;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Optional;

/** Checks the arguments of {@code full_text_search} against a table. The backend finds the index. */
final class TextSearch implements Search {
    private static final ImmutableList<String> KEYS =
            SearchOptions.keysWith("query", "query_type", "operator", "slop", "max_fuzzy_distance", "coverage_mode");
    private static final int MAX_QUERY_CHARS = 16_384;
    private static final ValueType<Integer> COUNT = ValueType.integer(0, Integer.MAX_VALUE);

    @Override
    public String name() {
        return "full_text_search";
    }

    @Override
    public List<String> keys() {
        return KEYS;
    }

    @Override
    public String rankColumn() {
        return "_score";
    }

    @Override
    public void plan(Arguments arguments, List<TField> fields, Environment environment, TScanRequest request) {
        SearchOptions options = SearchOptions.of(arguments, fields, environment);
        FieldPath column = options.column();
        if (column.leaf().getKind() != TTypeKind.TEXT) {
            throw arguments.refusal(
                    column.dotted() + " is " + column.leaf().getSql_type() + ", but the search needs a column of text");
        }
        String query = arguments.required("query");
        if (query.indexOf('\0') >= 0 || query.length() > MAX_QUERY_CHARS) {
            throw arguments.refusal("'query' must have at most " + MAX_QUERY_CHARS + " characters, and no NUL");
        }
        String coverage = arguments
                .get("coverage_mode", ValueType.oneOf("all", "strict", "index_only", "index-only"))
                .orElse("all");
        TTextSearch search = new TTextSearch(
                        new TColumnRef(column.names()), query, options.topK(), options.offset(), options.prefilter())
                .setFilter(options.filter())
                .setIndex_only(coverage.startsWith("index"))
                .setScan_unindexed(coverage.equals("all"));
        String type =
                arguments.get("query_type", ValueType.oneOf("match", "phrase")).orElse("match");
        if (type.equals("phrase")) {
            refuseKeys(arguments, type, "operator", "max_fuzzy_distance");
            search.setPhrase_slop(arguments.get("slop", COUNT).orElse(0));
        } else {
            refuseKeys(arguments, type, "slop");
            if (arguments.get("max_fuzzy_distance", COUNT).orElse(0) != 0) {
                throw arguments.refusal("fuzzy matching is not supported; 'max_fuzzy_distance' must be 0");
            }
            search.setAll_words(
                    arguments.get("operator", ValueType.oneOf("or", "and")).equals(Optional.of("and")));
        }
        request.setText_search(search);
    }

    private static void refuseKeys(Arguments arguments, String type, String... keys) {
        for (String key : keys) {
            if (arguments.has(key)) {
                throw arguments.refusal("'" + key + "' does not apply to the query_type " + type + "; leave it out");
            }
        }
    }
}

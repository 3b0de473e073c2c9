package io.squire.fe.query;

import com.google.common.collect.ImmutableList;
import io.squire.common.config.ValueType;
import io.squire.common.index.FieldPath;
import io.squire.common.index.TextOptions;
import io.squire.fe.expr.TableScope;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextClause;
import io.squire.thrift.TTextMatch;
import io.squire.thrift.TTextSearch;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks the arguments of {@code full_text_search} against a table. The backend finds the indexes. */
final class TextSearchFunction implements SearchFunction {
    static final ImmutableList<String> KEYS = ImmutableList.of(
            "query",
            "query_type",
            "operator",
            "slop",
            "max_fuzzy_distance",
            "must",
            "must_not",
            "coverage_mode",
            "fast_search");

    private static final ValueType<Integer> EDITS = new ValueType<>(
            "auto, or a whole number from 0 to " + TextOptions.MAX_TYPOS,
            text -> text.equalsIgnoreCase("auto")
                    ? Optional.of(-1)
                    : ValueType.integer(0, TextOptions.MAX_TYPOS).parse(text));
    private static final Pattern BOOSTED = Pattern.compile("(?s)(.*)\\^\\s*(\\d{1,6}(?:\\.\\d{1,6})?)");
    private static final Pattern LISTED = Pattern.compile("(?:`[^`]*+`|[^,`])++");
    private static final Pattern WORD_OR_PHRASE = Pattern.compile("\"([^\"]++)\"|\\S++");

    @Override
    public String name() {
        return "full_text_search";
    }

    @Override
    public List<String> keys() {
        return SearchOptions.keysWith(KEYS, "column");
    }

    @Override
    public List<String> rankColumns() {
        return List.of("_score");
    }

    @Override
    public void plan(Arguments arguments, TableScope table, SearchOptions options, TScanRequest request) {
        request.setText_search(search(arguments, "column", table, options));
    }

    static TTextSearch search(Arguments arguments, String columnKey, TableScope table, SearchOptions options) {
        String coverage = arguments
                .get("coverage_mode", ValueType.oneOf("all", "strict", "index_only", "index-only"))
                .orElse("all");
        if (coverage.equals("strict") && SearchOptions.isFast(arguments)) {
            throw arguments.refusal(
                    "fast_search skips the rows for which the coverage_mode strict fails; leave one out");
        }
        TTextSearch search = new TTextSearch(
                        options.topK(),
                        options.offset(),
                        options.prefilter(),
                        clause(arguments, columnKey, new TextClauses(table)))
                .setIndex_only(coverage.startsWith("index") || SearchOptions.isFast(arguments))
                .setScan_unindexed(coverage.equals("all"));
        options.filter().ifPresent(filter -> search.setFilter(filter.sql()).setPredicate(filter.wirePredicate()));
        return search;
    }

    private static TTextClause clause(Arguments arguments, String columnKey, TextClauses clauses) {
        if (!arguments.mentions("query") && !arguments.mentions("must")) {
            throw arguments.refusal("'query' is required");
        }
        String type = arguments
                .get("query_type", ValueType.oneOf("match", "phrase", "prefix", "json"))
                .orElse("match");
        boolean perRow = arguments.isPerRow("query");
        if (type.equals("json") && perRow) {
            throw arguments.refusal("a join takes the words of each row, not JSON; choose another query_type");
        }
        if (type.equals("json")) {
            refuseKeys(arguments, type, columnKey, "operator", "max_fuzzy_distance", "slop", "must", "must_not");
            return arguments.parsedJson("query", json -> new StructuredQuery(clauses).read(json));
        }
        List<TTextMatch> columns = columns(arguments, columnKey, clauses);
        TTextMatch match =
                new TTextMatch(perRow ? "" : arguments.possiblyEmpty("query").orElse(""));
        if (type.equals("phrase")) {
            refuseKeys(arguments, type, "operator", "max_fuzzy_distance");
            match.setPhrase_slop(arguments
                    .get("slop", ValueType.integer(0, Integer.MAX_VALUE))
                    .orElse(0));
        } else {
            refuseKeys(arguments, type, "slop");
            match.setPrefix(type.equals("prefix"))
                    .setEdits(arguments.get("max_fuzzy_distance", EDITS).orElse(0))
                    .setAll_words(arguments
                            .get("operator", ValueType.oneOf("or", "and"))
                            .equals(Optional.of("and")));
        }
        TTextClause query = arguments.naming("query", () -> clauses.inAny(columns, match));
        List<TTextClause> must = words(arguments, "must", columns, clauses);
        List<TTextClause> mustNot = words(arguments, "must_not", columns, clauses);
        return must.isEmpty() && mustNot.isEmpty()
                ? query
                : new TTextClause()
                        .setMust(ImmutableList.<TTextClause>builder()
                                .add(query)
                                .addAll(must)
                                .build())
                        .setMust_not(mustNot);
    }

    /** Each word is a clause, and so are words in double quotes. One that the tokenizer cuts up must occur whole. */
    private static List<TTextClause> words(
            Arguments arguments, String key, List<TTextMatch> columns, TextClauses clauses) {
        return arguments.naming(
                key,
                () -> WORD_OR_PHRASE
                        .matcher(arguments.possiblyEmpty(key).orElse(""))
                        .results()
                        .map(word -> clauses.inAny(
                                columns,
                                new TTextMatch(Objects.requireNonNullElse(word.group(1), word.group()))
                                        .setPhrase_slop(0)))
                        .toList());
    }

    /** As in {@code title^2, body}. */
    private static List<TTextMatch> columns(Arguments arguments, String key, TextClauses clauses) {
        if (arguments.bareName(key).isPresent()) {
            return List.of(clauses.column(
                    clauses.table().resolve(arguments.bareName(key).get())));
        }
        return !arguments.has(key)
                ? List.of(new TTextMatch(""))
                : arguments.parsed(key, text -> {
                    if (!FieldPath.matching(clauses.table().fields(), List.of(text))
                                    .isEmpty()
                            || !LISTED.matcher(text).find()) {
                        return List.of(clauses.column(text));
                    }
                    return LISTED.matcher(text)
                            .results()
                            .map(item -> {
                                Matcher boosted = BOOSTED.matcher(item.group().strip());
                                return boosted.matches()
                                        ? clauses.column(boosted.group(1).strip())
                                                .setBoost(Double.parseDouble(boosted.group(2)))
                                        : clauses.column(item.group().strip());
                            })
                            .toList();
                });
    }

    private static void refuseKeys(Arguments arguments, String type, String... keys) {
        for (String key : keys) {
            if (arguments.has(key)) {
                throw arguments.refusal("'" + key + "' does not apply to the query_type " + type + "; leave it out");
            }
        }
    }
}

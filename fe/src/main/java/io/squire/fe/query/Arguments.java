package io.squire.fe.query;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.squire.common.Spelling;
import io.squire.common.config.ValueType;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.Evaluator;
import io.squire.fe.expr.Expressions;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Numbers;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.SqlText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The arguments of a table function, or the time travel of a table. Keys ignore case, and NULL is no value. */
final class Arguments {
    /** What other systems call our keys. */
    private static final ImmutableMap<String, String> FOREIGN = ImmutableMap.of(
            "k",
            "top_k",
            "limit",
            "top_k",
            "vector",
            "query_vector",
            "query",
            "query_vector",
            "where",
            "filter",
            "distance_type",
            "metric",
            "metric_type",
            "metric",
            "ef_search",
            "ef",
            "text",
            "query",
            "vector_column",
            "column");

    private final String owner;
    private final Environment environment;
    private final Map<String, Expression> values = new HashMap<>();

    Arguments(String owner, List<Query.Argument> given, Collection<String> known, Environment environment) {
        this.owner = owner;
        this.environment = environment;
        List<String> keys =
                List.copyOf(Property.toMap(Lists.transform(given, argument -> new Property(argument.key(), "")))
                        .keySet());
        for (int i = 0; i < keys.size(); i++) {
            if (!known.contains(keys.get(i))) {
                String meant = Optional.ofNullable(FOREIGN.get(keys.get(i)))
                        .filter(known::contains)
                        .orElse(keys.get(i));
                throw refusal("unknown key '" + keys.get(i) + "'" + Spelling.suggestion(meant, known));
            }
            values.put(keys.get(i), given.get(i).value());
        }
    }

    /** The same arguments, with the value of each subquery in its place. A filter stays a condition. */
    Arguments resolved(Function<Query, Expression> subqueries) {
        if (values.values().stream().noneMatch(Expression.Subquery.class::isInstance)) {
            return this;
        }
        List<Query.Argument> constants = new ArrayList<>();
        values.forEach((key, value) -> constants.add(new Query.Argument(
                key,
                value instanceof Expression.Subquery subquery && !key.equals("filter")
                        ? naming(key, () -> subqueries.apply(subquery.query()))
                        : value)));
        return new Arguments(owner, constants, values.keySet(), environment);
    }

    /** Whether a join takes the value from each row on its left. */
    boolean isPerRow(String key) {
        return values.get(key) instanceof Expression.PerRow;
    }

    boolean hasPerRow() {
        return values.containsValue(new Expression.PerRow());
    }

    /** Empty for anything that needs a row. */
    private static Optional<Value> constant(Expression value, Environment environment) {
        return value instanceof Expression.Bool bool
                ? Optional.of(Value.of(String.valueOf(bool.value())))
                : Optional.of(value)
                        .filter(Expressions::isConstant)
                        .map(known -> Evaluator.constant(known, environment));
    }

    /** A constant as JSON, in which an array literal keeps its numbers. A text node is JSON that is yet to be parsed. */
    static Optional<JsonNode> json(Expression value, Environment environment) {
        if (value instanceof Expression.Json json) {
            return Optional.of(json.value());
        }
        if (value instanceof Expression.Cast cast && cast.array()) {
            return json(cast.value(), environment);
        }
        if (!(value instanceof Expression.Call call && call.function().equals("array"))) {
            return constant(value, environment)
                    .map(known -> known.isNull()
                            ? NullNode.getInstance()
                            : known.isNumber()
                                    ? DecimalNode.valueOf(known.toNumber())
                                    : TextNode.valueOf(known.text()));
        }
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        // A driver may bind a number as text.
        call.arguments()
                .forEach(element -> json(element, environment)
                        .ifPresent(node -> array.add(
                                node.isTextual()
                                        ? Numbers.parse(node.textValue())
                                                .<JsonNode>map(DecimalNode::valueOf)
                                                .orElse(node)
                                        : node)));
        return array.size() == call.arguments().size() ? Optional.of(array) : Optional.empty();
    }

    /** Parses a value that is {@linkplain #json JSON}, naming its key in a refusal. */
    <T> T parsedJson(String key, Function<JsonNode, T> parser) {
        JsonNode json = Optional.ofNullable(values.get(key))
                .flatMap(value -> json(value, environment))
                .filter(JsonNode::isContainerNode)
                .orElseGet(() -> TextNode.valueOf(required(key)));
        return naming(key, () -> parser.apply(json));
    }

    boolean has(String key) {
        return possiblyEmpty(key).isPresent();
    }

    /** Whether the key is there, even with NULL. */
    boolean mentions(String key) {
        return values.containsKey(key);
    }

    Optional<String> possiblyEmpty(String key) {
        return Optional.ofNullable(values.get(key))
                .map(value -> constant(
                                value instanceof Expression.Cast cast && cast.array() ? cast.value() : value,
                                environment)
                        .orElseThrow(() -> refusal("'" + key + "' must be a constant; put text in quotes")))
                .filter(value -> !value.isNull())
                .map(Value::text);
    }

    Optional<String> text(String key) {
        Optional<String> value = possiblyEmpty(key);
        if (value.filter(String::isBlank).isPresent()) {
            throw refusal("'" + key + "' must not be empty");
        }
        return value;
    }

    String required(String key) {
        return text(key).orElseThrow(() -> refusal("'" + key + "' is required"));
    }

    <T> Optional<T> get(String key, ValueType<T> type) {
        return text(key)
                .map(text -> type.parse(text)
                        .orElseThrow(() -> refusal("'" + key + "' must be " + type.expected() + ", but is "
                                + Value.of(text).quoted())));
    }

    /** Parses a value, naming its key in a refusal. */
    <T> T parsed(String key, Function<String, T> parser) {
        String text = required(key);
        return naming(key, () -> parser.apply(text));
    }

    <T> T naming(String key, Supplier<T> work) {
        try {
            return work.get();
        } catch (SqlException e) {
            throw e.code() == ErrorCode.GENERIC || e.code() == ErrorCode.PARSE_ERROR
                    ? refusal("in '" + key + "': " + e.getMessage())
                    : e;
        }
    }

    /** A name that stands without quotes. */
    Optional<Name> bareName(String key) {
        return values.get(key) instanceof Expression.ColumnName column ? Optional.of(column.name()) : Optional.empty();
    }

    Name table() {
        return bareName("table").orElseGet(() -> parsed("table", SqlText::name));
    }

    /** The condition itself, or as text. NULL and empty text are none. */
    Optional<Expression> condition(String key) {
        Expression value = values.get(key);
        if (value instanceof Expression.Text
                || value instanceof Expression.Variable
                || value instanceof Expression.Null) {
            return possiblyEmpty(key)
                    .filter(text -> !text.isBlank())
                    .map(text -> naming(key, () -> SqlText.expression(text)));
        }
        return Optional.ofNullable(value);
    }

    SqlException refusal(String problem) {
        return SqlException.generic(owner + ": " + problem);
    }
}

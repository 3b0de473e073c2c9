package io.squire.fe.http.lance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.squire.fe.error.SqlException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The members of a request's JSON. NULL is no value, and one of another type is refused, so that none is passed over. */
record Fields(JsonNode json) {
    JsonNode get(String key) {
        return json.hasNonNull(key) ? json.get(key) : MissingNode.getInstance();
    }

    Optional<String> text(String key) {
        return typed(key, JsonNode::isTextual, "text").map(JsonNode::asText);
    }

    String required(String key) {
        return text(key).orElseThrow(() -> wrong(key, "text"));
    }

    Optional<Long> count(String key) {
        return typed(
                        key,
                        value -> value.isIntegralNumber()
                                && value.bigIntegerValue().signum() >= 0,
                        "a whole number from 0")
                .map(value -> value.canConvertToLong() ? value.asLong() : Long.MAX_VALUE);
    }

    Optional<Double> number(String key) {
        return typed(key, JsonNode::isNumber, "a number").map(JsonNode::asDouble);
    }

    boolean flag(String key, boolean usual) {
        return typed(key, JsonNode::isBoolean, "true or false")
                .map(JsonNode::asBoolean)
                .orElse(usual);
    }

    Optional<Fields> object(String key) {
        return typed(key, JsonNode::isObject, "an object").map(Fields::new);
    }

    List<JsonNode> list(String key) {
        return typed(key, JsonNode::isArray, "an array").stream()
                .flatMap(JsonNode::valueStream)
                .toList();
    }

    static SqlException wrong(String key, String expected) {
        return SqlException.generic("\"" + key + "\" must be " + expected);
    }

    private Optional<JsonNode> typed(String key, Predicate<JsonNode> fits, String expected) {
        Optional<JsonNode> value = Optional.of(get(key)).filter(given -> !given.isMissingNode());
        if (!value.map(fits::test).orElse(true)) {
            throw wrong(key, expected);
        }
        return value;
    }
}

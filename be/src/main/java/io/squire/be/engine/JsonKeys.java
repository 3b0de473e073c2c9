package io.squire.be.engine;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Two SQL functions of JSON text, which DuckDB would compare as text. {@code json_sort_key} gives text that sorts as MySQL
 * orders the values. {@code json_canonical} gives one spelling to all equal values.
 */
final class JsonKeys {
    /** As in MySQL. */
    private static final int MAX_DEPTH = 100;

    private static final int MAX_NUMBER_CHARS = 1000;
    private static final String REFUSAL =
            "A JSON value has more than " + MAX_DEPTH + " levels, or a number of more than " + MAX_NUMBER_CHARS
                    + " digits, and cannot be compared or searched; extract a part of it";

    private static final int MAX_PLAIN_DIGITS = 21;
    /** Added to a number's exponent, it always gives five digits. */
    private static final int EXPONENT_BIAS = 50_000;

    /** Ends a text or an array, and so sorts before whatever could go on. */
    private static final char END = '\1';

    private static final char ESCAPE = '\2';

    /** It takes what DuckDB takes for JSON. */
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
                    .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
                    .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .maxNumberLength(MAX_NUMBER_CHARS)
                            .maxStringLength(Integer.MAX_VALUE)
                            .maxNameLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** In MySQL's order. NaN is above every number, as elsewhere in the engine. */
    private enum Rank {
        NULL,
        LEAST_NUMBER,
        NEGATIVE,
        ZERO,
        POSITIVE,
        GREATEST_NUMBER,
        NOT_A_NUMBER,
        STRING,
        OBJECT,
        ARRAY,
        FALSE,
        TRUE;

        @SuppressWarnings("EnumOrdinal") // A key never outlives its query.
        String mark() {
            return String.valueOf((char) ('a' + ordinal()));
        }
    }

    private JsonKeys() {}

    static void register(Connection database) throws SQLException {
        register(database, "json_sort_key", JsonKeys::sortKey);
        register(database, "json_canonical", JsonKeys::canonical);
    }

    private static void register(Connection database, String name, Function<JsonNode, String> key) throws SQLException {
        TextFunction.register(
                database, name, 1, arguments -> parse(arguments.get(0)).map(key));
    }

    static Optional<JsonNode> parse(String text) {
        try {
            return Optional.of(JSON.readTree(text)).filter(value -> !value.isMissingNode());
        } catch (StreamConstraintsException e) {
            throw new TextFunction.Refusal(REFUSAL);
        } catch (JsonProcessingException notJson) {
            return Optional.empty();
        }
    }

    /** No key is the start of another, so those of an array's elements can stand in a row. */
    static String sortKey(JsonNode value) {
        return switch (value.getNodeType()) {
            case NUMBER -> numberKey(value);
            case STRING -> Rank.STRING.mark() + textKey(value.textValue());
            case OBJECT ->
                members(value)
                        .map(member -> Rank.STRING.mark() + textKey(member.getKey()) + sortKey(member.getValue()))
                        .collect(Collectors.joining("", Rank.OBJECT.mark(), String.valueOf(END)));
            case ARRAY ->
                value.valueStream()
                        .map(JsonKeys::sortKey)
                        .collect(Collectors.joining("", Rank.ARRAY.mark(), String.valueOf(END)));
            case BOOLEAN -> (value.booleanValue() ? Rank.TRUE : Rank.FALSE).mark();
            default -> Rank.NULL.mark();
        };
    }

    private static String textKey(String text) {
        StringBuilder key = new StringBuilder(text.length() + 1);
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next <= ESCAPE) {
                key.append(ESCAPE).append((char) ('0' + next));
            } else {
                key.append(next);
            }
        }
        return key.append(END).toString();
    }

    /** The exponent and then the digits. For a negative number they are inverted. */
    private static String numberKey(JsonNode value) {
        if (!isFinite(value)) {
            double number = value.doubleValue();
            return (number < 0 ? Rank.LEAST_NUMBER : number > 0 ? Rank.GREATEST_NUMBER : Rank.NOT_A_NUMBER).mark();
        }
        BigDecimal number = exact(value);
        if (number.signum() == 0) {
            return Rank.ZERO.mark();
        }
        String digits = (EXPONENT_BIAS + number.precision() - number.scale())
                + number.unscaledValue().abs().toString();
        if (number.signum() > 0) {
            return Rank.POSITIVE.mark() + digits + END;
        }
        StringBuilder key = new StringBuilder(Rank.NEGATIVE.mark());
        digits.chars().forEach(digit -> key.append('9' - digit));
        return key.append('~').toString();
    }

    private static String canonical(JsonNode value) {
        return switch (value.getNodeType()) {
            case NUMBER -> isFinite(value) ? spelling(exact(value)) : Double.toString(value.doubleValue());
            case OBJECT ->
                members(value)
                        .map(member -> TextNode.valueOf(member.getKey()) + ":" + canonical(member.getValue()))
                        .collect(Collectors.joining(",", "{", "}"));
            case ARRAY -> value.valueStream().map(JsonKeys::canonical).collect(Collectors.joining(",", "[", "]"));
            default -> value.toString();
        };
    }

    private static String spelling(BigDecimal number) {
        return number.scale() < 0 && number.precision() - number.scale() <= MAX_PLAIN_DIGITS
                ? number.toPlainString()
                : number.toString().replace("E+", "e").replace('E', 'e');
    }

    private static Stream<Map.Entry<String, JsonNode>> members(JsonNode object) {
        return object.propertyStream().sorted(Map.Entry.comparingByKey());
    }

    private static boolean isFinite(JsonNode number) {
        return number.isIntegralNumber() || Double.isFinite(number.doubleValue());
    }

    /** As in MySQL, an integer is exact, and any other number is a double with its shortest spelling. */
    private static BigDecimal exact(JsonNode number) {
        return (number.isIntegralNumber()
                        ? number.decimalValue()
                        : new BigDecimal(NumberOutput.toString(number.doubleValue(), true)))
                .stripTrailingZeros();
    }
}

package io.squire.be.engine;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import com.google.common.primitives.UnsignedBytes;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads JSON, and prints it as MySQL does. */
final class MySqlJson {
    /** MySQL keeps the members of an object in this order. */
    private static final Comparator<String> SHORTEST_FIRST = Comparator.comparing(
            name -> name.getBytes(StandardCharsets.UTF_8),
            Comparator.<byte[]>comparingInt(bytes -> bytes.length)
                    .thenComparing(UnsignedBytes.lexicographicalComparator()));

    /** Beyond so many places on either side of the point, a double gets an exponent. */
    private static final int PLAIN_PLACES = 15;

    private MySqlJson() {}

    static JsonNode parse(String text) {
        return JsonKeys.parse(text)
                .orElseThrow(
                        () -> new TextFunction.Refusal(
                                "An argument of a JSON function is not valid JSON; put a string in double quotes, or filter with json_valid"));
    }

    /** None unless it is an object. */
    static List<String> keys(JsonNode value) {
        return Streams.stream(value.fieldNames()).sorted(SHORTEST_FIRST).toList();
    }

    /** MySQL holds a longer integer as a double. */
    static boolean isInteger(JsonNode value) {
        return value.isIntegralNumber()
                && (value.canConvertToLong()
                        || (value.bigIntegerValue().signum() > 0
                                && value.bigIntegerValue().bitLength() <= Long.SIZE));
    }

    static String quoted(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    static String print(JsonNode value) {
        return print(value, "");
    }

    static String pretty(JsonNode value) {
        return print(value, "\n");
    }

    /** @param newLine with the indentation of the value; empty to print on one line */
    private static String print(JsonNode value, String newLine) {
        if (value.isEmpty()) {
            return value.isNumber() && !isInteger(value) ? real(value.doubleValue()) : value.toString();
        }
        String inner = newLine.isEmpty() ? "" : newLine + "  ";
        Stream<String> parts = value.isArray()
                ? value.valueStream().map(element -> print(element, inner))
                : keys(value).stream().map(name -> quoted(name) + ": " + print(value.get(name), inner));
        return parts.collect(Collectors.joining(
                inner.isEmpty() ? ", " : "," + inner,
                (value.isArray() ? "[" : "{") + inner,
                newLine + (value.isArray() ? "]" : "}")));
    }

    private static String real(double number) {
        if (number == 0 || !Double.isFinite(number)) {
            return Double.toString(number);
        }
        BigDecimal digits = new BigDecimal(NumberOutput.toString(number, true)).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        return exponent < -PLAIN_PLACES || (exponent >= PLAIN_PLACES && digits.scale() <= 0)
                ? digits.movePointLeft(exponent).stripTrailingZeros().toPlainString() + "e" + exponent
                : digits.setScale(Math.max(1, digits.scale())).toPlainString();
    }
}

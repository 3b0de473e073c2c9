package io.squire.be.engine;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import com.google.common.primitives.UnsignedBytes;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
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

    /** Wildcards, several paths and indentation can make a result far longer than its document. */
    private static final int MAX_RESULT_CHARS = 64 << 20;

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
        return print(new StringBuilder(), value, "").toString();
    }

    static String pretty(JsonNode value) {
        return print(new StringBuilder(), value, "\n").toString();
    }

    /** As an array, of which only one element is held at a time. */
    static String printAll(Stream<JsonNode> elements) {
        StringBuilder out = new StringBuilder("[");
        elements.forEach(element -> print(out.append(out.length() == 1 ? "" : ", "), element, ""));
        return out.append(']').toString();
    }

    /** @param newLine with the indentation of the value; empty to print on one line */
    @CanIgnoreReturnValue
    private static StringBuilder print(StringBuilder out, JsonNode value, String newLine) {
        if (out.length() > MAX_RESULT_CHARS) {
            throw new TextFunction.Refusal(
                    "The result of a JSON function has more than " + MAX_RESULT_CHARS + " characters; narrow its path");
        }
        if (value.isEmpty()) {
            return out.append(value.isNumber() && !isInteger(value) ? real(value.doubleValue()) : value.toString());
        }
        String inner = newLine.isEmpty() ? "" : newLine + "  ";
        List<String> names = keys(value);
        out.append(value.isArray() ? '[' : '{');
        for (int i = 0; i < value.size(); i++) {
            out.append(i == 0 ? "" : inner.isEmpty() ? ", " : ",").append(inner);
            if (value.isArray()) {
                print(out, value.get(i), inner);
            } else {
                print(out.append(quoted(names.get(i))).append(": "), value.get(names.get(i)), inner);
            }
        }
        return out.append(newLine).append(value.isArray() ? ']' : '}');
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

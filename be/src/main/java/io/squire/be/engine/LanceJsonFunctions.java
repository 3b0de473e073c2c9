package io.squire.be.engine;

import com.google.common.math.DoubleMath;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.squire.common.plan.JsonPath;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The JSON functions of LanceDB's filters, with Lance's meaning. Each gives text, which the frontend's SQL casts. A value
 * that cannot be converted is NULL, as in later releases of Lance, where LanceDB 0.39 fails the query.
 */
final class LanceJsonFunctions {
    private static final Pattern INTEGER = Pattern.compile("[+-]?\\d+");

    /** What Rust parses as a float. */
    private static final Pattern FLOAT =
            Pattern.compile("(?i)[+-]?((\\d++\\.?\\d*+|\\.\\d++)(e[+-]?\\d++)?|inf|infinity|nan)");

    private LanceJsonFunctions() {}

    static void register(Connection database) throws SQLException {
        byKey(database, "lance_json_get", value -> Optional.of(value.text()));
        byKey(database, "lance_json_get_string", LanceJsonFunctions::string);
        byKey(database, "lance_json_get_int", LanceJsonFunctions::integer);
        byKey(database, "lance_json_get_float", LanceJsonFunctions::real);
        byKey(database, "lance_json_get_bool", LanceJsonFunctions::truth);
        byPath(database, "lance_json_extract", 2, (found, rest) -> extract(found));
        byPath(database, "lance_json_exists", 2, (found, rest) -> Optional.of(String.valueOf(!found.isEmpty())));
        byPath(database, "lance_json_array_length", 2, (found, rest) -> length(found));
        byPath(
                database,
                "lance_json_array_contains",
                3,
                (found, rest) -> Optional.of(String.valueOf(contains(found, rest.get(0)))));
    }

    private static void byKey(Connection database, String name, Function<JsonText, Optional<String>> convert)
            throws SQLException {
        TextFunction.register(
                database,
                name,
                2,
                arguments ->
                        member(JsonText.of(arguments.get(0)), arguments.get(1)).flatMap(convert));
    }

    /** @param answer gets what the path leads to, and the arguments after the path */
    private static void byPath(
            Connection database,
            String name,
            int parameters,
            BiFunction<List<JsonText>, List<String>, Optional<String>> answer)
            throws SQLException {
        TextFunction.register(
                database,
                name,
                parameters,
                arguments -> answer.apply(
                        JsonText.of(arguments.get(0))
                                .at(JsonPath.parse(arguments.get(1)).orElseThrow()),
                        arguments.subList(2, parameters)));
    }

    /** In an array, the key is a position. */
    private static Optional<JsonText> member(JsonText value, String key) {
        Optional<JsonPath.Step> step = value.kind() == JsonText.Kind.ARRAY
                ? Optional.of(key)
                        .filter(text -> !text.startsWith("-"))
                        .flatMap(LanceJsonFunctions::whole)
                        .map(position -> new JsonPath.Element(Ints.saturatedCast(position)))
                : Optional.of(new JsonPath.Member(key));
        return step.flatMap(down -> value.at(down).stream().findFirst());
    }

    private static Optional<String> string(JsonText value) {
        return switch (value.kind()) {
            case STRING, BOOLEAN, NUMBER -> Optional.of(value.content());
            case NULL, ARRAY, OBJECT -> Optional.empty();
        };
    }

    private static Optional<String> integer(JsonText value) {
        return switch (value.kind()) {
            case BOOLEAN -> Optional.of(digit(value));
            case STRING, NUMBER -> whole(value.content()).map(String::valueOf).or(() -> rounded(value.content()));
            case NULL, ARRAY, OBJECT -> Optional.empty();
        };
    }

    private static Optional<String> rounded(String text) {
        return Optional.of(text)
                .filter(FLOAT.asMatchPredicate())
                .map(Doubles::tryParse)
                .filter(number -> Math.abs(number) <= 0x1p63)
                .map(number -> String.valueOf((long) DoubleMath.roundToBigInteger(number, RoundingMode.HALF_UP)
                        .doubleValue()));
    }

    private static Optional<String> real(JsonText value) {
        return switch (value.kind()) {
            case BOOLEAN -> Optional.of(digit(value));
            case STRING, NUMBER -> Optional.of(value.content()).filter(FLOAT.asMatchPredicate());
            case NULL, ARRAY, OBJECT -> Optional.empty();
        };
    }

    private static Optional<String> truth(JsonText value) {
        return switch (value.kind()) {
            case BOOLEAN -> Optional.of(value.text());
            case NUMBER -> Optional.of(String.valueOf(Double.parseDouble(value.text()) != 0));
            case STRING ->
                switch (value.content().toLowerCase(Locale.ROOT)) {
                    case "true", "yes" -> Optional.of("true");
                    case "false", "no" -> Optional.of("false");
                    default -> Optional.empty();
                };
            case NULL, ARRAY, OBJECT -> Optional.empty();
        };
    }

    /** Several values make an array. */
    private static Optional<String> extract(List<JsonText> found) {
        return found.size() > 1
                ? Optional.of(found.stream().map(JsonText::text).collect(Collectors.joining(",", "[", "]")))
                : found.stream().findFirst().map(JsonText::text);
    }

    /** Zero for anything but an array. */
    private static Optional<String> length(List<JsonText> found) {
        return found.stream()
                .findFirst()
                .map(value -> String.valueOf(value.elements().size()));
    }

    private static boolean contains(List<JsonText> found, String wanted) {
        return found.stream()
                .flatMap(value -> value.elements().stream())
                .anyMatch(element ->
                        element.text().equals(wanted) || element.text().equals('"' + wanted + '"'));
    }

    private static String digit(JsonText truth) {
        return truth.text().equals("true") ? "1" : "0";
    }

    private static Optional<Long> whole(String text) {
        return Optional.of(text)
                .filter(INTEGER.asMatchPredicate())
                .map(digits -> Longs.tryParse(digits.startsWith("+") ? digits.substring(1) : digits));
    }
}

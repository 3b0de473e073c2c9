package io.squire.regression.e2e;

import io.squire.regression.e2e.EdgeValues.Family;
import io.squire.regression.e2e.EdgeValues.Kind;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes up conditions on {@link EdgeValues}, from all that Lance may be asked to apply. */
final class RandomConditions {
    private static final List<String> OPERATORS = List.of(" = ", " = ", " != ", " < ", " <= ", " > ", " >= ");
    private static final List<String> PATTERN_PARTS = List.of(
            "%",
            "%",
            "%",
            "_",
            "a",
            "a",
            "b",
            "abc",
            "ABC",
            "tra",
            "\\\\%",
            "\\\\_",
            "\\\\\\\\",
            "é",
            "''",
            "😀",
            "\uDBFF\uDFFF");

    /** @param operands what it computes from a row */
    record Test(String text, List<String> operands) {}

    private final Random random;

    RandomConditions(Random random) {
        this.random = random;
    }

    Kind kind() {
        return pick(EdgeValues.KINDS);
    }

    /** A single test. */
    Test test(Kind kind) {
        String not = pick(List.of(" ", " NOT "));
        if (kind.isList()) {
            String contains = "array_contains(" + kind.path() + ", " + constant(kind.family()) + ")";
            return new Test(
                    pick(List.of(
                            contains,
                            contains,
                            "NOT " + contains,
                            contains + " IS NULL",
                            kind.path() + " IS" + not + "NULL")),
                    List.of());
        }
        Family family = kind.family();
        String value = operand(kind);
        if (family == Family.TEXT && random.nextInt(6) == 0) {
            family = Family.NUMBER;
            value = pick(List.of("length(", "char_length(")) + value + ")";
        }
        String other = operand(column(family));
        int form = random.nextInt(10);
        String text = switch (form) {
            case 0 -> value + " IS" + not + "NULL";
            case 1, 2 -> value + not + "IN (" + constants(family) + ")";
            case 3 -> value + not + "BETWEEN " + constant(family) + " AND " + constant(family);
            case 4 -> value + pick(OPERATORS) + other;
            case 5 ->
                pick(List.of(
                        value + pick(OPERATORS) + other, value + not + "IN (" + other + ", " + constant(family) + ")"));
            case 6 -> constant(family) + pick(OPERATORS) + value;
            case 7, 8 ->
                switch (family) {
                    case TEXT -> value + not + "LIKE '" + several(4, PATTERN_PARTS, "") + "'";
                    case TRUTH -> not + value;
                    default -> value + pick(OPERATORS) + constant(family);
                };
            default -> value + pick(OPERATORS) + constant(family);
        };
        return new Test(text, form == 4 || form == 5 ? List.of(value, other) : List.of(value));
    }

    /** AND, OR, NOT and IS over the tests. */
    String combination(List<String> tests, int depth) {
        if (depth == 0 || random.nextInt(6) == 0) {
            return "(" + pick(tests) + ")";
        }
        String joined = "(" + combination(tests, depth - 1) + pick(List.of(" AND ", " OR "))
                + combination(tests, depth - 1) + ")";
        return pick(List.of(
                joined,
                joined,
                joined,
                "(NOT " + joined + ")",
                "(" + joined + " IS NOT TRUE)",
                "(" + joined + " IS FALSE)"));
    }

    /** Ends with id, so that no two rows tie. */
    String order() {
        return column(pick(List.of(Family.values()))).path()
                + pick(List.of("", " DESC", " NULLS LAST", " DESC NULLS FIRST")) + ", id";
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String operand(Kind kind) {
        if (random.nextInt(3) > 0) {
            return kind.path();
        }
        return switch (kind.family()) {
            case NUMBER -> arithmetic(kind.path(), 2);
            case TEXT ->
                pick(List.of("lower(%s)", "upper(%s)", "lower(upper(%s))")).formatted(kind.path());
            default -> kind.path();
        };
    }

    private String arithmetic(String value, int depth) {
        String other = random.nextBoolean()
                ? column(Family.NUMBER).path()
                : pick(List.of(
                        "1",
                        "-1",
                        "2",
                        "0",
                        "0.1",
                        "1.0",
                        "(1/3)",
                        "1e-31",
                        "NULL",
                        "9223372036854775807",
                        "18446744073709551615"));
        String operator = pick(List.of(" + ", " - ", " * ", " / ", " % "));
        String result = pick(List.of(
                "(" + value + operator + other + ")",
                "(" + value + operator + other + ")",
                "(" + other + operator + value + ")",
                pick(List.of("abs(", "(-")) + value + ")"));
        return depth > 1 && random.nextInt(3) == 0 ? arithmetic(result, depth - 1) : result;
    }

    private Kind column(Family family) {
        return pick(EdgeValues.KINDS.stream()
                .filter(kind -> kind.family() == family && !kind.isList())
                .toList());
    }

    private String constant(Family family) {
        return pick(family.constants);
    }

    /** Lance treats short and long lists differently. */
    private String constants(Family family) {
        return several(pick(List.of(2, 3, 8)), family.constants, ", ");
    }

    private String several(int most, List<String> choices, String separator) {
        return Stream.generate(() -> pick(choices))
                .limit(1 + random.nextInt(most))
                .collect(Collectors.joining(separator));
    }
}

package io.squire.regression.suite;

import com.google.common.base.Splitter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Runs a suite on one connection and compares each answer with what the file expects. */
public final class SuiteRunner {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

    private final Connection connection;
    private final Map<String, String> variables;

    public SuiteRunner(Connection connection, Map<String, String> variables) {
        this.connection = connection;
        this.variables = new HashMap<>(variables);
    }

    /** One text for each statement that gave something else. */
    public List<String> mismatches(Suite suite) {
        List<String> mismatches = new ArrayList<>();
        for (Suite.Step step : suite.steps()) {
            String sql = expand(step.sql());
            Outcome outcome = Outcome.of(connection, sql);
            if (!meets(step, outcome)) {
                mismatches.add("%s:%d: %s%nexpected %s %s%nbut got %s%n"
                        .formatted(suite.name(), step.line(), sql, step.checks(), step.table(), outcome));
            }
        }
        return mismatches;
    }

    private boolean meets(Suite.Step step, Outcome outcome) {
        boolean mayFail = step.checks().stream().anyMatch(check -> check.startsWith("error "));
        return (mayFail || outcome.error().isEmpty())
                && step.checks().stream().allMatch(check -> holds(expand(check), outcome))
                && (step.table().isEmpty() || sameTable(step.table(), outcome.table()));
    }

    private boolean holds(String check, Outcome outcome) {
        List<String> words = Splitter.on(' ').limit(2).splitToList(check);
        String argument = words.size() == 2 ? words.get(1) : "";
        return switch (words.get(0)) {
            case "ok" -> outcome.table().isEmpty();
            case "rows" -> !outcome.table().isEmpty() && outcome.rows().size() == Integer.parseInt(argument);
            case "error" ->
                outcome.error().filter(error -> isError(error, argument)).isPresent();
            case "contains" -> outcome.rows().toString().contains(argument);
            case "lacks" ->
                !outcome.rows().isEmpty() && !outcome.rows().toString().contains(argument);
            case "warning" -> outcome.warnings().stream().anyMatch(warning -> warning.contains(argument));
            case "silent" -> outcome.warnings().isEmpty();
            case "save" -> {
                outcome.rows().forEach(row -> variables.put(argument, row.get(0)));
                yield outcome.rows().size() == 1;
            }
            default -> throw new IllegalArgumentException("Unknown expectation: " + check);
        };
    }

    private static boolean isError(SQLException error, String expected) {
        List<String> parts = Splitter.on(' ').limit(2).splitToList(expected);
        return error.getErrorCode() == Integer.parseInt(parts.get(0))
                && (parts.size() == 1 || String.valueOf(error.getMessage()).contains(parts.get(1)));
    }

    private boolean sameTable(List<List<String>> expected, List<List<String>> actual) {
        return expected.size() == actual.size()
                && IntStream.range(0, expected.size()).allMatch(i -> sameRow(expected.get(i), actual.get(i)));
    }

    private boolean sameRow(List<String> expected, List<String> actual) {
        return expected.size() == actual.size()
                && IntStream.range(0, expected.size())
                        .allMatch(i -> expected.get(i).equals("*")
                                || expand(expected.get(i)).equals(actual.get(i)));
    }

    private String expand(String text) {
        return VARIABLE.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(variables.getOrDefault(found.group(1), found.group())));
    }
}

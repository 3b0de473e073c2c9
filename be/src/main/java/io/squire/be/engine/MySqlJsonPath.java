package io.squire.be.engine;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A path into a JSON value in MySQL's syntax, which has ranges and {@code **}, unlike Lance's. */
record MySqlJsonPath(List<Step> steps) {
    private static final int MAX_STEPS = 100;
    private static final String PLACE = "(\\d{1,9}|last(?:\\s*-\\s*\\d{1,9})?)";
    private static final Pattern STEP =
            Pattern.compile("\\s*(?:\\.\\s*(?:(\"(?:[^\"\\\\]++|\\\\.)*+\")|([^\\s.\\[*\"]+))" + "|\\[\\s*" + PLACE
                    + "(?:\\s+to\\s+" + PLACE + ")?\\s*]|(\\.\\s*\\*|\\[\\s*\\*\\s*]|\\*\\*))");
    private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}_$][\\p{L}\\p{Nd}\\p{M}_$]*");

    static final MySqlJsonPath ALL_BELOW = new MySqlJsonPath(List.of(Wildcard.DESCENDANTS));

    sealed interface Step {}

    private record Member(String name) implements Step {}

    /** A negative place counts from the end, where -1 is the last. */
    private record Elements(int first, int last, boolean isRange) implements Step {}

    private enum Wildcard implements Step {
        MEMBERS,
        ELEMENTS,
        DESCENDANTS
    }

    static MySqlJsonPath parse(String typed) {
        String text = typed.strip();
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(text);
        int at = 1;
        while (at < text.length()
                && steps.size() < MAX_STEPS
                && step.region(at, text.length()).lookingAt()) {
            steps.add(step(step));
            at = step.end();
        }
        if (!text.startsWith("$") || at < text.length() || text.endsWith("**")) {
            throw new TextFunction.Refusal("A JSON path is not valid; write $ and then up to " + MAX_STEPS
                    + " of .name, .\"name\", [0], [last], [1 to 3], .*, [*] and **");
        }
        return new MySqlJsonPath(List.copyOf(steps));
    }

    /** Whether it may lead to several values. */
    boolean isPlural() {
        return steps.stream()
                .anyMatch(step -> step instanceof Wildcard || (step instanceof Elements some && some.isRange()));
    }

    List<JsonNode> values(JsonNode document) {
        return List.copyOf(find(Map.of("$", document)).values());
    }

    /** Follows the path from each of some values. Those and the results are by their own paths. */
    Map<String, JsonNode> find(Map<String, JsonNode> starts) {
        Map<String, JsonNode> found = starts;
        for (Step step : steps) {
            Map<String, JsonNode> next = new LinkedHashMap<>();
            found.forEach((path, value) -> follow(step, path, value, next));
            found = next;
        }
        return found;
    }

    private static void follow(Step step, String path, JsonNode value, Map<String, JsonNode> into) {
        if (step instanceof Member member) {
            if (value.has(member.name())) {
                into.put(below(path, member.name()), value.get(member.name()));
            }
        } else if (step instanceof Elements some) {
            // Any other value counts as an array of itself.
            int size = value.isArray() ? value.size() : 1;
            for (int i = Math.max(0, place(some.first(), size));
                    i <= Math.min(size - 1, place(some.last(), size));
                    i++) {
                into.put(value.isArray() ? path + "[" + i + "]" : path, value.isArray() ? value.get(i) : value);
            }
        } else if (step == Wildcard.DESCENDANTS) {
            if (into.putIfAbsent(path, value) == null) {
                children(path, value).forEach((own, child) -> follow(step, own, child, into));
            }
        } else if (value.isArray() == (step == Wildcard.ELEMENTS)) {
            into.putAll(children(path, value));
        }
    }

    private static Map<String, JsonNode> children(String path, JsonNode value) {
        Map<String, JsonNode> all = new LinkedHashMap<>();
        MySqlJson.keys(value).forEach(name -> all.put(below(path, name), value.get(name)));
        for (int i = 0; value.isArray() && i < value.size(); i++) {
            all.put(path + "[" + i + "]", value.get(i));
        }
        return all;
    }

    private static String below(String path, String name) {
        return path + "." + (PLAIN_NAME.matcher(name).matches() ? name : MySqlJson.quoted(name));
    }

    private static int place(int stated, int size) {
        return stated < 0 ? size + stated : stated;
    }

    private static Step step(Matcher found) {
        String quoted = found.group(1);
        String name = found.group(2);
        String first = found.group(3);
        String last = found.group(4);
        if (quoted != null || name != null) {
            return new Member(
                    quoted == null
                            ? requireNonNull(name)
                            : MySqlJson.parse(quoted).asText());
        } else if (first != null) {
            return new Elements(place(first), place(last == null ? first : last), last != null);
        }
        return switch (requireNonNull(found.group(5)).charAt(0)) {
            case '.' -> Wildcard.MEMBERS;
            case '[' -> Wildcard.ELEMENTS;
            default -> Wildcard.DESCENDANTS;
        };
    }

    private static int place(String text) {
        int number = Integer.parseInt("0" + CharMatcher.inRange('0', '9').retainFrom(text));
        return text.startsWith("last") ? -1 - number : number;
    }
}

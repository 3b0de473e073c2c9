package io.squire.be.engine;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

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

    /** A value at its place in a document. There is one object for each place, so a set of them has no duplicate. */
    static final class Node {
        final JsonNode value;
        private final Supplier<String> path;
        private final Supplier<Map<String, Node>> members = Suppliers.memoize(this::members);
        private final Supplier<List<Node>> elements = Suppliers.memoize(this::elements);

        Node(JsonNode document) {
            this(document, () -> "$");
        }

        private Node(JsonNode value, Supplier<String> path) {
            this.value = value;
            this.path = path;
        }

        String path() {
            return path.get();
        }

        private Collection<Node> children() {
            return value.isArray() ? elements.get() : members.get().values();
        }

        private Map<String, Node> members() {
            return Maps.toMap(
                    MySqlJson.keys(value),
                    name -> new Node(
                            value.get(name),
                            () -> path() + "." + (PLAIN_NAME.matcher(name).matches() ? name : MySqlJson.quoted(name))));
        }

        /** Any other value counts as an array of itself. */
        private List<Node> elements() {
            return value.isArray()
                    ? IntStream.range(0, value.size())
                            .mapToObj(i -> new Node(value.get(i), () -> path() + "[" + i + "]"))
                            .toList()
                    : List.of(this);
        }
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
        return find(Set.of(new Node(document))).stream().map(node -> node.value).toList();
    }

    Set<Node> find(Set<Node> starts) {
        Set<Node> found = starts;
        for (Step step : steps) {
            Set<Node> next = new LinkedHashSet<>();
            found.forEach(node -> follow(step, node, next));
            found = next;
        }
        return found;
    }

    private static void follow(Step step, Node node, Set<Node> into) {
        if (step instanceof Member member) {
            Optional.ofNullable(node.members.get().get(member.name())).ifPresent(into::add);
        } else if (step instanceof Elements some) {
            List<Node> all = node.elements.get();
            int last = Math.min(all.size() - 1, place(some.last(), all.size()));
            for (int i = Math.max(0, place(some.first(), all.size())); i <= last; i++) {
                into.add(all.get(i));
            }
        } else if (step == Wildcard.DESCENDANTS) {
            if (into.add(node)) {
                node.children().forEach(child -> follow(step, child, into));
            }
        } else if (node.value.isArray() == (step == Wildcard.ELEMENTS)) {
            into.addAll(node.children());
        }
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

package io.squire.common.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A path into a JSON value, in the part of Lance's syntax that has members, positions and wildcards. */
public record JsonPath(List<Step> steps) {
    private static final Pattern STEP = Pattern.compile(
            "\\.([\\p{L}_][\\p{L}\\p{Nd}_]*)|\\.\"([^\"\\\\]+)\"|\\[\"([^\"\\\\]+)\"]|\\[(\\d{1,9})]|\\.\\*|\\[\\*]");

    private static final int NAME_GROUPS = 3;

    /** One level down. */
    public sealed interface Step {}

    public record Member(String name) implements Step {}

    /** The first is at 0. */
    public record Element(int position) implements Step {}

    public record AllMembers() implements Step {}

    public record AllElements() implements Step {}

    /** Empty for any other syntax. */
    public static Optional<JsonPath> parse(String text) {
        if (!text.startsWith("$")) {
            return Optional.empty();
        }
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(text);
        for (int at = 1; at < text.length(); at = step.end()) {
            if (!step.region(at, text.length()).lookingAt()) {
                return Optional.empty();
            }
            steps.add(step(step));
        }
        return Optional.of(new JsonPath(List.copyOf(steps)));
    }

    private static Step step(Matcher found) {
        String position = found.group(NAME_GROUPS + 1);
        if (position != null) {
            return new Element(Integer.parseInt(position));
        }
        return IntStream.rangeClosed(1, NAME_GROUPS)
                .filter(group -> found.start(group) >= 0)
                .<Step>mapToObj(group -> new Member(found.group(group)))
                .findFirst()
                .orElseGet(() -> found.group().startsWith(".") ? new AllMembers() : new AllElements());
    }
}

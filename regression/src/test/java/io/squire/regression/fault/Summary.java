package io.squire.regression.fault;

import io.squire.regression.cluster.Answer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The table that a run prints. */
final class Summary {
    private static final String LINE = "%-14s %6s %5s %5s %5s %5s %10s %14s %13s %9s %8s %9s%n";

    private Summary() {}

    static String of(List<Outcome> all) {
        List<Outcome> struck = all.stream().filter(Outcome::struck).toList();
        StringBuilder table = new StringBuilder(LINE.formatted(
                "fault",
                "count",
                "OK",
                "5108",
                "5104",
                "lost",
                "COMMITTED",
                "NOT_COMMITTED",
                "late writers",
                "median s",
                "worst s",
                "problems"));
        struck.stream()
                .collect(Collectors.groupingBy(
                        outcome ->
                                outcome.fault().blow() + " " + outcome.fault().victim(),
                        TreeMap::new,
                        Collectors.toList()))
                .forEach((name, group) -> table.append(line(name, group)));
        table.append(line("all", struck));
        return table.append("Judged too, but ended before their step: " + (all.size() - struck.size()) + "\n")
                .toString();
    }

    private static String line(String name, List<Outcome> group) {
        List<Duration> times = group.stream().map(Outcome::settling).sorted().toList();
        return LINE.formatted(
                name,
                group.size(),
                count(group, outcome -> outcome.answer() == Answer.OK || outcome.answer() == 5105),
                count(group, outcome -> outcome.answer() == 5108),
                count(group, outcome -> outcome.answer() == 5104),
                count(group, outcome -> outcome.answer() == Answer.CONNECTION_LOST),
                count(group, outcome -> outcome.state().equals("COMMITTED")),
                count(group, outcome -> outcome.state().equals("NOT_COMMITTED")),
                count(group, Outcome::lateWriter),
                seconds(times, times.size() / 2),
                seconds(times, times.size() - 1),
                count(group, outcome -> !outcome.problems().isEmpty()));
    }

    private static long count(List<Outcome> group, Predicate<Outcome> condition) {
        return group.stream().filter(condition).count();
    }

    private static String seconds(List<Duration> times, int index) {
        return times.isEmpty()
                ? "-"
                : String.format(Locale.ROOT, "%.1f", times.get(index).toMillis() / 1000.0);
    }
}

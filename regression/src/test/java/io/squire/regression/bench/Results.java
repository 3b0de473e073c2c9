package io.squire.regression.bench;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The rows that the cases have measured beside LanceDB, as one table in Markdown with the worst ratio first. */
final class Results {
    private final List<Line> lines = new ArrayList<>();

    private record Line(
            String work, String via, double millis, double lanceDbMillis, double otherMillis, String note) {}

    void add(String work, String via, double millis, double lanceDbMillis, String note) {
        add(work, via, millis, lanceDbMillis, Double.NaN, note);
    }

    /** @param otherMillis those of another release of Squire, or NaN */
    void add(String work, String via, double millis, double lanceDbMillis, double otherMillis, String note) {
        lines.add(new Line(work, via, millis, lanceDbMillis, otherMillis, note));
    }

    @Override
    public String toString() {
        boolean beside = lines.stream().anyMatch(line -> !Double.isNaN(line.otherMillis()));
        return lines.isEmpty()
                ? ""
                : lines.stream()
                        .sorted(Comparator.comparingDouble(line -> line.lanceDbMillis() / line.millis()))
                        .map(line -> String.format(
                                Locale.ROOT,
                                "| %s | %s | %s | %s | %.2f |%s %s |%n",
                                line.work(),
                                line.via(),
                                time(line.millis()),
                                time(line.lanceDbMillis()),
                                line.lanceDbMillis() / line.millis(),
                                !beside
                                        ? ""
                                        : Double.isNaN(line.otherMillis())
                                                ? " |"
                                                : String.format(
                                                        Locale.ROOT, " %.2f |", line.millis() / line.otherMillis()),
                                line.note()))
                        .collect(Collectors.joining(
                                "",
                                "| Work | Through | Squire | LanceDB | Times as fast |%s Note |%n%s|%n"
                                        .formatted(
                                                beside ? " Time over the other release's |" : "",
                                                "|---".repeat(beside ? 7 : 6)),
                                ""));
    }

    private static String time(double millis) {
        return millis >= 1000
                ? String.format(Locale.ROOT, "%.1f s", millis / 1000)
                : String.format(Locale.ROOT, millis >= 10 ? "%.0f ms" : "%.2f ms", millis);
    }
}

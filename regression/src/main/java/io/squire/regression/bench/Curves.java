package io.squire.regression.bench;

import com.google.common.collect.ImmutableList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Formatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Recall against the searches a second of one client, as SVG. */
final class Curves {
    private static final int WIDTH = 520;
    private static final int HEIGHT = 280;
    private static final double LEAST_RECALL = 0.8;
    private static final ImmutableList<String> COLOURS = ImmutableList.of("#d55e00", "#e69f00", "#009e73", "#0072b2");

    private Curves() {}

    record Point(String label, double recall, double millis) {}

    /** The quickest that reaches a recall, or else the one that comes closest. */
    static Point cheapest(List<Point> points, double recall) {
        return points.stream()
                .filter(point -> point.recall() >= recall)
                .min(Comparator.comparingDouble(Point::millis))
                .orElseGet(() -> Collections.max(points, Comparator.comparingDouble(Point::recall)));
    }

    static String of(Map<String, List<Point>> sides) {
        StringBuilder svg = new StringBuilder(
                "<svg xmlns='http://www.w3.org/2000/svg' width='620' height='370' font-family='sans-serif' font-size='12'><title>Recall against searches a second</title><rect width='620' height='370' fill='white'/><g transform='translate(75 40)'>\n");
        Formatter out = new Formatter(svg, Locale.ROOT);
        for (int rate : List.of(100, 300, 1000, 3000, 10_000, 30_000)) {
            out.format(
                    "<path d='M0 %.0fh%d' stroke='#ddd'/><text x='-8' y='%1$.0f' dy='4' text-anchor='end'>%,d</text>%n",
                    y(1000.0 / rate), WIDTH, rate);
        }
        for (double recall : List.of(0.8, 0.85, 0.9, 0.95, 1.0)) {
            out.format(
                    "<path d='M%.0f 0v%d' stroke='#ddd'/><text x='%1$.0f' y='%2$d' dy='17' text-anchor='middle'>%.2f</text>%n",
                    x(recall), HEIGHT, recall);
        }
        out.format(
                "<text x='260' y='318' text-anchor='middle'>recall@10</text><text transform='translate(-58 140) rotate(-90)' text-anchor='middle'>searches a second, one client</text>%n");
        int side = 0;
        for (Map.Entry<String, List<Point>> entry : sides.entrySet()) {
            out.format(
                    "<text x='%d' y='-16' fill='%s' font-weight='bold'>%s</text><polyline fill='none' stroke='%2$s' stroke-width='2' points='",
                    135 * side, COLOURS.get(side++), entry.getKey());
            entry.getValue().stream()
                    .filter(point ->
                            point.recall() >= LEAST_RECALL && point.equals(cheapest(entry.getValue(), point.recall())))
                    .sorted(Comparator.comparingDouble(Point::recall))
                    .forEach(point -> out.format("%.0f,%.0f ", x(point.recall()), y(point.millis())));
            out.format("'/>%n");
        }
        return svg + "</g></svg>\n";
    }

    private static double x(double recall) {
        return WIDTH * (recall - LEAST_RECALL) / (1 - LEAST_RECALL);
    }

    private static double y(double millis) {
        return HEIGHT * (1 - Math.log(1000 / millis / 70) / Math.log(500));
    }
}

package io.squire.regression.bench;

import com.google.errorprone.annotations.FormatMethod;
import java.util.DoubleSummaryStatistics;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;

/** Recall against build time as SVG, with one panel for each workload. */
final class Plot {
    private static final int COLUMNS = 2;
    private static final int PANEL_WIDTH = 440;
    private static final int PANEL_HEIGHT = 280;
    private static final int LEGEND_HEIGHT = 40;
    private static final int LEFT = 70;
    private static final int TOP = 30;
    private static final int WIDTH = 345;
    private static final int HEIGHT = 195;
    private static final int RECALL_TICKS = 4;

    private final StringBuilder svg = new StringBuilder();

    private Plot() {}

    static String of(List<List<Series>> races) {
        Plot plot = new Plot();
        int width = COLUMNS * PANEL_WIDTH;
        int height = LEGEND_HEIGHT + (races.size() + COLUMNS - 1) / COLUMNS * PANEL_HEIGHT;
        plot.add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
                width, height);
        plot.add("<title>Recall against build time</title><rect width='%d' height='%d' fill='white'/>", width, height);
        int x = LEFT;
        for (Contender contender : EnumSet.range(Contender.SQUIRE, Contender.LANCEDB_LIGHT)) {
            plot.marker(contender, x, 20);
            plot.text(x + 12, 24, "start", contender.title);
            x += 140;
        }
        DoubleSummaryStatistics seconds = races.stream()
                .flatMap(List::stream)
                .mapToDouble(Series::seconds)
                .summaryStatistics();
        for (int i = 0; i < races.size(); i++) {
            plot.add(
                    "<g transform='translate(%d %d)'>",
                    i % COLUMNS * PANEL_WIDTH + LEFT, LEGEND_HEIGHT + i / COLUMNS * PANEL_HEIGHT + TOP);
            plot.panel(races.get(i), seconds.getMin() / 1.5, seconds.getMax() * 1.5);
            plot.add("</g>");
        }
        return plot.svg + "</svg>\n";
    }

    private void panel(List<Series> race, double fastest, double slowest) {
        DoubleSummaryStatistics recalls =
                race.stream().mapToDouble(Series::recall).summaryStatistics();
        // Whole hundredths, with room above and below the points.
        double step = Math.max(2, Math.ceil((recalls.getMax() - recalls.getMin()) * 100 / (RECALL_TICKS - 2))) / 100;
        double lowest = Math.floor(recalls.getMin() / step - 0.5) * step;
        DoubleUnaryOperator x = seconds -> WIDTH * Math.log(seconds / fastest) / Math.log(slowest / fastest);
        DoubleUnaryOperator y = recall -> HEIGHT * (1 - (recall - lowest) / (step * RECALL_TICKS));

        add(
                "<text y='-10' font-size='14' font-weight='bold'>%s</text>",
                race.get(0).workload().title);
        add("<text transform='translate(-45 %d) rotate(-90)' text-anchor='middle'>recall@10</text>", HEIGHT / 2);
        text(WIDTH / 2.0, HEIGHT + 36, "middle", "build time in seconds (log scale)");
        for (int tick = 0; tick <= RECALL_TICKS; tick++) {
            double recall = lowest + tick * step;
            add("<path d='M0 %.1fh%d' stroke='#ddd'/>", y.applyAsDouble(recall), WIDTH);
            text(-8, y.applyAsDouble(recall) + 4, "end", String.format(Locale.ROOT, "%.2f", recall));
        }
        for (int seconds : List.of(1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)) {
            if (seconds >= fastest && seconds <= slowest) {
                add("<path d='M%.1f 0v%d' stroke='#ddd'/>", x.applyAsDouble(seconds), HEIGHT);
                text(x.applyAsDouble(seconds), HEIGHT + 17, "middle", Integer.toString(seconds));
            }
        }
        race.forEach(series ->
                marker(series.contender(), x.applyAsDouble(series.seconds()), y.applyAsDouble(series.recall())));
    }

    /** Shapes differ as well as colours. A light peer is hollow. */
    private void marker(Contender contender, double x, double y) {
        record Style(String colour, String outline) {}
        Style style = switch (contender) {
            case SQUIRE, ONE_PINNED, TWO_PINNED -> new Style("#d55e00", "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0");
            case LANCE, LANCE_LIGHT -> new Style("#0072b2", "m-5-5h10v10h-10");
            case LANCEDB, LANCEDB_LIGHT -> new Style("#009e73", "m0-6l6 11h-12");
        };
        add(
                "<path d='M%.1f %.1f%sz' stroke='%s' stroke-width='2' fill='%s'/>",
                x, y, style.outline(), style.colour(), contender.isLight() ? "none" : style.colour());
    }

    private void text(double x, double y, String anchor, String text) {
        add("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor, text);
    }

    @FormatMethod
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}

package io.squire.regression.bench;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables and the plot, from the latest measurements of every case. */
final class Report {
    private Report() {}

    /** Gives the tables. */
    @CanIgnoreReturnValue
    static String write(Path folder) throws IOException {
        Map<Case, List<Series>> cases = new EnumMap<>(Case.class);
        for (Case each : EnumSet.complementOf(EnumSet.of(Case.KERNEL))) {
            cases.put(each, Series.of(each.resultsIn(folder).read(Shot.class)));
        }
        List<List<Series>> races = cases.values().stream()
                .filter(race ->
                        race.stream().anyMatch(series -> series.contender().isPeer()))
                .toList();
        String tables = Stream.of(
                        ratios(races),
                        peers(races),
                        phases(races),
                        kernel(Case.KERNEL.resultsIn(folder).read(Rate.class)),
                        backends(cases.getOrDefault(Case.BACKENDS, List.of())),
                        growth(cases.getOrDefault(Case.GROWTH, List.of())),
                        builds(cases))
                .map(Markdown::toString)
                .collect(Collectors.joining());
        Files.writeString(folder.resolve("results.md"), tables);
        Files.writeString(
                folder.resolve("recall.svg"),
                Plot.of(races.stream()
                        .map(race -> race.stream()
                                .filter(series -> series.first().finished())
                                .toList())
                        .toList()));
        return tables;
    }

    /** In each race Squire comes first. */
    static Markdown ratios(List<List<Series>> races) {
        Markdown table = new Markdown(
                "Against the faster peer",
                "Data",
                "Faster peer",
                "Squire is faster by",
                "Squire's recall, less the peer's");
        for (List<Series> race : races) {
            Series squire = race.get(0);
            for (boolean light : List.of(false, true)) {
                race.stream()
                        .filter(series -> series.contender().isPeer()
                                && series.contender().isLight() == light)
                        .min(Comparator.comparingDouble(Series::seconds))
                        .ifPresent(peer -> table.row(
                                "%s | %s | %s%.1fx | %s",
                                squire.workload().title,
                                peer.contender().title,
                                peer.median().bound(),
                                peer.seconds() / squire.seconds(),
                                peer.median().finished()
                                        ? String.format(Locale.ROOT, "%+.3f", squire.recall() - peer.recall())
                                        : ""));
            }
        }
        return table;
    }

    private static Markdown peers(List<List<Series>> races) {
        Markdown table = new Markdown("Every peer", "Data", "Built by", "Time", "Times Squire's", "Recall@10");
        for (List<Series> race : races) {
            for (Series series : race) {
                Shot shot = series.median();
                table.row(
                        "%s | %s | %s%.1f s | %s%.1f | %s",
                        shot.workload().title,
                        shot.contender().title,
                        shot.bound(),
                        shot.seconds(),
                        shot.bound(),
                        shot.seconds() / race.get(0).seconds(),
                        recall(series.first()));
            }
        }
        return table;
    }

    /** All but training and encoding counts as Lance's, and so does a scan of the column. */
    static Markdown phases(List<List<Series>> races) {
        Markdown table = new Markdown(
                "Squire's phases",
                "Data",
                "Sampling",
                "Training",
                "Encoding",
                "Writing",
                "The rest",
                "Scan alone",
                "Share in Lance");
        for (List<Series> race : races) {
            Series squire = race.get(0);
            double outside = squire.seconds() - squire.phase("training") - squire.phase("encoding");
            table.row(
                    "%s | %.2f s | %.2f s | %.2f s | %.2f s | %.2f s | %.2f s | %.0f%%",
                    squire.workload().title,
                    squire.phase("sampling"),
                    squire.phase("training"),
                    squire.phase("encoding"),
                    squire.phase("writing"),
                    outside - squire.phase("sampling") - squire.phase("writing"),
                    squire.phase("reading"),
                    100 * (outside + squire.phase("reading")) / squire.seconds());
        }
        return table;
    }

    private static Markdown kernel(List<Rate> rates) {
        Markdown table = new Markdown("Kernel", "Centroids x dimensions", "GFLOP/s", "The FMA loop's", "Share");
        rates.forEach(rate -> table.row(
                "%s | %.0f | %.0f | %.0f%%",
                rate.shape(), rate.gflops(), rate.peakGflops(), 100 * rate.gflops() / rate.peakGflops()));
        return table;
    }

    private static String recall(Shot shot) {
        return shot.recall() == null ? "" : String.format(Locale.ROOT, "%.3f", shot.recall());
    }

    private static Markdown backends(List<Series> clusters) {
        Markdown table = new Markdown(
                "Backends", "Cluster", "Segments", "Staging", "Faster by", "With training", "Faster by", "Recall@10");
        for (Series cluster : clusters) {
            Series one = clusters.get(0);
            double staging = cluster.seconds() - cluster.training();
            table.row(
                    "%s | %d | %.1f s | %.2fx | %.1f s | %.2fx | %.3f",
                    cluster.contender().title,
                    cluster.median().segments(),
                    staging,
                    (one.seconds() - one.training()) / staging,
                    cluster.seconds(),
                    one.seconds() / cluster.seconds(),
                    cluster.recall());
        }
        return table;
    }

    private static Markdown growth(List<Series> sizes) {
        Markdown table = new Markdown("Growth", "Data", "Time", "Slower by", "Peak resident", "Peak allocated", "Cap");
        for (Series size : sizes) {
            Meter.Usage usage = size.first().usage();
            table.row(
                    "%s | %.1f s | %.1fx | %d MiB | %d MiB | %d MiB",
                    size.workload().title,
                    size.seconds(),
                    size.seconds() / sizes.get(0).seconds(),
                    usage.residentMib(),
                    usage.dataMib(),
                    usage.capMib());
        }
        return table;
    }

    private static Markdown builds(Map<Case, List<Series>> cases) {
        Markdown table = new Markdown(
                "Every build",
                "Case",
                "Data",
                "Built by",
                "Seconds",
                "Recall@10",
                "CPU seconds",
                "CPU seconds of others");
        cases.forEach((name, all) -> all.stream()
                .flatMap(series -> series.shots().stream())
                .forEach(shot -> table.row(
                        "%s | %s | %s | %s%.1f | %s | %.1f | %.1f",
                        name,
                        shot.workload().title,
                        shot.contender().title,
                        shot.bound(),
                        shot.seconds(),
                        recall(shot),
                        shot.usage().ownCpu(),
                        shot.usage().otherCpu())));
        return table;
    }
}

package io.squire.regression.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.bench.ReadKind.Read;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import io.squire.regression.lancedb.Timed;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times reads through SQL and {@code db://} beside LanceDB in process. All sides take turns, so that they meet the same machine. */
final class ReadTimes {
    private static final double RECALL = 0.95;
    private static final int TURN = 20;
    private static final int JUDGED = 100;
    private static final int FIRST_SEARCHES = 1000;
    private static final int FIRST_JUDGED = 300;

    /** For each kind of read and each Squire. */
    private static final Duration WARM_UP = Duration.ofSeconds(5);

    private static final Duration MEASURED = Duration.ofSeconds(5);
    private static final List<String> INTERFACES = List.of("SQL", "`db://`");
    private static final Map<String, ?> OWN_HANDLE = Map.of("options", Map.of());
    private static final Timed NOTHING = new Timed(0, List.of());

    private final WordNet table;
    private final Results results;
    private final Path scratch;
    private final List<Optional<Path>> releases;
    private final Random random = new Random(1);

    /** @param other a package that takes turns with this checkout */
    ReadTimes(WordNet table, Results results, Path scratch, Optional<Path> other) {
        this.table = table;
        this.results = results;
        this.scratch = scratch;
        this.releases = other.isEmpty() ? List.of(other) : List.of(Optional.empty(), other);
    }

    /** Every kind of read, once the indexes have become resident by themselves. */
    void warm() throws Exception {
        try (Sides sides = new Sides("")) {
            sides.index();
            sides.measure(List.of(ReadKind.values()), "");
        }
    }

    /** A join that searches for each row, and counts and facets over every match. */
    void application() throws Exception {
        try (Sides sides = new Sides("")) {
            sides.index();
            ApplicationTimes times = new ApplicationTimes(table, sides.squires.get(0), results, random);
            times.joins(vectors -> sides.ofLanceDb(ReadKind.BATCH, List.of(new Read("", ReadKind.batch(vectors))))
                    .medianMillis());
            times.facets();
        }
    }

    /** The first searches after a restart, and searches with nothing resident. */
    void cold() throws Exception {
        Map<String, ?> settings;
        try (Sides sides = new Sides("resident_memory_limit = 0")) {
            sides.index();
            sides.measure(List.of(ReadKind.VECTOR, ReadKind.TEXT), ", not resident");
            settings = sides.settings;
        }
        List<Read> reads = reads(ReadKind.VECTOR, FIRST_SEARCHES);
        Timed theirs;
        try (LanceDbDriver driver = new LanceDbDriver()) {
            theirs = driver.open(scratch.resolve("t.lance"))
                    .time(Lists.transform(reads, read -> read.with(settings)), 1, OWN_HANDLE);
        }
        List<List<Integer>> nearest = List.of();
        List<Timed> curves = new ArrayList<>(List.of(theirs));
        // The first of these starts writes the segments that the second finds.
        for (String when : List.of(" with an empty cache", " after a restart")) {
            List<Timed> ours = new ArrayList<>();
            for (Optional<Path> release : releases) {
                try (Server squire = start(release, "")) {
                    ours.add(squire.timeSql(Lists.transform(reads, Read::sql), false));
                    if (nearest.isEmpty()) {
                        nearest = squire.nearest(reads.subList(0, FIRST_JUDGED));
                    }
                }
            }
            add(
                    "The first vector search" + when,
                    "SQL",
                    ours,
                    theirs,
                    timed -> timed.answers().get(0).millis(),
                    "");
            add(
                    "The first thousand" + when,
                    "SQL",
                    ours,
                    theirs,
                    timed -> 1000 * timed.seconds(),
                    String.format(
                            Locale.ROOT,
                            "Recall of the first %d: %.3f",
                            FIRST_JUDGED,
                            Timed.of(ours.get(0).answers().subList(0, FIRST_JUDGED))
                                    .recall(nearest)));
            curves.add(ours.get(0));
        }
        System.out.println(plot(curves));
    }

    /** In Mermaid's syntax. Each point is the median of the searches since the one before. */
    private static String plot(List<Timed> curves) {
        List<Integer> counts = List.of(1, 2, 5, 10, 20, 50, 100, 200, 500, FIRST_SEARCHES);
        return curves.stream()
                .map(curve -> IntStream.range(0, counts.size())
                        .mapToObj(i -> String.format(
                                Locale.ROOT,
                                "%.1f",
                                Timed.of(curve.answers().subList(i == 0 ? 0 : counts.get(i - 1), counts.get(i)))
                                        .medianMillis()))
                        .toList())
                .map(millis -> "  line " + millis)
                .collect(Collectors.joining(
                        "\n",
                        "xychart-beta\n  x-axis \"Searches so far\" " + counts + "\n  y-axis \"Milliseconds\"\n",
                        ""));
    }

    private Server start(Optional<Path> release, String setting) throws IOException, SQLException {
        return new Server(scratch.resolve(release.isEmpty() ? "this" : "other"), release, setting);
    }

    private List<Read> reads(ReadKind kind, int count) {
        return Stream.generate(() -> kind.next(table, random)).limit(count).toList();
    }

    private void add(
            String work, String via, List<Timed> ours, Timed theirs, ToDoubleFunction<Timed> millis, String note) {
        results.add(
                work,
                via,
                millis.applyAsDouble(ours.get(0)),
                millis.applyAsDouble(theirs),
                ours.size() > 1 ? millis.applyAsDouble(ours.get(1)) : Double.NaN,
                note);
    }

    /** LanceDB and each Squire, with a table of its own. */
    private final class Sides implements AutoCloseable {
        private final LanceDbDriver driver = new LanceDbDriver();
        private final LanceDbTable lanceDb = table.indexedByLanceDb(driver, scratch);
        private final List<Server> squires = new ArrayList<>();
        private Map<String, ?> settings = Map.of();

        Sides(String setting) throws IOException, SQLException {
            for (Optional<Path> release : releases) {
                squires.add(start(release, setting));
            }
        }

        void index() throws IOException, SQLException {
            for (Server squire : squires) {
                table.indexIn(squire);
            }
            settings = cheapestSettings();
        }

        /** The bulk reads come last, since they empty the processor's caches and fill the heap. */
        void measure(List<ReadKind> kinds, String suffix) throws SQLException {
            for (ReadKind kind : kinds) {
                if (!kind.isBulk()) {
                    takeTurns(kind, WARM_UP, false);
                }
            }
            for (ReadKind kind : kinds) {
                Timed[][] times = takeTurns(kind, MEASURED, true);
                String note = kind.isApproximate() ? recalls(kind) : "";
                for (int via = 0; via < INTERFACES.size(); via++) {
                    add(
                            kind.label + suffix,
                            INTERFACES.get(via),
                            List.of(times[via]),
                            times[INTERFACES.size()][0],
                            Timed::medianMillis,
                            note);
                }
            }
        }

        /** By interface and then by Squire. LanceDB's own times follow as a further interface. */
        @CanIgnoreReturnValue
        private Timed[][] takeTurns(ReadKind kind, Duration length, boolean withLanceDb) throws SQLException {
            Timed[][] times = new Timed[INTERFACES.size() + 1][squires.size()];
            Stream.of(times).forEach(row -> Arrays.fill(row, NOTHING));
            Stopwatch time = Stopwatch.createStarted();
            for (int round = 0;
                    round < 2 || time.elapsed().compareTo(length.multipliedBy(squires.size())) < 0;
                    round++) {
                for (int via = 0; via < INTERFACES.size(); via++) {
                    List<Read> reads = reads(kind, kind.isLong() ? 1 : TURN);
                    Timed theirs = withLanceDb || round == 0 ? ofLanceDb(kind, reads) : NOTHING;
                    times[INTERFACES.size()][0] = times[INTERFACES.size()][0].plus(theirs);
                    for (int turn = 0; turn < squires.size(); turn++) {
                        int side = (round + turn) % squires.size();
                        Timed ours = via == 0
                                ? squires.get(side).timeSql(Lists.transform(reads, Read::sql), kind.isBulk())
                                : squires.get(side).timeRemote(driver, "t", Lists.transform(reads, Read::request));
                        check(kind, ours, theirs);
                        times[via][side] = times[via][side].plus(ours);
                    }
                }
            }
            return times;
        }

        private Timed ofLanceDb(ReadKind kind, List<Read> reads) {
            return lanceDb.time(
                    Lists.transform(reads, read -> read.with(kind == ReadKind.EXACT ? Map.of() : settings)),
                    1,
                    OWN_HANDLE);
        }

        private void check(ReadKind kind, Timed ours, Timed theirs) {
            if (kind.isDeterministic() && !theirs.answers().isEmpty()) {
                assertThat(ids(ours)).as(kind.label).isEqualTo(ids(theirs));
            }
            assertThat(ids(ours)).as(kind.label).anyMatch(ids -> !ids.isEmpty());
        }

        private String recalls(ReadKind kind) throws SQLException {
            List<Read> reads = reads(kind, JUDGED);
            List<List<Integer>> nearest = exact(reads);
            return String.format(
                    Locale.ROOT,
                    "Recall %.3f; LanceDB's %.3f",
                    squires.get(0)
                            .timeSql(Lists.transform(reads, Read::sql), false)
                            .recall(nearest),
                    ofLanceDb(kind, reads).recall(nearest));
        }

        /** By Squire's exact search. On a large table, LanceDB's takes seconds for each query. */
        private List<List<Integer>> exact(List<Read> reads) throws SQLException {
            return squires.get(0).nearest(reads);
        }

        /** The quickest that reach the recall, on queries that are not timed later. */
        private Map<String, ?> cheapestSettings() throws SQLException {
            List<Read> reads = reads(ReadKind.VECTOR, JUDGED);
            List<List<Integer>> nearest = exact(reads);
            Map<Double, Map<String, ?>> byTime = new TreeMap<>();
            for (int refine : List.of(5, 10, 20, 40, 80, 160)) {
                for (int probes : List.of(6, 8, 12, 16, 24, 32, 48, 64, 96, 128)) {
                    Map<String, ?> tried = Map.of("probes", probes, "refineFactor", refine);
                    Timed timed = lanceDb.time(Lists.transform(reads, read -> read.with(tried)), 1, OWN_HANDLE);
                    if (timed.recall(nearest) >= RECALL) {
                        byTime.put(timed.medianMillis(), tried);
                        break;
                    }
                }
                if (byTime.size() == 2) {
                    break;
                }
            }
            assertThat(byTime)
                    .as("LanceDB's settings with a recall of %s", RECALL)
                    .isNotEmpty();
            return byTime.values().iterator().next();
        }

        private static List<List<Integer>> ids(Timed timed) {
            return Lists.transform(timed.answers(), Timed.Found::ids);
        }

        @Override
        public void close() throws SQLException {
            driver.close();
            for (Server squire : squires) {
                squire.close();
            }
        }
    }
}

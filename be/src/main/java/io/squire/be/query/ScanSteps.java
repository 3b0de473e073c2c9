package io.squire.be.query;

import io.squire.be.exec.Profile;
import io.squire.be.exec.Profile.Cost;
import io.squire.be.exec.Profile.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The lines that EXPLAIN ANALYZE adds to the plan of one scan. The plan says what served each step, and the profile what it took. */
final class ScanSteps {
    /** A line of a plan names what serves a search or a filter in its first parentheses. */
    private static final Pattern SEARCH = Pattern.compile(" *(?:Vector|Full-text) search \\(([^)]*)");

    private static final Pattern FILTER = Pattern.compile(" *(?:Filter|Prefilter) \\(([^)]*)");

    private ScanSteps() {}

    /** @param fellBack whether a search read the table for want of a usable index */
    static List<String> of(List<String> plan, Profile profile, boolean fellBack) {
        List<String> searches = sources(SEARCH, plan);
        Optional<String> filter = sources(FILTER, plan).stream().findFirst();
        Optional<Cost> inMemory = profile.cost(Step.FILTER_IN_MEMORY);
        Optional<Cost> inLance = profile.cost(Step.FILTER_IN_LANCE);
        Optional<Cost> inEngine = profile.cost(Step.FILTER_IN_ENGINE);
        Cost find = profile.cost(Step.FIND).orElse(Cost.NONE);
        Optional<Cost> read = profile.cost(Step.READ);
        boolean facet = plan.stream().anyMatch(line -> line.startsWith("Facet: "));
        long filtering = Stream.of(inMemory, inLance, inEngine)
                .flatMap(Optional::stream)
                .mapToLong(Cost::nanos)
                .sum();
        Cost found = new Cost(find.rows(), Math.max(0, find.nanos() - filtering));

        List<String> lines = new ArrayList<>();
        inMemory.ifPresent(cost -> lines.add(line("Filter", cost, "resident")));
        inLance.ifPresent(cost -> lines.add(line("Filter", cost, filter.orElse("scan"))));
        inEngine.ifPresent(cost -> lines.add(line("Filter", cost, "engine")));
        if (!searches.isEmpty()) {
            lines.add(line(
                    "Search",
                    found,
                    Stream.concat(searches.stream(), fellBack ? Stream.of("scan") : Stream.empty())
                            .distinct()
                            .collect(Collectors.joining("+"))));
        } else if (filter.equals(Optional.of("resident"))) {
            lines.add(line("Filter", found, "resident"));
        } else if (inEngine.isEmpty()) {
            // Lance filters, sorts and reads in one pass.
            return List.of(line(
                    facet ? "Facet" : read.isPresent() ? "Read" : "Count",
                    new Cost(
                            read.orElse(find).rows(),
                            find.nanos() + read.orElse(Cost.NONE).nanos()),
                    filter.orElse(read.isPresent() ? "scan" : "metadata")));
        }
        read.ifPresent(cost ->
                lines.add(line(facet ? "Facet" : "Fetch", cost, profile.hasResidentColumns() ? "resident" : "scan")));
        return lines;
    }

    private static List<String> sources(Pattern step, List<String> plan) {
        return plan.stream()
                .map(step::matcher)
                .filter(Matcher::lookingAt)
                .map(line -> source(line.group(1)))
                .toList();
    }

    private static String source(String servedBy) {
        if (servedBy.endsWith(", resident") || servedBy.startsWith("resident")) {
            return "resident";
        }
        return servedBy.startsWith("index=") ? "index" : "scan";
    }

    private static String line(String step, Cost cost, String source) {
        return "-> " + step + ": " + cost.describe(source);
    }
}

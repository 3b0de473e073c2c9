package io.squire.be.search;

import io.squire.be.exec.Hits;
import io.squire.be.filter.Prefilter;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Finds the best rows of a table. An index only proposes them: each is read, checked and ranked here. */
interface Ranking {
    /** Best first as far as it can tell, each live and there once. */
    Hits best(int wanted, Prefilter filter) throws IOException;

    /** The rows from one place up to another, best first. The pages of a query on one version share no row. */
    default Hits page(int from, int to, Prefilter filter) throws IOException {
        return best(to, filter).slice(from, to);
    }

    /** For so many queries it gives a page each. */
    default int queries() {
        return 1;
    }

    /** For EXPLAIN: the kind of search, what serves it, and its settings. */
    List<String> describe();

    /** Complete once it has run. */
    List<String> warnings();

    static List<String> under(String heading, List<? extends Ranking> parts) {
        return parts.isEmpty()
                ? List.of()
                : Stream.concat(
                                Stream.of(heading + ":"),
                                parts.stream()
                                        .flatMap(part -> part.describe().stream())
                                        .map(line -> "  " + line))
                        .toList();
    }

    static List<String> warnings(List<? extends Ranking> parts) {
        return parts.stream()
                .flatMap(part -> part.warnings().stream())
                .distinct()
                .toList();
    }
}

package io.squire.be.search;

import io.squire.be.exec.QueryContext;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.FilteredRead;
import io.squire.be.lance.Snapshot;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Filter;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TTextSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A text search as a condition: it finds all rows that match, and ranks none. */
public final class EveryMatch {
    private final Snapshot snapshot;
    private final TextClause clause;
    private final Optional<FilteredRead> filter;
    private final QueryContext context;

    public EveryMatch(
            Snapshot snapshot,
            TTextSearch asked,
            Function<TColumnRef, FieldPath> columns,
            Optional<Filter> filter,
            QueryContext context)
            throws IOException {
        this.snapshot = snapshot;
        this.clause = new TextSearch(snapshot, asked, columns, context).ranking();
        this.filter = filter.isEmpty() ? Optional.empty() : Optional.of(new FilteredRead(snapshot, filter.get()));
        this.context = context;
    }

    public MatchSet find(boolean scored) throws IOException {
        MatchSet found = new MatchSet(scored);
        clause.each(Prefilter.of(snapshot, filter, context), found);
        return found;
    }

    /** Its lines in EXPLAIN. */
    public List<String> describe() throws IOException {
        List<String> lines = new ArrayList<>();
        if (filter.isPresent()) {
            lines.add("Prefilter (" + filter.get().describe() + "): "
                    + filter.get().filter().sql());
        }
        lines.addAll(clause.describe());
        lines.add("Hits: every match");
        return lines;
    }

    /** Complete once it has run. */
    public List<String> warnings() {
        return Stream.concat(clause.warnings().stream(), filter.stream().flatMap(read -> read.warnings().stream()))
                .map(Messages::clean)
                .toList();
    }
}

package io.squire.be.search;

import io.squire.be.dataset.FilteredRead;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TTextSearch;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A search of one version: its ranking, with the filter, offset and number of hits applied. */
public final class Search {
    public static final String DISTANCE = "_distance";
    public static final String SCORE = "_score";

    /** The most rows that a search may rank, as they are all held in memory. */
    static final int MAX_ROWS = 1_000_000;

    private final Snapshot snapshot;
    private final Allowance allowance;
    private final Ranking ranking;
    private final String rankColumn;
    private final Window window;
    private final Optional<FilteredRead> filter;

    private record Window(long topK, long offset, @Nullable String filter, boolean prefilter) {}

    private Search(Snapshot snapshot, Allowance allowance, Ranking ranking, String rankColumn, Window window)
            throws IOException {
        if (window.topK() < 1 || window.offset() < 0) {
            throw BackendException.invalid("top_k must be at least 1, and offset at least 0");
        }
        this.snapshot = snapshot;
        this.allowance = allowance;
        this.ranking = ranking;
        this.rankColumn = rankColumn;
        this.window = window;
        this.filter =
                window.filter() == null ? Optional.empty() : Optional.of(new FilteredRead(snapshot, window.filter()));
        if (wanted() > MAX_ROWS) {
            throw BackendException.invalid(
                    "The search would rank more than " + MAX_ROWS + " rows; lower top_k or offset");
        }
    }

    public static Search of(Snapshot snapshot, TVectorSearch asked, FieldPath column, Allowance allowance)
            throws IOException {
        return new Search(
                snapshot,
                allowance,
                new VectorSearch(snapshot, asked, column, IndexChoice.of(snapshot, column, asked), allowance),
                DISTANCE,
                new Window(asked.getTop_k(), asked.getOffset(), asked.getFilter(), asked.isPrefilter()));
    }

    public static Search of(Snapshot snapshot, TTextSearch asked, FieldPath column, Allowance allowance)
            throws IOException {
        return new Search(
                snapshot,
                allowance,
                new TextSearch(snapshot, asked, column, allowance),
                SCORE,
                new Window(asked.getTop_k(), asked.getOffset(), asked.getFilter(), asked.isPrefilter()));
    }

    public String rankColumn() {
        return rankColumn;
    }

    /** How many hits there can be. */
    public long mostHits() {
        return Math.min(window.topK(), snapshot.rows());
    }

    /** Best first. */
    public Hits hits() throws IOException {
        Prefilter before = new Prefilter(snapshot, filter.filter(any -> window.prefilter()), allowance);
        Hits hits = ranking.best((int) Math.max(1, wanted()), before).slice((int) skipped(), MAX_ROWS);
        return window.prefilter() ? hits : new Prefilter(snapshot, filter, allowance).passing(hits);
    }

    /** Its lines in EXPLAIN. */
    public List<String> describe() throws IOException {
        List<String> lines = new ArrayList<>();
        if (filter.isPresent() && window.prefilter()) {
            lines.add("Prefilter (" + filter.get().describe() + "): " + window.filter());
        }
        lines.add(ranking.describe());
        if (filter.isPresent() && !window.prefilter()) {
            lines.add("Postfilter: " + window.filter());
        }
        return lines;
    }

    /** Complete once it has run. */
    public List<String> warnings() {
        return Stream.concat(
                        ranking.warnings().stream(),
                        filter.filter(any -> window.prefilter()).stream().flatMap(read -> read.warnings().stream()))
                .map(Messages::clean)
                .toList();
    }

    private long skipped() {
        return Math.min(window.offset(), snapshot.rows());
    }

    private long wanted() {
        return Math.min(skipped() + mostHits(), snapshot.rows());
    }
}

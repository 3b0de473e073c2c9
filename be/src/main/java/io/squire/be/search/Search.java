package io.squire.be.search;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.squire.be.error.BackendException;
import io.squire.be.exec.Hits;
import io.squire.be.exec.QueryContext;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.FilteredRead;
import io.squire.be.lance.Snapshot;
import io.squire.be.train.Share;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Filter;
import io.squire.common.plan.QueryBatch;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TDistanceForm;
import io.squire.thrift.TField;
import io.squire.thrift.TFusion;
import io.squire.thrift.TPredicate;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextSearch;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A search of one version: its ranking, with the filter, offset and number of hits applied. */
public final class Search {
    public static final String DISTANCE = "_distance";
    public static final String SCORE = "_score";
    private static final String RELEVANCE = "_relevance_score";

    /** The most rows that a search may rank, as they are all held in memory. */
    static final int MAX_ROWS = 1_000_000;

    private final Snapshot snapshot;
    private final QueryContext context;
    private final Ranking ranking;
    private final Ranks ranks;
    private final Window window;
    private final Optional<FilteredRead> filter;
    private final Optional<Prefilter.Residual> residual;

    private record Window(
            long topK,
            long offset,
            @Nullable String filter,
            @Nullable TPredicate predicate,
            boolean prefilter) {
        static Window of(TTextSearch search) {
            return new Window(
                    search.getTop_k(),
                    search.getOffset(),
                    search.getFilter(),
                    search.getPredicate(),
                    search.isPrefilter());
        }

        static Window of(long topK, long offset, TVectorSearch search) {
            return new Window(topK, offset, search.getFilter(), search.getPredicate(), search.isPrefilter());
        }
    }

    /**
     * The columns that a search adds.
     *
     * @param columns the first is the one that orders the hits
     */
    public record Ranks(ImmutableMap<String, Function<Hits, float[]>> columns, boolean ascending) {
        public String first() {
            return columns.keySet().iterator().next();
        }
    }

    private Search(
            Snapshot snapshot,
            QueryContext context,
            Ranking ranking,
            Ranks ranks,
            Window window,
            Optional<Prefilter.Residual> residual)
            throws IOException {
        if (window.topK() < 1 || window.offset() < 0) {
            throw BackendException.invalid("top_k must be at least 1, and offset at least 0");
        }
        this.snapshot = snapshot;
        this.context = context;
        this.ranking = ranking;
        this.ranks = ranks;
        this.window = window;
        this.residual = residual;
        Optional<Filter> pushed = Filter.fromWire(
                window.filter(), window.predicate(), Lists.transform(snapshot.schema(), TField::getName));
        this.filter = pushed.isEmpty() ? Optional.empty() : Optional.of(new FilteredRead(snapshot, pushed.get()));
        if (wanted() * ranking.queries() > MAX_ROWS) {
            throw BackendException.invalid(
                    "The search would rank more than " + MAX_ROWS + " rows; lower top_k or offset");
        }
    }

    /** Empty if the request has none. */
    public static Optional<Search> of(
            Snapshot snapshot,
            TScanRequest request,
            Function<TColumnRef, FieldPath> columns,
            Optional<Prefilter.Residual> filter,
            QueryContext context)
            throws IOException {
        TVectorSearch near = request.getSearch();
        TTextSearch words = request.getText_search();
        if (near == null) {
            return words == null
                    ? Optional.empty()
                    : Optional.of(new Search(
                            snapshot,
                            context,
                            new TextSearch(snapshot, words, columns, context).ranking(),
                            new Ranks(ImmutableMap.of(SCORE, Hits::ranks), false),
                            Window.of(words),
                            filter));
        }
        FieldPath column = columns.apply(near.getColumn());
        if (near.isBatch()) {
            return Optional.of(new Search(
                    snapshot,
                    context,
                    new BatchSearch(snapshot, near, column, context),
                    new Ranks(ImmutableMap.of(QueryBatch.INDEX_COLUMN, Hits::queries, DISTANCE, Hits::ranks), true),
                    Window.of(near.getTop_k(), near.getOffset(), near),
                    filter));
        }
        VectorSearch vectors = VectorPlanner.plan(snapshot, near, column, Share.of(request.getShare()), context);
        TFusion fusion = request.getFusion();
        if (words == null || fusion == null) {
            TDistanceForm form = Objects.requireNonNullElse(near.getForm(), TDistanceForm.LANCE);
            return Optional.of(new Search(
                    snapshot,
                    context,
                    vectors,
                    new Ranks(
                            ImmutableMap.of(DISTANCE, hits -> inForm(hits.ranks(), form)),
                            form != TDistanceForm.PRODUCT),
                    Window.of(near.getTop_k(), near.getOffset(), near),
                    filter));
        }
        long firstPage = Math.max(near.getTop_k(), fusion.getTop_k());
        Fusion.Side vector = new Fusion.Side(vectors.paged(firstPage), Math.min(near.getTop_k(), snapshot.rows()));
        Fusion.Side text = new Fusion.Side(
                new PageOrder(
                        snapshot,
                        new TextSearch(snapshot, words, columns, context).ranking(),
                        words,
                        Share.WHOLE,
                        firstPage),
                words.getTop_k());
        return Optional.of(new Search(
                snapshot,
                context,
                new Fusion(fusion, vector, text),
                new Ranks(ImmutableMap.of(RELEVANCE, Hits::ranks, DISTANCE, vector::ranks, SCORE, text::ranks), false),
                Window.of(fusion.getTop_k(), fusion.getOffset(), near),
                filter));
    }

    public Ranks ranks() {
        return ranks;
    }

    /** For a vector search: over how many backends its index must be split to be resident; zero if none will do. */
    public int shares() throws IOException {
        return ranking instanceof VectorSearch vectors ? vectors.shares() : 0;
    }

    /** How many hits there can be. */
    public long mostHits() {
        return Math.min(window.topK(), snapshot.rows()) * ranking.queries();
    }

    /** Best first. */
    public Hits hits() throws IOException {
        return hits(prefilter());
    }

    /** Searches with the same filter on the same version may share it. */
    public Prefilter prefilter() throws IOException {
        return residual.isPresent()
                ? Prefilter.of(snapshot, residual.get().rows(), context)
                : Prefilter.of(snapshot, filter, context);
    }

    /** A warning for a query that aggregates the hits, if top_k may have left rows out. */
    public Optional<String> cutWarning(Hits hits) {
        boolean text = ranking instanceof TextClause;
        return hits.size() < mostHits() || window.topK() >= snapshot.rows()
                ? Optional.empty()
                : Optional.of("The aggregate covers only the search's best %d hits (top_k); %s"
                        .formatted(
                                window.topK(),
                                text
                                        ? "to cover every match, use WHERE MATCH (column) AGAINST ('words')"
                                        : "raise top_k to cover more rows"));
    }

    public Hits hits(Prefilter passing) throws IOException {
        Hits hits = ranking.page(
                (int) skipped(),
                (int) Math.max(1, wanted()),
                window.prefilter() ? passing : Prefilter.none(snapshot, context));
        return window.prefilter() ? hits : passing.passing(hits);
    }

    /** Its lines in EXPLAIN. */
    public List<String> describe() throws IOException {
        List<String> lines = new ArrayList<>(ranking.describe());
        if (ranking instanceof TextClause) {
            lines.add("Hits: top_k=%d, offset=%d".formatted(window.topK(), window.offset()));
        }
        if (residual.isPresent()) {
            lines.add(
                    window.prefilter() ? 0 : lines.size(),
                    window.prefilter() ? "Prefilter: in the engine" : "Postfilter: in the engine");
        } else if (filter.isPresent() && window.prefilter()) {
            lines.add(0, "Prefilter (" + filter.get().describe() + "): " + window.filter());
        } else if (filter.isPresent()) {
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

    private static float[] inForm(float[] distances, TDistanceForm form) {
        float[] shown = new float[distances.length];
        for (int i = 0; i < shown.length; i++) {
            shown[i] = switch (form) {
                case LANCE -> distances[i];
                case ROOT -> (float) Math.sqrt(distances[i]);
                case PRODUCT -> 1 - distances[i];
                case NEGATED_PRODUCT -> distances[i] - 1;
            };
        }
        return shown;
    }

    private long skipped() {
        return Math.min(window.offset(), snapshot.rows());
    }

    private long wanted() {
        return Math.min(skipped() + Math.min(window.topK(), snapshot.rows()), snapshot.rows());
    }
}

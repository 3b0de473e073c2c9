package io.squire.regression.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.primitives.Floats;
import io.squire.common.plan.PackedFloats;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.Timed;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextClause;
import io.squire.thrift.TTextMatch;
import io.squire.thrift.TTextSearch;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.util.QueryBuilder;

/** The backend's searches alone, on one thread, beside Faiss and plain Lucene. */
final class Kernels {
    private static final double RECALL = 0.95;
    private static final int HITS = 10;
    private static final int QUERIES = 400;
    private static final int TURNS = 15;
    private static final int WARM_UP_TURNS = 60;
    private static final List<Integer> PROBES = List.of(16, 20, 24, 28, 32, 36, 40, 44, 48, 56, 64, 72, 80, 96, 128);

    private final WordNet table;
    private final Path scratch;

    Kernels(WordNet table, Path scratch) {
        this.table = table;
        this.scratch = scratch;
    }

    void run() throws Exception {
        assertThat(ModuleLayer.boot().findModule("jdk.incubator.vector"))
                .as("The Vector API")
                .isPresent();
        System.out.println("| Kernel | Squire | Peer | Times as long | Note |\n|---|---|---|---|---|");
        List<float[]> rows = table.vectors();
        List<float[]> queries = Lists.transform(table.questions().subList(0, QUERIES), WordNet.Question::vector);
        vectors(rows, queries);
        // A wide row stands for a passage of two definitions that follow each other.
        vectors(
                Lists.transform(
                        IntStream.range(0, rows.size()).boxed().toList(),
                        row -> Floats.concat(rows.get(row), rows.get((row + 1) % rows.size()))),
                Lists.transform(queries, query -> Floats.concat(query, query)));
        text();
    }

    private void vectors(List<float[]> rows, List<float[]> queries) throws Exception {
        int dimension = rows.get(0).length;
        Path dataset;
        try (Server squire = new Server(scratch, Optional.empty(), "")) {
            dataset = squire.warehouse.resolve("v" + dimension + ".lance");
            Table.of(new Column(Column.vector("v", dimension).field(), row -> rows.get((int) row)))
                    .create(dataset, rows.size());
            squire.sql.run("CREATE INDEX i ON v" + dimension + " (v)");
        }
        try (Faiss faiss = new Faiss("search", rows, queries, (int) Math.sqrt(rows.size()), scratch);
                BackendSearch ours = new BackendSearch(dataset, "i", scratch)) {
            List<List<Integer>> nearest =
                    Lists.transform(ours.time(searches(queries, 0)).answers(), Timed.Found::ids);
            Map<Double, Callable<Timed>> theirs = new TreeMap<>();
            for (int rerank : List.of(2, 4, 8, 16)) {
                cheapest(probes -> faiss.search(probes, rerank), nearest, theirs);
            }
            Map<Double, Callable<Timed>> own = new TreeMap<>();
            cheapest(probes -> ours.time(searches(queries, probes)), nearest, own);
            assertThat(List.of(own, theirs))
                    .as("Settings with a recall of %s", RECALL)
                    .noneMatch(Map::isEmpty);
            race(
                    "Vectors of " + dimension + ", beside Faiss",
                    own.values().iterator().next(),
                    theirs.values().iterator().next(),
                    Optional.of(nearest));
        }
    }

    private interface Probed {
        Timed with(int probes) throws IOException;
    }

    /** Adds the fewest probes that reach the recall, under their time. */
    private static void cheapest(Probed search, List<List<Integer>> nearest, Map<Double, Callable<Timed>> byTime)
            throws IOException {
        for (int probes : PROBES) {
            Timed timed = search.with(probes);
            if (timed.recall(nearest) >= RECALL) {
                byTime.put(timed.medianMillis(), () -> search.with(probes));
                return;
            }
        }
    }

    /** Without probes, they are exact. */
    private static List<TScanRequest> searches(List<float[]> queries, int probes) {
        return queries.stream()
                .map(query -> new TVectorSearch(
                        new TColumnRef(List.of("v")), HITS, 0, "l2", probes > 0, true, PackedFloats.pack(query)))
                .map(search -> new TScanRequest().setSearch(search.setNprobes(Math.max(1, probes))))
                .toList();
    }

    private void text() throws Exception {
        Path dataset;
        try (Server squire = new Server(scratch, Optional.empty(), "")) {
            dataset = table.copyTo(squire.warehouse, "t");
            squire.sql.run("CREATE INDEX i ON t (text) USING INVERTED");
        }
        List<String> sentences =
                Lists.transform(table.questions(), WordNet.Question::sentence).subList(0, QUERIES);
        List<TScanRequest> requests = sentences.stream()
                .map(words -> new TScanRequest()
                        .setText_search(new TTextSearch()
                                .setClause(new TTextClause().setMatch(new TTextMatch(words)))
                                .setTop_k(HITS)
                                .setPrefilter(true)
                                .setScan_unindexed(true)))
                .toList();
        try (Analyzer analyzer = new EnglishAnalyzer();
                Directory files = new MMapDirectory(scratch.resolve("lucene"));
                IndexWriter writer = new IndexWriter(files, new IndexWriterConfig(analyzer));
                BackendSearch ours = new BackendSearch(dataset, "i", scratch)) {
            for (Object text : table.values("text")) {
                writer.addDocument(List.of(new TextField("text", text.toString(), Field.Store.NO)));
            }
            writer.forceMerge(1);
            try (DirectoryReader reader = DirectoryReader.open(writer)) {
                IndexSearcher searcher = new IndexSearcher(reader);
                race(
                        "Text, a sentence, beside Lucene",
                        () -> ours.time(requests),
                        () -> lucene(searcher, new QueryBuilder(analyzer), sentences),
                        Optional.empty());
            }
        }
    }

    private static Timed lucene(IndexSearcher searcher, QueryBuilder parser, List<String> sentences)
            throws IOException {
        List<Timed.Found> answers = new ArrayList<>();
        for (String sentence : sentences) {
            long start = System.nanoTime();
            Query query = parser.createBooleanQuery("text", sentence);
            ScoreDoc[] hits = searcher.search(query == null ? new MatchNoDocsQuery() : query, HITS).scoreDocs;
            answers.add(new Timed.Found(
                    (System.nanoTime() - start) / 1e6,
                    Stream.of(hits).map(hit -> hit.doc).toList()));
        }
        return Timed.of(answers);
    }

    private static void race(
            String label, Callable<Timed> squire, Callable<Timed> peer, Optional<List<List<Integer>>> nearest)
            throws Exception {
        Timed ours = Timed.of(List.of());
        Timed theirs = ours;
        for (int turn = -WARM_UP_TURNS; turn < TURNS; turn++) {
            ours = turn <= 0 ? squire.call() : ours.plus(squire.call());
            theirs = turn <= 0 ? peer.call() : theirs.plus(peer.call());
        }
        assertThat(ours.answers()).anyMatch(found -> found.ids().size() == HITS);
        System.out.printf(
                Locale.ROOT,
                "| %s | %.3f ms | %.3f ms | %.2f | %s |%n",
                label,
                ours.medianMillis(),
                theirs.medianMillis(),
                ours.medianMillis() / theirs.medianMillis(),
                nearest.isEmpty()
                        ? ""
                        : String.format(
                                Locale.ROOT,
                                "Recall %.3f; the peer's %.3f",
                                ours.recall(nearest.get()),
                                theirs.recall(nearest.get())));
    }
}

package io.squire.regression.bench;

import com.google.common.util.concurrent.RateLimiter;
import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Searches text after each of LanceDB's appends and upserts, while {@code max_lag} keeps the index. */
final class Ingest {
    private static final int FIRST_ROWS = 50_000;
    private static final int BATCH_ROWS = 100;
    private static final int BATCHES_PER_SECOND = 2;
    private static final int VOCABULARY = 5000;
    private static final int WORDS_PER_ROW = 20;
    private static final int WARM_UP_SEARCHES = 1000;
    private static final int K = 10;

    private record Search(String label, Timings squire, Timings lanceDb) {
        Search(String label) {
            this(label, new Timings(), new Timings());
        }
    }

    private final Random random = new Random(1);
    private final Search newest = new Search("The newest batch");
    private final Search common = new Search("Two words, top 10");
    private final List<String> faults = new ArrayList<>();
    private final Sql sql;
    private final LanceDbTable table;
    private int nextId = FIRST_ROWS;
    private int lanceDbFaults;

    private Ingest(Sql sql, LanceDbDriver driver, Path dataset) {
        this.sql = sql;
        this.table = driver.create(dataset, "id int64, body utf8", false, rows(range(0, FIRST_ROWS), "first"));
    }

    static void run(Path root, Duration length) throws Exception {
        Path warehouse = Files.createDirectory(root.resolve("warehouse"));
        try (LocalProcess squire = LocalProcess.start(Optional.empty(), root.resolve("cluster"), warehouse, 1, "");
                Sql sql = squire.connect();
                LanceDbDriver driver = new LanceDbDriver()) {
            new Ingest(sql, driver, warehouse.resolve("notes.lance")).measure(length);
        }
    }

    private void measure(Duration length) throws Exception {
        sql.run("CREATE INDEX words ON lance.default.notes (body) USING INVERTED PROPERTIES ('max_lag'='10s')");
        Search warmUp = new Search("");
        for (int i = 0; i < WARM_UP_SEARCHES; i++) {
            ask(warmUp, i, words(2), K, ids -> ids.size() == K);
        }
        RateLimiter pace = RateLimiter.create(BATCHES_PER_SECOND);
        int batches = 0;
        int refreshes = 0;
        long unindexed = 0;
        for (long end = System.nanoTime() + length.toNanos(); System.nanoTime() - end < 0; batches++) {
            pace.acquire();
            String mark = "batch" + batches;
            List<Long> written = write(batches, mark);
            ask(newest, batches / 2, mark, 2 * BATCH_ROWS, written::equals);
            ask(common, batches / 2, words(2), K, ids -> ids.stream().distinct().count() == K);
            long before = unindexed;
            unindexed =
                    table.call("indexStats", "words").path("numUnindexedRows").asLong();
            refreshes += unindexed < before ? 1 : 0;
        }
        System.out.println(Timings.header("Search", "Squire", "LanceDB"));
        Stream.of(newest, common)
                .forEach(search -> System.out.println(search.squire.beside(search.label, search.lanceDb)));
        System.out.printf(
                "%n%d batches and %d refreshes. Failed or wrong: %d of Squire's searches, and %d of LanceDB's.%n",
                batches, refreshes, faults.size(), lanceDbFaults);
        if (!faults.isEmpty()) {
            throw new IllegalStateException(faults.get(0));
        }
    }

    /** Every other batch is an upsert, half of which replaces rows. Gives the ids in order. */
    private List<Long> write(int batch, String mark) {
        int replaced = batch % 2 * BATCH_ROWS / 2;
        List<Long> ids = new ArrayList<>(range(random.nextInt(nextId - replaced), replaced));
        ids.addAll(range(nextId, BATCH_ROWS - replaced));
        nextId += BATCH_ROWS - replaced;
        if (replaced == 0) {
            table.append(rows(ids, mark));
        } else {
            table.upsert(rows(ids, mark));
        }
        return ids;
    }

    /** The sides take turns at going first. */
    private void ask(Search search, int turn, String query, int topK, Predicate<List<Long>> right) throws Exception {
        if (turn % 2 == 0) {
            askLanceDb(search.lanceDb, query, topK, right);
        }
        String statement = ("SELECT id, _score FROM full_text_search('table'='lance.default.notes', 'column'='body',"
                        + " 'query'='%s', 'top_k'='%d')")
                .formatted(query, topK);
        try {
            List<Long> ids = search.squire.time(() -> sql.rows(statement)).stream()
                    .map(row -> row.number("id"))
                    .sorted()
                    .toList();
            if (!right.test(ids)) {
                faults.add(statement + " gave " + ids);
            }
        } catch (SQLException e) {
            faults.add(statement + " failed: " + e.getMessage());
        }
        if (turn % 2 != 0) {
            askLanceDb(search.lanceDb, query, topK, right);
        }
    }

    private void askLanceDb(Timings times, String query, int topK, Predicate<List<Long>> right) throws Exception {
        List<Long> ids = times.time(() -> table.query(Map.of("column", "body", "text", query, "limit", topK))).stream()
                .map(row -> row.path("id").asLong())
                .sorted()
                .toList();
        lanceDbFaults += right.test(ids) ? 0 : 1;
    }

    private List<Map<String, Object>> rows(List<Long> ids, String mark) {
        return ids.stream()
                .map(id -> Map.<String, Object>of("id", id, "body", words(WORDS_PER_ROW) + " " + mark))
                .toList();
    }

    /** A word's frequency is in inverse proportion to its rank, as in real text. */
    private String words(int count) {
        return random.doubles(count)
                .mapToObj(at -> "w" + (int) Math.pow(VOCABULARY, at))
                .collect(Collectors.joining(" "));
    }

    private static List<Long> range(long first, int count) {
        return LongStream.range(first, first + count).boxed().toList();
    }
}

package io.squire.regression.search;

import com.google.common.collect.Lists;
import com.google.common.primitives.Floats;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import io.squire.regression.lancedb.Timed;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a retrieval application asks, on real text: through SQL, through LanceDB's remote client, and of LanceDB itself. */
final class RetrievalBenchmark {
    private static final int DIMENSION = 384;
    private static final int QUERIES = 200;
    private static final int TURN = 50;
    private static final int WARM_UP_PASSES = 3;
    private static final int LOOKED_FOR = 50;
    private static final String TABLE = "'table'='lance.default.chunks'";
    private static final Pattern WORD = Pattern.compile("[a-z]{4,}");
    private static final Pattern CJK_WORD = Pattern.compile("\\p{IsHan}{2,4}|[\\p{IsKatakana}ー]{3,8}");

    private final Random random = new Random(1);
    private final Map<String, float[]> wordVectors = new HashMap<>();
    private final LocalProcess squire;
    private final Sql sql;
    private final LanceDbDriver driver;
    private final Path warehouse;

    private record Question(String sql, Map<String, ?> lanceDb) {}

    RetrievalBenchmark(LocalProcess squire, Sql sql, LanceDbDriver driver, Path warehouse) {
        this.squire = squire;
        this.sql = sql;
        this.driver = driver;
        this.warehouse = warehouse;
    }

    /** Each side searches indexes that it built with its defaults. */
    void speed(Path pages, int rows) throws Exception {
        List<String> chunks = ManualPages.chunks(pages, rows, 500);
        LanceDbTable ours = write("chunks", chunks);
        LanceDbTable theirs = write("theirs", chunks);
        for (String index :
                List.of("v ON %s (v) USING ANN", "t ON %s (t) USING INVERTED", "s ON %s (shelf) USING BTREE")) {
            sql.run("CREATE INDEX " + index.formatted("lance.default.chunks"));
        }
        Map.of("v", "ivfPq", "t", "fts", "shelf", "btree")
                .forEach((column, type) -> theirs.createIndex(column, column, type, Map.of()));
        Map<String, ?> remote = Map.of(
                "address",
                "db://lance",
                "options",
                Map.of(
                        "hostOverride",
                        squire.http(),
                        "apiKey",
                        sql.row("CREATE API KEY k FOR root").get("ApiKey")));
        List<String> typed = Stream.generate(() -> words(chunks.get(random.nextInt(chunks.size()))))
                .filter(words -> words.size() > 8)
                .map(words -> String.join(" ", words.subList(4, 8)))
                .limit(QUERIES)
                .toList();
        System.out.printf(
                "%,d chunks%n| Search | LanceDB | SQL | Ratio | HTTP | Ratio |%n|---|---|---|---|---|---|%n",
                chunks.size());
        try (SqlClients client = new SqlClients(squire, 1)) {
            for (String kind : List.of("Hybrid", "Text", "Filtered vector")) {
                List<Question> questions =
                        typed.stream().map(words -> question(kind, words)).toList();
                // Java goes on compiling for many thousands of statements.
                for (int pass = 0; pass < 40; pass++) {
                    client.time(Lists.transform(questions, Question::sql), 1);
                }
                Timed[] sides = new Timed[3];
                for (int pass = 0; pass <= WARM_UP_PASSES; pass++) {
                    Arrays.fill(sides, new Timed(0, List.of()));
                    for (List<Question> turn : Lists.partition(questions, TURN)) {
                        sides[0] = sides[0].plus(
                                theirs.time(Lists.transform(turn, Question::lanceDb), 1, Map.of("options", Map.of())));
                        sides[1] = sides[1].plus(client.time(Lists.transform(turn, Question::sql), 1));
                        sides[2] = sides[2].plus(ours.time(Lists.transform(turn, Question::lanceDb), 1, remote));
                    }
                }
                if (Stream.of(sides)
                                .flatMap(side -> side.answers().stream())
                                .filter(found -> found.ids().isEmpty())
                                .count()
                        > QUERIES / 10) {
                    throw new IllegalStateException("many searches found nothing: " + kind);
                }
                double base = sides[0].medianMillis();
                System.out.printf(
                        Locale.ROOT,
                        "| %s | %.1f ms | %.1f ms | %.2f | %.1f ms | %.2f |%n",
                        kind,
                        base,
                        sides[1].medianMillis(),
                        sides[1].medianMillis() / base,
                        sides[2].medianMillis(),
                        sides[2].medianMillis() / base);
            }
        }
    }

    /** Looks for runs of Han or Katakana letters from the text, and compares with the rows that hold them. */
    void findability(Path pages) throws Exception {
        List<String> chunks = ManualPages.chunks(pages, 30_000, 200);
        write("chunks", chunks);
        sql.run("CREATE INDEX t ON lance.default.chunks (t) USING INVERTED");
        DoubleSummaryStatistics shares = new DoubleSummaryStatistics();
        for (String word : Stream.generate(() -> CJK_WORD.matcher(chunks.get(random.nextInt(chunks.size())))
                        .results()
                        .skip(2)
                        .findFirst())
                .flatMap(Optional::stream)
                .map(MatchResult::group)
                .distinct()
                .limit(LOOKED_FOR)
                .toList()) {
            Set<String> found = Set.copyOf(sql.column(
                    "id", "SELECT id FROM full_text_search(%s, 'query'='%s', 'top_k'='30000')".formatted(TABLE, word)));
            shares.accept(IntStream.range(0, chunks.size())
                    .filter(id -> chunks.get(id).contains(word))
                    .map(id -> found.contains(String.valueOf(id)) ? 1 : 0)
                    .average()
                    .orElseThrow());
        }
        System.out.printf(
                Locale.ROOT,
                "%,d chunks. Of the rows that hold it, each of %d words found at least %.3f, and on average %.3f.%n",
                chunks.size(),
                shares.getCount(),
                shares.getMin(),
                shares.getAverage());
    }

    private Question question(String kind, String words) {
        List<Float> vector = embed(words);
        String filter = "shelf = " + random.nextInt(10);
        return switch (kind) {
            case "Hybrid" ->
                new Question(
                        "SELECT id FROM hybrid_search(%s, 'query'='%s', 'query_vector'='%s')"
                                .formatted(TABLE, words, vector),
                        Map.of("column", "v", "vector", vector, "words", words, "limit", 10));
            case "Text" ->
                new Question(
                        "SELECT id, _score FROM full_text_search(%s, 'query'='%s')".formatted(TABLE, words),
                        Map.of("column", "t", "text", words, "limit", 10));
            default ->
                new Question(
                        "SELECT id, _distance FROM vector_search(%s, 'query_vector'='%s', 'filter'='%s')"
                                .formatted(TABLE, vector, filter),
                        Map.of("column", "v", "vector", vector, "where", filter, "limit", 10));
        };
    }

    @CanIgnoreReturnValue
    private LanceDbTable write(String name, List<String> chunks) {
        LanceDbTable table = driver.create(
                warehouse.resolve(name + ".lance"),
                "id int64, shelf int32, t utf8, v vector(" + DIMENSION + ")",
                false,
                List.of(row(0, chunks)));
        for (List<Integer> ids :
                Lists.partition(IntStream.range(1, chunks.size()).boxed().toList(), 10_000)) {
            table.append(Lists.transform(ids, id -> row(id, chunks)));
        }
        return table;
    }

    private Map<String, ?> row(int id, List<String> chunks) {
        return Map.of("id", id, "shelf", id % 10, "t", chunks.get(id), "v", embed(chunks.get(id)));
    }

    /** The sum of a random direction for each word, so texts that share words lie close. */
    private List<Float> embed(String text) {
        float[] sum = new float[DIMENSION];
        List<String> words = words(text).stream().distinct().toList();
        for (String word : words) {
            float[] direction = wordVectors.computeIfAbsent(
                    word,
                    first -> Floats.toArray(Stream.generate(random::nextGaussian)
                            .limit(DIMENSION)
                            .toList()));
            for (int d = 0; d < DIMENSION; d++) {
                sum[d] += direction[d] / (float) Math.sqrt(words.size() * DIMENSION);
            }
        }
        return Floats.asList(sum);
    }

    private static List<String> words(String text) {
        return WORD.matcher(text.toLowerCase(Locale.ROOT))
                .results()
                .map(MatchResult::group)
                .toList();
    }
}

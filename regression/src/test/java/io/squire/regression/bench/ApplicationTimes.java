package io.squire.regression.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.lancedb.Timed;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times what a search application asks for beside single searches, on the indexed table {@code t}. */
record ApplicationTimes(WordNet table, Server squire, Results results, Random random) {
    private static final int JOINED_ROWS = 1000;
    private static final int INSERTED_ROWS = 500;
    private static final int ROUNDS = 5;
    private static final int TURN = 20;
    private static final Duration WARM_UP = Duration.ofSeconds(15);
    private static final Duration MEASURED = Duration.ofSeconds(10);
    private static final String JOIN =
            "SELECT s.id, q.id FROM questions%d q, LATERAL vector_search('table'='t', 'query_vector'=q.vector) s";

    /** @param lanceDb gives the milliseconds of LanceDB's search for the same vectors */
    void joins(ToDoubleFunction<List<float[]>> lanceDb) throws SQLException {
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        for (int round = 0; round <= ROUNDS; round++) {
            List<float[]> vectors = random.ints(
                            JOINED_ROWS, 0, table.questions().size())
                    .mapToObj(at -> table.questions().get(at).vector())
                    .toList();
            squire.sql.run(
                    "CREATE TABLE questions%d (id BIGINT, vector VECTOR(%d))".formatted(round, vectors.get(0).length));
            for (List<Integer> ids :
                    Lists.partition(IntStream.range(0, JOINED_ROWS).boxed().toList(), INSERTED_ROWS)) {
                squire.sql.run("INSERT INTO questions" + round + " VALUES "
                        + ids.stream()
                                .map(id -> "(%d, '%s')".formatted(id, Arrays.toString(vectors.get(id))))
                                .collect(Collectors.joining(", ")));
            }
            Timed join = squire.timeSql(List.of(JOIN.formatted(round)), true);
            assertThat(join.answers().get(0).ids()).containsExactly(10 * JOINED_ROWS);
            ours.add(join.medianMillis());
            theirs.add(lanceDb.applyAsDouble(vectors));
        }
        results.add("The first join of 1,000 vectors", "SQL", ours.get(0), theirs.get(0), "");
        results.add(
                "A join of 1,000 vectors",
                "SQL",
                Quantiles.median().compute(ours.subList(1, ours.size())),
                Quantiles.median().compute(theirs.subList(1, theirs.size())),
                "");
    }

    /** The statements take turns, so that they meet the same machine. */
    void facets() throws SQLException {
        System.out.println(
                "| Word | Matches | Top 10 | Count | Facet | Count over top 10 | Facet over top 10 |\n|---|---|---|---|---|---|---|");
        for (String word : List.of("water", "used")) {
            List<String> statements = Stream.of(
                            "SELECT id, text FROM full_text_search('table'='t', 'query'='%s')",
                            "SELECT count(*) FROM t WHERE MATCH (text) AGAINST ('%s')",
                            "SELECT count(*), pos FROM t WHERE MATCH (text) AGAINST ('%s') GROUP BY pos ORDER BY 1 DESC")
                    .map(statement -> statement.replace("%s", word))
                    .toList();
            takeTurns(statements, WARM_UP);
            List<Timed> times = takeTurns(statements, MEASURED);
            int matches = times.get(1).answers().get(0).ids().get(0);
            assertThat(times.get(2).answers().get(0).ids().stream()
                            .mapToInt(count -> count)
                            .sum())
                    .isEqualTo(matches);
            List<Double> millis = Lists.transform(times, Timed::medianMillis);
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %,d | %.2f ms | %.2f ms | %.2f ms | %.1f | %.1f |%n",
                    word,
                    matches,
                    millis.get(0),
                    millis.get(1),
                    millis.get(2),
                    millis.get(1) / millis.get(0),
                    millis.get(2) / millis.get(0));
        }
    }

    @CanIgnoreReturnValue
    private List<Timed> takeTurns(List<String> statements, Duration length) throws SQLException {
        List<Timed> times = new ArrayList<>(Collections.nCopies(statements.size(), new Timed(0, List.of())));
        for (Stopwatch time = Stopwatch.createStarted(); time.elapsed().compareTo(length) < 0; ) {
            for (int i = 0; i < statements.size(); i++) {
                times.set(i, times.get(i).plus(squire.timeSql(Collections.nCopies(TURN, statements.get(i)), false)));
            }
        }
        return times;
    }
}

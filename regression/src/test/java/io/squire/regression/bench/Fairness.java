package io.squire.regression.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Times one user's searches alone, and beside six long self-joins of another user. Neither user has limits. */
final class Fairness {
    private static final int JOINS = 6;
    private static final int ROUNDS = 2;
    private static final int WARM_UPS = 3;
    private static final Duration SAMPLE = Duration.ofMillis(750);
    private static final String JOIN =
            "SELECT sum(a.price * b.price) FROM lance.default.t a JOIN lance.default.t b ON a.pos = b.pos AND a.id <> b.id";

    private final Map<String, Supplier<String>> searches = new LinkedHashMap<>();
    private final Server squire;

    private Fairness(WordNet table, Server squire) {
        Random random = new Random(1);
        for (ReadKind kind : List.of(ReadKind.VECTOR, ReadKind.TEXT, ReadKind.EXACT)) {
            searches.put(kind.label, () -> kind.next(table, random).sql());
        }
        searches.put(
                "Text, averaged in the engine",
                () -> "SELECT pos, avg(price) FROM t WHERE MATCH (text) AGAINST ('water') GROUP BY pos");
        this.squire = squire;
    }

    static void run(WordNet table, Path scratch) throws Exception {
        try (Server squire = new Server(scratch, Optional.empty(), "")) {
            table.indexIn(squire);
            for (String user : List.of("tenant", "analyst")) {
                squire.sql.run("CREATE USER " + user);
                squire.sql.run("GRANT SELECT ON t TO " + user);
            }
            new Fairness(table, squire).measure();
        }
    }

    /** The joins run in the middle of each round, so that a drift in the machine's speed affects both conditions alike. */
    private void measure() throws Exception {
        Map<String, Timings> alone = new HashMap<>();
        Map<String, Timings> beside = new HashMap<>();
        try (Sql tenant = squire.nodes.connect("tenant")) {
            tenant.run("USE lance.`default`");
            // Until the indexes are resident and the code is compiled.
            for (int i = 0; i < WARM_UPS; i++) {
                search(tenant, new HashMap<>());
            }
            for (int round = 0; round < ROUNDS; round++) {
                search(tenant, alone);
                List<CompletableFuture<Answer>> joins = startJoins();
                search(tenant, beside);
                search(tenant, beside);
                stop(joins);
                search(tenant, alone);
            }
        }
        System.out.println(Timings.header("Search", "beside " + JOINS + " joins", "alone"));
        for (String label : searches.keySet()) {
            System.out.println(requireNonNull(beside.get(label)).beside(label, requireNonNull(alone.get(label))));
        }
    }

    private void search(Sql tenant, Map<String, Timings> timings) throws Exception {
        for (Map.Entry<String, Supplier<String>> kind : searches.entrySet()) {
            Timings times = timings.computeIfAbsent(kind.getKey(), label -> new Timings());
            for (Stopwatch time = Stopwatch.createStarted(); time.elapsed().compareTo(SAMPLE) < 0; ) {
                String search = kind.getValue().get();
                times.time(() -> tenant.rows(search));
            }
        }
    }

    private List<CompletableFuture<Answer>> startJoins() throws Exception {
        List<CompletableFuture<Answer>> joins = new ArrayList<>();
        for (int i = 0; i < JOINS; i++) {
            Sql analyst = squire.nodes.connect("analyst");
            joins.add(CompletableFuture.supplyAsync(() -> join(analyst), task -> new Thread(task).start()));
        }
        // So that they have read their inputs, and are joining.
        Thread.sleep(1500);
        return joins;
    }

    private static Answer join(Sql analyst) {
        try (analyst) {
            return analyst.attempt(JOIN);
        } catch (SQLException e) {
            return Answer.of(e);
        }
    }

    private void stop(List<CompletableFuture<Answer>> joins) throws Exception {
        for (CompletableFuture<Answer> join : joins) {
            checkState(!join.isDone(), "A join ended before the searches did: %s", join.getNow(null));
        }
        for (Row session : squire.sql.rows("SHOW PROCESSLIST")) {
            if (session.get("User").equals("analyst")) {
                squire.sql.run("KILL QUERY " + session.get("Id"));
            }
        }
        joins.forEach(CompletableFuture::join);
        // The backend stops them a moment after their clients have the error.
        Thread.sleep(500);
    }
}

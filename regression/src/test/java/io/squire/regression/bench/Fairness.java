package io.squire.regression.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Times one user's searches alone, and beside six long self-joins of another user. Neither user has limits. */
final class Fairness {
    private static final int JOINS = 6;
    private static final int ROUNDS = 3;
    private static final Duration SAMPLE = Duration.ofSeconds(1);
    private static final List<ReadKind> KINDS = List.of(ReadKind.VECTOR, ReadKind.TEXT, ReadKind.EXACT);
    private static final String JOIN =
            "SELECT sum(a.price * b.price) FROM lance.default.t a JOIN lance.default.t b ON a.pos = b.pos AND a.id <> b.id";

    private final WordNet table;
    private final Server squire;
    private final Random random = new Random(1);

    private Fairness(WordNet table, Server squire) {
        this.table = table;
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

    /** The two conditions take turns, so that a change in the machine's speed affects both. */
    private void measure() throws Exception {
        List<Timings> alone = timings();
        List<Timings> beside = timings();
        try (Sql tenant = squire.nodes.connect("tenant")) {
            tenant.run("USE lance.`default`");
            // Until the indexes are resident and the code is compiled.
            search(tenant, timings());
            search(tenant, timings());
            for (int round = 0; round < ROUNDS; round++) {
                search(tenant, alone);
                List<CompletableFuture<Answer>> joins = startJoins();
                search(tenant, beside);
                stop(joins);
            }
        }
        System.out.println(Timings.header("Search", "beside " + JOINS + " joins", "alone"));
        for (int i = 0; i < KINDS.size(); i++) {
            System.out.println(beside.get(i).beside(KINDS.get(i).label, alone.get(i)));
        }
    }

    private static List<Timings> timings() {
        return KINDS.stream().map(kind -> new Timings()).toList();
    }

    private void search(Sql tenant, List<Timings> timings) throws Exception {
        for (int i = 0; i < KINDS.size(); i++) {
            for (Stopwatch time = Stopwatch.createStarted(); time.elapsed().compareTo(SAMPLE) < 0; ) {
                String search = KINDS.get(i).next(table, random).sql();
                timings.get(i).time(() -> tenant.rows(search));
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

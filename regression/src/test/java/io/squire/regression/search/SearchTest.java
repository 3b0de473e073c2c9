package io.squire.regression.search;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.fe.Frontend;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import io.squire.regression.stub.Behaviour;
import io.squire.regression.stub.Hang;
import io.squire.regression.stub.StubBackend;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.lance.Dataset;
import org.lance.Ref;

class SearchTest extends SearchRig {
    private static final String NEAR = "'query_vector'='[0.5, 0, 1, 0]'";

    private final Table points = Table.of(Column.bigint("id", row -> row), Column.vector("v", 4));

    @Test
    void aWarmSearchIsOneCall() throws Exception {
        points.create(dataset, 50);
        List<String> cold = ids(search("vector_search", "v", NEAR));
        stub.reset();

        assertThat(ids(search("vector_search", "v", NEAR))).hasSize(10).isEqualTo(cold);
        assertThat(Stream.of(SCAN, "lance_scan_next", "lance_scan_close", DESCRIBE, LIST, "ping")
                        .map(stub::calls))
                .containsExactly(1, 0, 0, 0, 0, 0);

        stub.disconnect();
        assertThat(ids(search("vector_search", "v", NEAR))).isEqualTo(cold);
    }

    @Test
    void rowsWithoutAVectorAreNeverHits() throws Exception {
        Column sparse =
                new Column(Column.vector("v", 4).field(), row -> row % 10 == 0 ? Column.vectorAt(row, 4) : null);
        Table.of(Column.bigint("id", row -> row), sparse.nullable()).create(dataset, 60);

        assertThat(ids(search("vector_search", "v", NEAR)))
                .containsExactlyInAnyOrder("0", "10", "20", "30", "40", "50");
    }

    @Test
    void aHundredThousandHitsArriveAndTooMuchDataIsRefused() throws Exception {
        points.with(Column.vector("wide", 16))
                .with(Column.text("text", row -> row + "x".repeat(100)))
                .with(Column.bigint("a", row -> -row))
                .with(Column.bigint("b", row -> row))
                .create(dataset, 101_000);
        String many = search("vector_search", "v", NEAR + ", 'top_k'='100000'");

        assertThat(new HashSet<>(ids(many))).hasSize(100_000);
        assertThat(ids("t ORDER BY a, b, text, id"))
                .hasSize(101_000)
                .startsWith("100999", "100998")
                .endsWith("0");
        assertThat(ids("t ORDER BY a, b, text, id LIMIT 1")).containsExactly("100999");
        assertThat(ids("t WHERE id < 2 ORDER BY a, b, text, id")).containsExactly("1", "0");
        assertRefused("SELECT wide FROM " + many, 1105, "lance_scan_memory_limit");
        String half = "SELECT text FROM " + search("vector_search", "v", NEAR + ", 'top_k'='50000'");
        assertRefused(half + " ORDER BY text", 1105, "lance_scan_memory_limit");
        // Only the keys of a sort are held in memory.
        assertThat(sql.rows(half + " ORDER BY id")).hasSize(50_000);
    }

    @Test
    void theRowsThatATextIndexLacksAreScannedUnlessOtherwiseAsked() throws Exception {
        OutsideWriter outside = Table.of(
                        Column.bigint("id", row -> row), Column.text("body", row -> row < 4 ? "red fox " + row : "red"))
                .inFragmentsOf(2)
                .create(dataset, 4);
        sql.run("CREATE INDEX words ON t (body) USING INVERTED");
        outside.delete("id = 1");
        assertThat(ids(search("full_text_search", "body", "'query'='red'"))).containsExactlyInAnyOrder("0", "2", "3");

        outside.append(4, 6);
        assertThat(ids(search("full_text_search", "body", "'query'='red'")))
                .containsExactlyInAnyOrder("0", "2", "3", "4", "5");
        assertRefused(
                "SELECT id FROM " + search("full_text_search", "body", "'query'='red', 'coverage_mode'='strict'"),
                1105,
                "BUILD INDEX");
        String partial = "'query'='red', 'coverage_mode'='index-only', 'top_k'='3'";
        assertThat(ids(search("full_text_search", "body", partial))).containsExactlyInAnyOrder("0", "2", "3");
        assertThat(ids(search("full_text_search", "body", partial + ", 'filter'='id > 2'")))
                .containsExactly("3");

        outside.delete("id < 4");
        assertThat(ids(search("full_text_search", "body", partial))).isEmpty();
    }

    @Test
    void searchesTravelInTime() throws Exception {
        OutsideWriter outside = points.create(dataset, 2);
        outside.append(2, 3);
        try (Dataset latest = Datasets.open(dataset)) {
            latest.tags().create("start", 1);
            try (Dataset side = latest.createBranch("side", Ref.ofMain(2))) {
                side.delete("id < 2");
            }
        }
        outside.append(3, 4);

        assertThat(ids(search("vector_search", "v", NEAR))).hasSize(4);
        assertThat(ids(search("vector_search", "v", NEAR + ", 'version'='2'"))).hasSize(3);
        assertThat(ids(search("vector_search", "v", NEAR + ", 'tag'='start'"))).hasSize(2);
        assertThat(ids(search("vector_search", "v", NEAR + ", 'branch'='side'")))
                .containsExactly("2");
        assertThat(ids("t@branch(side) FOR VERSION AS OF 2")).hasSize(3);
        assertThat(ids(search("vector_search", "v", NEAR + ", 'timestamp'='2999-01-01 00:00:00'")))
                .hasSize(4);
        assertRefused("SELECT id FROM t FOR TIME AS OF '2001-01-01 00:00:00'", 1105, "no version as old");
        assertThat(ids("t")).hasSize(4);
    }

    @Test
    void aSearchThatHasNotAnsweredEndsOnKillAndOnTimeout() throws Exception {
        points.create(dataset, 5);
        String statement = "SELECT id FROM " + search("vector_search", "v", NEAR);
        try (Sql searcher = connect(nodes.frontend);
                Hang hang = stub.on(SCAN, new Hang(Behaviour.FORWARD))) {
            String id = searcher.row("SELECT connection_id() AS id").get("id");
            CompletableFuture<Answer> killed = inBackground(searcher, statement);
            hang.awaitCalls(1);
            sql.run("KILL QUERY " + id);
            assertThat(killed.join().code()).isEqualTo(1317);
            Waiting.forThe("backend to be told").until(() -> stub.calls("lance_scan_close") == 1);

            searcher.run("SET query_timeout = 1");
            assertThat(searcher.attempt(statement).code()).isEqualTo(3024);
        }
    }

    @Test
    void aReadMovesOnFromABackendThatDiesButDoesNotGoOnToEndThemAll() throws Exception {
        points.create(dataset, 5);
        try (StubBackend a = new StubBackend(nodes.backend.port());
                StubBackend b = new StubBackend(nodes.backend.port());
                StubBackend c = new StubBackend(nodes.backend.port());
                Frontend frontend = nodes.frontendOf(List.of(a, b, c));
                Sql reader = connect(frontend);
                Hang hang = new Hang(Behaviour.DROPS_CONNECTION)) {
            List<StubBackend> all = List.of(a, b, c);
            all.forEach(backend -> backend.on(SCAN, Behaviour.DROPS_CONNECTION));
            assertThat(reader.attempt("SELECT id FROM t").code()).isEqualTo(1105);
            assertThat(all).extracting(backend -> backend.calls(SCAN)).containsExactlyInAnyOrder(1, 1, 0);

            all.forEach(StubBackend::reset);
            reader.run("SELECT id FROM t");
            StubBackend first = all.stream()
                    .filter(backend -> backend.calls(SCAN) > 0)
                    .findFirst()
                    .orElseThrow();
            first.on(SCAN, hang);
            CompletableFuture<Answer> answer = inBackground(reader, "SELECT id FROM t");
            hang.awaitCalls(1);
            first.close();
            assertThat(answer.join()).isEqualTo(new Answer(Answer.OK, ""));
        }
    }

    private static CompletableFuture<Answer> inBackground(Sql client, String statement) {
        return CompletableFuture.supplyAsync(() -> client.attempt(statement), work -> new Thread(work).start());
    }
}

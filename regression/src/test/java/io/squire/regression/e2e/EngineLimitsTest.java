package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The backend has room for one query, so the next one shows that the last has really ended there. */
class EngineLimitsTest {
    private static final int ROWS = 20_000;
    private static final String ALL_TRIPLES = " FROM t a, t b, t c";

    @TempDir
    static Path scratch;

    private static Cluster cluster;
    private Sql sql;

    @BeforeAll
    static void start() throws IOException {
        cluster = Cluster.start(
                scratch,
                options -> options.be("engine_memory_limit", "48M")
                        .be("engine_spill_limit", "200M")
                        .be("memory_limit", "2G")
                        .be("lance_scan_memory_limit", "1M")
                        .be("lance_max_open_scans", "1"));
        Table.numbers().create(cluster.dataset("t"), ROWS);
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @BeforeEach
    void connect() throws SQLException {
        sql = cluster.connect();
    }

    @AfterEach
    void theBackendIsFreeAgain() throws SQLException {
        sql.abort();
        try (Sql next = cluster.connect()) {
            Waiting.forThe("backend's one slot")
                    .ignoreExceptionsInstanceOf(SQLException.class)
                    .until(() -> next.row("SELECT max(id) m FROM t").number("m") == ROWS - 1);
        }
    }

    @Test
    void aQueryBeyondTheMemoryLimitIsRefusedByName() {
        assertThat(sql.attempt("SELECT count(DISTINCT a.id * 100000 + b.id) FROM t a, t b")
                        .message())
                .contains("48 MiB (engine_memory_limit)");
    }

    @Test
    void aSortBeyondTheMemoryLimitGoesThroughTheWorkFolder() throws SQLException {
        assertThat(sql.row(
                                "SELECT max(place) m FROM (SELECT row_number() OVER (ORDER BY a.id * 1000 + b.id DESC) place FROM t a, (SELECT id FROM t WHERE id < 300) b) s")
                        .number("m"))
                .isEqualTo(300L * ROWS);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT max(length(concat(id, (SELECT group_concat(repeat('x', 40)) FROM t)))) FROM t",
                "SELECT max(length(concat(id, upper(g)))) FROM t, (SELECT group_concat(repeat('x', 40)) g FROM t) s",
                "SELECT count(*) FROM t, (SELECT group_concat(repeat('x', 40)) g FROM t) s WHERE concat(id, g) LIKE '%1x'"
            })
    void aLongValueThatIsCopiedForManyRowsFailsAlone(String query) {
        ProcessHandle backend = cluster.backends().get(0).process();

        assertThat(sql.attempt(query).message()).contains("would build texts or arrays beyond");
        assertThat(backend.isAlive()).isTrue();
    }

    @Test
    void aJoinOnFunctionsOfTextStaysAHashJoin() throws Exception {
        Table.of(Column.text("s", row -> "s" + row)).create(cluster.dataset("words"), 10);

        assertThat(sql.rows("EXPLAIN SELECT count(*) FROM words a, words b WHERE upper(a.s) = concat(b.s, 'x')")
                        .toString())
                .contains("HASH_JOIN");
    }

    @Test
    void clientsThatStopReadingHoldNoTurnAndLoseNoRow() throws Exception {
        int rows = 3000;
        IntFunction<String> text = row -> Column.noise(row, 15_000);
        Table.of(Column.bigint("id", row -> row), Column.text("t", row -> text.apply((int) row)))
                .inFragmentsOf(1000)
                .create(cluster.dataset("wide"), rows)
                .delete("id % 10 = 3");
        try (Sql other = cluster.connect();
                Sql third = cluster.connect()) {
            ResultSet all = streamed(sql, "SELECT id, t FROM wide");
            ResultSet some = streamed(other, "SELECT id, t FROM wide WHERE id >= 100 LIMIT 2000 OFFSET 9");

            assertThat(third.row("SELECT max(id) m FROM t").number("m")).isEqualTo(ROWS - 1);
            // Too large a key for Lance, so the engine sorts.
            assertThat(third.column("id", "SELECT id FROM wide WHERE id < 200 ORDER BY t "))
                    .hasSize(180);

            for (ResultSet result : List.of(all, some)) {
                List<Integer> ids = new ArrayList<>();
                while (result.next()) {
                    ids.add(result.getInt(1));
                    if (ids.size() % 100 == 0) {
                        assertThat(result.getString(2)).isEqualTo(text.apply(result.getInt(1)));
                    }
                }
                assertThat(ids)
                        .isEqualTo(IntStream.range(result.equals(all) ? 0 : 110, rows)
                                .filter(id -> id % 10 != 3)
                                .limit(result.equals(all) ? rows : 2000)
                                .boxed()
                                .toList());
            }
        }
    }

    @Test
    void aJoinHoldsOnlyItsSmallerSide() throws Exception {
        // Hashing this table would need more than the limit.
        Table.of(Column.bigint("id", row -> row * 1009)).create(cluster.dataset("big"), 2_500_000);
        for (String from : List.of("t JOIN big", "big JOIN t", "t LEFT JOIN big")) {
            assertThat(sql.row("SELECT count(big.id) c, max(x + y) m FROM " + from + " ON t.id = big.id")
                            .number("c"))
                    .as(from)
                    .isEqualTo(20);
        }
    }

    @Test
    void aQueryEndsAtItsTimeout() throws SQLException {
        // Loads the engine, so that the time runs out inside it.
        sql.run("SELECT max(id) FROM t");
        sql.run("SET query_timeout = 1");
        assertThat(sql.attempt("SELECT sum(a.x ^ b.x ^ c.x)" + ALL_TRIPLES).code())
                .isEqualTo(3024);
    }

    @Test
    void anEndlessResultStreamsAndKillStopsItWhileNoRowMatches() throws SQLException {
        long id = sql.row("SELECT connection_id() id").number("id");
        // Enough rows for several pages, and then a search that finds nothing for hours.
        ResultSet rows = streamed(
                sql,
                "SELECT a.id FROM t a, (SELECT 1 FROM t LIMIT 50) b UNION ALL SELECT a.id" + ALL_TRIPLES
                        + " WHERE a.x ^ b.x ^ c.x < 0");
        for (int i = 0; i < ROWS; i++) {
            assertThat(rows.next()).isTrue();
        }
        try (Sql other = cluster.connect()) {
            other.run("KILL QUERY " + id);
        }
        assertThatThrownBy(() -> {
                    while (rows.next()) {
                        rows.getLong(1);
                    }
                })
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(1317));
    }

    @Test
    void aResultFarBeyondAllMemoryStartsAndEndsWithItsClient() throws SQLException {
        ResultSet rows = streamed(sql, "SELECT a.id + b.id + c.id" + ALL_TRIPLES);
        for (int i = 0; i < ROWS; i++) {
            assertThat(rows.next()).isTrue();
        }
    }

    @Test
    void aQueryThatIsTooDeepOrTooLargeIsRefused() throws SQLException {
        String steps = " + 1".repeat(15) + ")";
        assertThat(sql.row("SELECT " + "(".repeat(8) + "max(id)" + steps.repeat(8) + " m FROM t")
                        .number("m"))
                .isEqualTo(ROWS - 1 + 120);
        assertThat(sql.attempt("SELECT " + "(".repeat(9) + "id" + steps.repeat(9) + " FROM t")
                        .message())
                .contains("limit of 128");
        assertThat(sql.attempt("SELECT " + "sqrt(".repeat(24) + "id" + ")".repeat(24) + " FROM t")
                        .message())
                .contains("once rendered");
        assertThat(sql.attempt("SELECT 1 FROM t" + " UNION SELECT 1 FROM t".repeat(64))
                        .message())
                .contains("64 tables");
    }

    @Test
    void aChangedTableIsPlannedAgain() throws Exception {
        OutsideWriter outside = Table.numbers().create(cluster.dataset("u"), 3);
        String query = "SELECT u.* FROM t JOIN u USING (id) ORDER BY id DESC LIMIT 1";
        assertThat(sql.row(query).cells()).isEqualTo(Map.of("id", "2", "x", "2", "y", "2"));

        outside.dropColumn("y");
        assertThat(sql.row(query).cells()).isEqualTo(Map.of("id", "2", "x", "2"));

        outside.recreate(
                Table.of(
                        Column.bigint("id", row -> row),
                        Column.text("x", row -> "a" + row),
                        Column.bigint("z", row -> 7)),
                0,
                2);
        assertThat(sql.row("SELECT max(concat(x, z)) m FROM u").get("m")).isEqualTo("a17");
    }

    private static ResultSet streamed(Sql sql, String query) throws SQLException {
        Statement statement = sql.connection().createStatement();
        statement.setFetchSize(Integer.MIN_VALUE);
        return statement.executeQuery(query);
    }

    @Test
    void wideRowsAreFetchedInTheOrderOfTheirSort() throws Exception {
        Table.of(Column.bigint("id", row -> row), Column.text("body", row -> Column.noise(row, 10_000)))
                .inFragmentsOf(700)
                .create(cluster.dataset("sorted"), 2000)
                .delete("id = 1997");

        List<Row> page = sql.rows("SELECT id, body FROM sorted WHERE id != 1995 ORDER BY id DESC LIMIT 1500 OFFSET 1");

        assertThat(page).hasSize(1500).allMatch(row -> row.get("body").equals(Column.noise(row.number("id"), 10_000)));
        assertThat(page)
                .map(row -> row.number("id"))
                .startsWith(1998L, 1996L, 1994L)
                .endsWith(497L);
        assertThat(sql.rows("SELECT body FROM sorted ORDER BY id")).hasSize(1999);
        assertThat(sql.rows("SELECT body FROM sorted ORDER BY id LIMIT 1500 OFFSET 5000"))
                .isEmpty();
    }
}

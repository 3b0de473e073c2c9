package io.squire.regression.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.shell.Script;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.lancedb.LanceDbDriver;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The README and the guide work as they are written, on a table that LanceDB wrote. */
@Tag("lancedb")
@Tag("clients")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class GuideTest {
    private static final int ROWS = 2000;
    private static final Path CLIENTS = Path.of("clients").toAbsolutePath();

    private static Cluster cluster;

    @BeforeAll
    static void start(@TempDir Path root) throws IOException {
        cluster = Cluster.inProcess(root);
        try (LanceDbDriver lanceDb = new LanceDbDriver()) {
            for (String table : List.of("items", "habits")) {
                lanceDb.create(
                        cluster.dataset(table),
                        "id int64, title utf8, price float64, embedding vector(3)",
                        false,
                        LongStream.range(0, ROWS).mapToObj(GuideTest::item).toList());
            }
        }
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @Test
    @Order(1)
    void habitsWorkOrLeadOn() throws Exception {
        try (Sql sql = cluster.connect()) {
            String search = "SELECT id FROM vector_search('table'='habits', 'query_vector'=[1, 0, 0], '%s'='3')";
            assertThat(sql.attempt(search.formatted("k")).message()).contains("did you mean 'top_k'");
            assertThat(sql.rows(search.formatted("top_k"))).hasSize(3);
            sql.run("CREATE INDEX v ON habits (embedding)");
            assertThat(sql.rows(search.formatted("top_k"))).hasSize(3);
            assertThat(metrics())
                    .contains(
                            "squire_searches_total{scanned=\"true\"} 1.0",
                            "squire_searches_total{scanned=\"false\"} 1.0")
                    .contains("squire_errors_total{cause=\"user\"} 1.0", "squire_errors_total{cause=\"server\"} 0.0");

            sql.run("CREATE INDEX sq ON habits (embedding) USING IVF_SQ");
            sql.run(
                    "CREATE INDEX ON habits USING hnsw (embedding vector_cosine_ops) WITH (m = 16, ef_construction = 64)");
            sql.run("CREATE INDEX ON habits (id)");
            assertThat(sql.rows("SHOW INDEX FROM habits"))
                    .map(row ->
                            row.get("Key_name") + " " + row.get("Index_type").toUpperCase(Locale.ROOT))
                    .containsExactlyInAnyOrder("v IVF_PQ", "sq IVF_SQ", "embedding_idx IVF_HNSW_SQ", "id_idx BTREE");
            assertThat(sql.attempt(
                                    "CREATE INDEX w ON habits (embedding) USING IVF_SQ PROPERTIES ('index_type'='IVF_PQ')")
                            .message())
                    .contains("keep one");

            sql.run("CREATE INDEX IF NOT EXISTS ON habits (id) PROPERTIES ('max_lag'='1m')");
            String advice = sql.row("SHOW WARNINGS").get("Message");
            sql.run(advice.substring(advice.indexOf("ALTER INDEX")));
            sql.run("CREATE INDEX IF NOT EXISTS ON habits (id) PROPERTIES ('max_lag'='1m')");
            assertThat(sql.rows("SHOW WARNINGS")).isEmpty();
        }
    }

    @ParameterizedTest
    @Order(2)
    @ValueSource(strings = {"README.md", "docs/guide.md"})
    void theStatementsRun(String page) throws Exception {
        List<String> statements = blocks(page, "sql")
                .flatMap(block -> Script.of(block).entries().stream())
                .map(Script.Entry::sql)
                .toList();
        assertThat(statements).anyMatch(statement -> statement.contains("_search"));

        try (Sql sql = Sql.connect(LocalCluster.HOST, cluster.port())) {
            for (String index : sql.column("Key_name", "SHOW INDEX FROM items")) {
                sql.run("DROP INDEX " + index + " ON items");
            }
            for (String statement : statements) {
                List<Row> rows = sql.rows(statement);
                if (statement.startsWith("SELECT") || statement.startsWith("SHOW")) {
                    assertThat(rows).as(statement).isNotEmpty();
                }
                if (statement.contains("price < 100")) {
                    assertThat(rows).as(statement).allMatch(row -> price(row.number("id")) < 100);
                }
            }
            assertThat(sql.column(
                            "STATUS", "SELECT STATUS FROM information_schema.lance_indexes WHERE TABLE_NAME = 'items'"))
                    .hasSize((int) statements.stream()
                            .filter(statement -> statement.startsWith("CREATE INDEX"))
                            .count())
                    .containsOnly("fresh");
        }
    }

    @Test
    @Order(3)
    void theProgramsFindTheSameRows() throws Exception {
        String python = run(CLIENTS.resolve("python/bin/python").toString(), "-c", program("python"));
        String node = run("node", "--input-type=module", "-e", program("js"));

        assertThat(python.lines()).hasSize(5).anyMatch(line -> line.contains("garden hose"));
        assertThat(node).isEqualTo(python);
    }

    @Test
    @Order(4)
    void theAlertsAreValidAndNameOurMetrics() throws Exception {
        Path rules = Installation.CHECKOUT.resolve("conf/alerts.yml");
        String metrics = metrics();

        assertThat(run(CLIENTS.resolve("promtool").toString(), "check", "rules", rules.toString()))
                .contains("SUCCESS");
        assertThat(Pattern.compile("squire_\\w+")
                        .matcher(Files.readString(rules))
                        .results()
                        .map(MatchResult::group))
                .isNotEmpty()
                .allMatch(name -> metrics.contains("\n" + name + " ") || metrics.contains("\n" + name + "{"));
    }

    @Test
    @Order(5)
    void theLanceDbProgramWrites() throws Exception {
        try (Sql sql = cluster.connect()) {
            ProcessBuilder node = new ProcessBuilder(
                            "node",
                            "--input-type=module",
                            "-e",
                            blocks("docs/guide.md", "js").toList().get(1))
                    .directory(Path.of("lancedb").toFile())
                    .redirectErrorStream(true);
            node.environment()
                    .put("SQUIRE_KEY", sql.row("CREATE API KEY second FOR app").get("ApiKey"));
            node.environment().put("SQUIRE_URL", cluster.console().replaceFirst("/$", ""));

            assertThat(node.start().getInputStream()).hasContent("1");
            assertThat(sql.column("title", "SELECT title FROM items WHERE id = 9001"))
                    .containsExactly("garden gnome");
        }
    }

    private static String metrics() throws IOException {
        return Resources.toString(URI.create(cluster.console() + "metrics").toURL(), StandardCharsets.UTF_8);
    }

    private static Stream<String> blocks(String page, String language) throws IOException {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Installation.CHECKOUT.resolve(page)))
                .results()
                .map(block -> block.group(1));
    }

    private static String program(String language) throws IOException {
        return blocks("docs/guide.md", language)
                .findFirst()
                .orElseThrow()
                .replace("9030", String.valueOf(cluster.port()));
    }

    private static String run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .directory(CLIENTS.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    private static Map<String, Object> item(long id) {
        String title = List.of("garden hose", "copper kettle", "oak chair").get((int) (id % 3)) + " " + id;
        return Map.of("id", id, "title", title, "price", price(id), "embedding", Column.vectorAt(id, 3));
    }

    private static double price(long id) {
        return (double) (id * 37 % 1000) / 4;
    }
}

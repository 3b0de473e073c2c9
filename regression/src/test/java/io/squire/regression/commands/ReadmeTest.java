package io.squire.regression.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.cli.local.LocalCluster;
import io.squire.cli.shell.Script;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.lancedb.LanceDbDriver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README's SQL works as it is written, in a new session, on a table that LanceDB wrote. */
@Tag("lancedb")
class ReadmeTest {
    private static final Pattern SQL_BLOCK = Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL);
    private static final int ROWS = 2000;

    @Test
    void theExamplesRun(@TempDir Path root) throws Exception {
        List<String> statements = SQL_BLOCK
                .matcher(Files.readString(Installation.CHECKOUT.resolve("README.md")))
                .results()
                .flatMap(block -> Script.of(block.group(1)).entries().stream())
                .map(Script.Entry::sql)
                .toList();
        assertThat(statements).anyMatch(statement -> statement.contains("vector_search"));

        try (Cluster cluster = Cluster.start(root);
                LanceDbDriver lanceDb = new LanceDbDriver();
                Sql sql = Sql.connect(LocalCluster.HOST, cluster.port())) {
            lanceDb.create(
                    cluster.dataset("items"),
                    "id int64, title utf8, price float64, embedding vector(3)",
                    false,
                    LongStream.range(0, ROWS).mapToObj(ReadmeTest::item).toList());
            for (String statement : statements) {
                check(statement, sql.rows(statement));
            }
            assertThat(sql.column("STATUS", "SELECT STATUS FROM information_schema.lance_indexes"))
                    .hasSize((int) statements.stream()
                            .filter(statement -> statement.startsWith("CREATE INDEX"))
                            .count())
                    .containsOnly("fresh");
        }
    }

    private static void check(String statement, List<Row> rows) {
        if (statement.startsWith("SELECT") || statement.startsWith("SHOW")) {
            assertThat(rows).as(statement).isNotEmpty();
        }
        if (statement.contains("price < 100")) {
            assertThat(rows).as(statement).allMatch(row -> price(row.number("id")) < 100);
        }
        if (statement.startsWith("CHECK INDEX")) {
            assertThat(rows).as(statement).map(row -> row.get("Status")).containsExactly("ok");
        }
    }

    private static Map<String, Object> item(long id) {
        String title = List.of("garden hose", "copper kettle", "oak chair").get((int) (id % 3)) + " " + id;
        return Map.of("id", id, "title", title, "price", price(id), "embedding", Column.vectorAt(id, 3));
    }

    private static double price(long id) {
        return (double) (id * 37 % 1000) / 4;
    }
}

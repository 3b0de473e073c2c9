package io.squire.regression.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Hold;
import io.squire.regression.commands.Installation.Result;
import io.squire.regression.commands.Installation.Running;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShellTest {
    @TempDir
    static Path root;

    private static Installation squire;
    private static Cluster cluster;
    private static String port;

    @BeforeAll
    static void start() throws IOException {
        squire = Installation.packaged(root);
        cluster = Cluster.inProcess(root);
        port = "--port=" + cluster.port();
        Table.of(
                        Column.bigint("id", row -> row * 100),
                        Column.text("name", row -> row == 0 ? "表\u001b[2J" : null)
                                .nullable())
                .create(cluster.dataset("t"), 2);
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @Test
    void aScriptFromWindowsRunsUpToItsFirstError() throws IOException {
        Path script = Files.writeString(
                root.resolve("script.sql"),
                "\uFEFF-- it's a title\r\nSELECT * FROM t ORDER BY id;\r\n\r\nDESC absent;\r\nSELECT 'not reached';\r\n");
        Result result = squire.run("squire", "sql", port, "--format=table", "-f", script.toString());
        assertThat(result.output())
                .startsWith("""
                +-----+-----------+
                |  id | name      |
                +-----+-----------+
                |   0 | 表\\x1b[2J |
                | 100 | NULL      |
                +-----+-----------+
                2 rows
                """)
                .contains("line 4: ERROR 1051")
                .doesNotContain("not reached");
        assertThat(result.status()).isEqualTo(1);
    }

    @Test
    void aSignalCancelsTheBuildAndItsOutcomeIsPrinted() throws IOException {
        try (Hold hold = cluster.hold("worker.stage.begin");
                Running shell =
                        squire.start(Map.of(), "squire", "sql", port, "-e", "CREATE INDEX i ON t (id) USING BTREE")) {
            hold.awaitReached();
            shell.process().destroy();
            assertThat(shell.finish().output()).contains("ERROR 5108");
        }
    }

    @Test
    void theDemoIndexesSearchesAndSaysHowToGoOn() throws IOException {
        Result result = squire.run("squire", "demo");
        assertThat(result.output())
                .contains("_distance", "| oak chair |", "index=by_embedding", "bin/squire local --warehouse");
        assertThat(result.status()).isZero();
    }

    @Test
    void aPipeGetsRowsAndNothingElse() throws IOException {
        String sql = "SET time_zone = 'UTC'; SELECT -1 n, '=1+1' `=f`, NULL n, 'a\\t\"b\",\\\\' /*!80000 t */";

        assertThat(squire.run("squire", "sql", port, "-e", sql).output())
                .isEqualTo("n\t=f\tn\tt\n-1\t=1+1\tNULL\ta\\t\"b\",\\\\\n");
        assertThat(squire.run("squire", "sql", port, "--format", "csv", "-e", sql)
                        .output())
                .isEqualTo("\"n\",\"'=f\",\"n\",\"t\"\n-1,\"'=1+1\",,\"a\t\"\"b\"\",\\\"\n");
        assertThat(squire.run("squire", "sql", port, "--format", "json", "-e", sql)
                        .output())
                .isEqualTo("{\"n\":-1,\"=f\":\"=1+1\",\"n_2\":null,\"t\":\"a\\t\\\"b\\\",\\\\\"}\n");
    }
}

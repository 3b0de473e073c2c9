package io.squire.regression.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.cli.local.LocalCluster;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.commands.Installation.Result;
import io.squire.regression.commands.Installation.Running;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalCommandTest {
    private static final Pattern READY = Pattern.compile("ready on 127\\.0\\.0\\.1:(\\d+)");

    @TempDir
    Path root;

    private Installation squire;

    @BeforeEach
    void install() throws IOException {
        squire = Installation.packaged(root);
    }

    @Test
    void restartsDeadNodesOnTheirPortsAndStopsThemAllOnSigterm() throws Exception {
        Table.numbers().create(root.resolve("it's a #1 lake/t.lance"), 100);
        Files.writeString(
                Files.createDirectories(root.resolve("the cluster/conf")).resolve("fe.conf"),
                "lance_index_max_num_partitions = 77");
        List<ProcessHandle> nodes = new ArrayList<>();
        try (Running local = local("--warehouse", "it's a #1 lake", "--backends", "2")) {
            int port = awaitReady(local);
            try (Sql sql = Sql.connect(LocalCluster.HOST, port)) {
                assertThat(sql.column("Alive", "SHOW BACKENDS")).containsExactly("true", "true");
                assertThat(sql.row("ADMIN SHOW FRONTEND CONFIG LIKE 'lance_index_max_num_partitions'")
                                .get("Value"))
                        .isEqualTo("77");
                sql.run("CREATE INDEX i ON lance.`default`.t (x) USING BTREE");
            }
            assertRefused(local().finish(), "another cluster is running");

            for (String name : List.of("fe-1", "be-2")) {
                ProcessHandle old = node(name);
                Signals.kill(old);
                nodes.add(Waiting.forThe("new " + name)
                        .ignoreExceptions()
                        .until(() -> node(name), process -> !process.equals(old)));
            }
            Waiting.forThe("cluster").ignoreExceptions().until(() -> {
                try (Sql sql = Sql.connect(LocalCluster.HOST, port)) {
                    return sql.column("Alive", "SHOW BACKENDS").equals(List.of("true", "true"))
                            && sql.column("Key_name", "SHOW INDEX FROM lance.`default`.t")
                                    .equals(List.of("i"));
                }
            });
            assertThat(local.output()).contains("fe-1 ended", "be-2 ended");
            nodes.addAll(local.process().descendants().toList());
        }

        nodes.forEach(Signals::awaitEnd);
        assertThat(root.resolve("the cluster/run")).isDirectoryNotContaining("glob:**.pid");
    }

    @Test
    void nodesDieWithTheLauncherAndTheNextStartKeepsCatalogsAndFollowsTheWarehouse() throws Exception {
        Table.numbers().create(root.resolve("old/first.lance"), 1);
        Table.numbers().create(root.resolve("new/second.lance"), 1);
        int port;
        try (Running local = local("--warehouse", "old")) {
            port = awaitReady(local);
            try (Sql sql = Sql.connect(LocalCluster.HOST, port)) {
                sql.run("CREATE CATALOG mine PROPERTIES ('type'='lance', 'warehouse'='" + root.resolve("old") + "')");
            }
            List<ProcessHandle> nodes = local.process().descendants().toList();
            assertThat(nodes).contains(node("fe-1"), node("be-1"));

            Signals.kill(local.process().toHandle());

            nodes.forEach(Signals::awaitEnd);
        }

        try (Running local = local("--warehouse", "new")) {
            assertThat(awaitReady(local)).isEqualTo(port);
            try (Sql sql = Sql.connect(LocalCluster.HOST, port)) {
                assertThat(sql.row("SHOW TABLES FROM mine.`default`").cells()).containsValue("first");
                assertThat(sql.row("SHOW TABLES FROM lance.`default`").cells()).containsValue("second");
            }
        }
    }

    @Test
    void aNodeThatCannotStartFailsTheCommandWithItsReason() throws IOException {
        Files.createFile(Files.createDirectory(root.resolve("the cluster")).resolve("fe-1"));

        Result result = local().finish();

        assertRefused(result, "fe-1 could not start");
        assertThat(result.output()).contains("meta_dir", "fe-1.log");
        assertThat(root.resolve("the cluster/run")).isDirectoryNotContaining("glob:**.pid");
    }

    @Test
    void aTakenPortIsNamed() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = Integer.toString(taken.getLocalPort());

            assertRefused(squire.run("squire", "local", "--port", port), "port " + port + " is in use");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "--frontends, 10, from 1 to 9",
        "--backends, 0, from 1 to 16",
        "--port, 70000, from 0 to 65535",
        "--warehouse, nowhere, 'is not a folder'",
        "--warehouse, t.lance, 'is a dataset'"
    })
    void badOptionsAreRefusedBeforeAnythingIsWritten(String option, String value, String complaint) throws IOException {
        Files.createDirectories(root.resolve("t.lance/_versions"));

        assertRefused(squire.run("squire", "local", option, value), complaint);
        assertThat(root.resolve("squire-data")).doesNotExist();
    }

    private Running local(String... options) throws IOException {
        String[] args = Stream.concat(Stream.of("local", "--dir", "the cluster", "--port", "0"), Stream.of(options))
                .toArray(String[]::new);
        return squire.start(Map.of(), "squire", args);
    }

    private ProcessHandle node(String name) throws IOException {
        String pid = Files.readString(root.resolve("the cluster/run/" + name + ".pid"));
        return ProcessHandle.of(Long.parseLong(pid.strip())).orElseThrow();
    }

    private static int awaitReady(Running local) throws IOException {
        Waiting.forThe("ready line")
                .until(() ->
                        local.output().contains("Ctrl-C") || !local.process().isAlive());
        Matcher ready = READY.matcher(local.output());
        assertThat(ready.find()).as(local.output()).isTrue();
        return Integer.parseInt(ready.group(1));
    }

    private static void assertRefused(Result result, String complaint) {
        assertThat(result.output()).startsWith("squire: ").contains(complaint).doesNotContain("\tat ");
        assertThat(result.status()).isEqualTo(1);
    }
}

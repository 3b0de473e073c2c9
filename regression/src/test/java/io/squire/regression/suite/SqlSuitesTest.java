package io.squire.regression.suite;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.net.HostAndPort;
import io.squire.cli.local.LocalCluster;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Sql;
import io.squire.regression.s3.StoreServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the files in {@code suites/}, each in a catalog of its own. */
class SqlSuitesTest {
    private static final String GIVEN_ADDRESS = System.getProperty("squire.suite.address", "");

    @TempDir
    static Path scratch;

    private static Cluster cluster;
    private static StoreServer store;
    private static HostAndPort address;
    private static Path warehouses;

    @BeforeAll
    static void start() throws Exception {
        store = StoreServer.requested().orElse(null);
        if (GIVEN_ADDRESS.isEmpty()) {
            cluster = Cluster.inProcess(scratch);
            address = HostAndPort.fromParts(LocalCluster.HOST, cluster.port());
            warehouses = scratch;
        } else {
            address = HostAndPort.fromString(GIVEN_ADDRESS).withDefaultPort(9030);
            warehouses = Path.of(requireNonNull(
                    System.getProperty("squire.suite.warehouse"),
                    "set squire.suite.warehouse to a folder that the cluster's backends see at the same path"));
        }
    }

    @AfterAll
    static void stop() throws IOException {
        if (cluster != null) {
            cluster.close();
        }
        if (store != null) {
            store.close();
        }
    }

    @TestFactory
    List<DynamicTest> everyStatementGivesWhatItsSuiteExpects() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("suites"))) {
            List<DynamicTest> tests = files.filter(file -> file.toString().endsWith(".sql"))
                    .sorted()
                    .map(file -> DynamicTest.dynamicTest(file.getFileName().toString(), () -> run(Suite.read(file))))
                    .toList();
            assertThat(tests).isNotEmpty();
            return tests;
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1;\n-- = ok",
                "SELECT 1;\n-- = rows 2",
                "SELECT 1;\n-- = error 1105",
                "SELECT 1 a;\n-- | a\n-- | 2",
                "SELECT 1 a;\n-- | a",
                "SELECT 1;\n-- = contains 2",
                "SELECT 1;\n-- = lacks 1",
                "SELECT 1;\n-- = warning",
                "SELEKT;\n-- = ok",
                "SELEKT;\n-- = error 5100",
                "SELEKT;\n-- = error 1105 other words"
            })
    void aWrongExpectationIsReported(String text) throws SQLException {
        try (Sql sql = connect()) {
            assertThat(new SuiteRunner(sql.connection(), Map.of()).mismatches(Suite.parse("wrong", text)))
                    .hasSize(1);
        }
    }

    private static void run(Suite suite) throws IOException, SQLException {
        Path warehouse = Files.createTempDirectory(warehouses, "suite").toAbsolutePath();
        String catalog = warehouse.getFileName().toString();
        SuiteData.write(warehouse);
        String place = store == null
                ? warehouse.toString()
                : store.upload(warehouse, catalog).uri();
        String storage = store == null ? "" : ", " + store.properties();
        Map<String, String> variables = Map.of(
                "catalog",
                catalog,
                "warehouse",
                place,
                "uri",
                store == null ? "file://" + place : place,
                "storage",
                storage);
        List<String> mismatches;
        try (Sql sql = connect()) {
            sql.run("CREATE CATALOG %s PROPERTIES ('type'='lance', 'warehouse'='%s'%s)"
                    .formatted(catalog, place, storage));
            sql.run("SWITCH " + catalog);
            mismatches = new SuiteRunner(sql.connection(), variables).mismatches(suite);
            sql.run("DROP CATALOG " + catalog);
        }
        MoreFiles.deleteRecursively(warehouse, RecursiveDeleteOption.ALLOW_INSECURE);
        assertThat(mismatches)
                .withFailMessage(() -> String.join("\n", mismatches))
                .isEmpty();
    }

    private static Sql connect() throws SQLException {
        String password = GIVEN_ADDRESS.isEmpty() ? "" : System.getenv().getOrDefault("MYSQL_PWD", "");
        return Sql.connect(address.getHost(), address.getPort(), "root", password);
    }
}

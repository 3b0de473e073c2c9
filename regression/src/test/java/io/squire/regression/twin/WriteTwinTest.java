package io.squire.regression.twin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.QuickJvm;
import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.LanceDbDriver;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * LanceDB's remote client writes through Squire, and LanceDB must find in the folder what it would have written itself. The
 * backend is a process of its own, since a panic in Lance ends it. The scripts are in {@code regression/lancedb/twin}.
 */
@Tag("lancedb")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WriteTwinTest {
    /** Any six seeds in a row have each file format with and without stable row ids. Squire is alone in seeds 0 to 5 of each twelve. */
    private static final int HISTORIES = Integer.getInteger("squire.twin.histories", 6);

    private static final long FIRST_SEED = Long.getLong("squire.twin.firstSeed", 3);
    private static final String FORMATS = System.getProperty("squire.twin.formats", "2.1");

    /** By a pattern for the names of cases, a part of the reason. All other cases must be written. */
    private static final ImmutableMap<String, String> REFUSED = ImmutableMap.<String, String>builder()
            .put(
                    ".*(NULL structs.*|in a struct) in 2.0|runs of NULL and empty lists in 2.2",
                    "does not read back the values")
            .put(".* in a list in a struct in 2.[12]", "Lance 7 would misread column c")
            .put(".*vectors of only NULL elements in 2.[12]", "vectors have only NULL elements")
            .put(".*maps in 2.[01]", "A map needs file format 2.2")
            .put("packed=true .*", "is a packed struct")
            .put("(labels|blob) .*", "holds blobs, a dictionary")
            .put("nested JSON .*", "within a struct or list")
            .put("numbers in (legacy|2.3)", "its files are not of format")
            .buildOrThrow();

    private final ObjectMapper json = new ObjectMapper();
    private Path root;
    private Path warehouse;
    private LocalProcess squire;
    private String connection;

    @BeforeAll
    void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws IOException, SQLException {
        root = folder;
        warehouse = Files.createDirectory(root.resolve("warehouse"));
        squire = LocalProcess.start(
                Optional.empty(), root.resolve("cluster"), warehouse, 1, QuickJvm.variable(Optional.empty()));
        try (Sql sql = squire.connect()) {
            connection = json.writeValueAsString(Map.of(
                    "hostOverride",
                    squire.http(),
                    "apiKey",
                    sql.row("CREATE API KEY twin FOR root").get("ApiKey")));
        }
    }

    @AfterAll
    void stop() {
        squire.close();
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void lanceDbCannotTellWhoWroteItsTable() throws Exception {
        Path twins = Files.createDirectory(root.resolve("twins"));
        List<History> histories = new ArrayList<>();
        for (JsonNode line :
                run("writes.mjs", List.of(twins.toString(), Long.toString(FIRST_SEED), Integer.toString(HISTORIES)))) {
            History history = json.treeToValue(line, History.class);
            histories.add(history);
            history.faults().stream()
                    .filter(History.Fault::own)
                    .limit(1)
                    .forEach(fault -> System.out.println(
                            "Seed " + history.seed() + " ended early, " + fault.kind() + ": " + fault.detail()));
        }
        System.out.println(histories.size() + " histories, "
                + histories.stream().mapToLong(History::questions).sum() + " comparisons");
        assertThat(histories).hasSize(HISTORIES);
        assertThat(histories.stream()
                        .filter(History::failed)
                        .map(History::story)
                        .limit(3))
                .as("The tables and logs are in %s", root)
                .isEmpty();
    }

    @Test
    void awkwardValuesAreWrittenRightlyOrRefused() throws Exception {
        assertOutcomes("values");
    }

    @Test
    void unusualTablesAreWrittenRightlyOrRefused() throws Exception {
        assertOutcomes("tables");
    }

    private void assertOutcomes(String subject) throws Exception {
        assertThat(run("limits.mjs", Splitter.on(',').splitToList(subject + "," + FORMATS)))
                .isNotEmpty()
                .allSatisfy(line -> {
                    String outcome = line.get("outcome").asText();
                    REFUSED.entrySet().stream()
                            .filter(refused -> line.get("name").asText().matches(refused.getKey()))
                            .findFirst()
                            .ifPresentOrElse(
                                    refused -> assertThat(outcome)
                                            .startsWith("refused: ")
                                            .contains(refused.getValue()),
                                    () -> assertThat(outcome).isEqualTo("written"));
                });
    }

    private List<JsonNode> run(String name, List<String> arguments) throws IOException, InterruptedException {
        ProcessBuilder script = LanceDbDriver.script("twin/" + name, warehouse.toString(), connection);
        script.command().addAll(arguments);
        script.environment().put("LANCEDB_LOG", "off");
        Process node = script.start();
        try {
            List<JsonNode> lines = json.readerFor(JsonNode.class)
                    .<JsonNode>readValues(node.inputReader(StandardCharsets.UTF_8))
                    .readAll();
            assertThat(node.waitFor()).isZero();
            return lines;
        } finally {
            node.destroyForcibly();
        }
    }
}

package io.squire.regression.lancedb;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * LanceDB from npm, in one Node process, as the program that writes a table. The properties {@code squire.lancedb} and
 * {@code squire.node} name another folder with {@code node_modules}, and another Node.
 */
public final class LanceDbDriver implements AutoCloseable {
    private final ObjectMapper json = new ObjectMapper();
    private final Process node;

    public LanceDbDriver() throws IOException {
        node = script("driver.mjs").start();
    }

    /** Another of the scripts in {@code regression/lancedb}, with the same LanceDB. */
    public static ProcessBuilder script(String name, String... arguments) throws IOException {
        Path install = Path.of(System.getProperty("squire.lancedb", "lancedb"));
        if (!Files.isDirectory(install.resolve("node_modules"))) {
            throw new IOException(install.toAbsolutePath() + " has no node_modules; run regression/lancedb/install");
        }
        ProcessBuilder builder = new ProcessBuilder(
                        System.getProperty("squire.node", "node"),
                        Path.of("lancedb", name).toAbsolutePath().toString())
                .directory(install.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("LANCEDB_LOG", "error");
        // LanceDB would prefer them to the options that it is given.
        builder.environment().keySet().removeAll(Set.of("AWS_ENDPOINT_URL_S3", "AWS_SESSION_TOKEN"));
        builder.command().addAll(List.of(arguments));
        return builder;
    }

    /**
     * Creates or overwrites a table.
     *
     * @param columns such as {@code id int64, f float64, s utf8, tags list(utf8), v vector(2)}; all are nullable
     */
    public LanceDbTable create(
            Path dataset, String columns, boolean stableRowIds, List<? extends Map<String, ?>> rows) {
        return create(dataset, columns, stableRowIds, "", rows);
    }

    /** The file format is one such as {@code legacy} or {@code 2.1}, or empty for LanceDB's default. */
    public LanceDbTable create(
            Path dataset, String columns, boolean stableRowIds, String format, List<? extends Map<String, ?>> rows) {
        List<List<String>> fields = Splitter.on(',')
                .trimResults()
                .splitToStream(columns)
                .map(Splitter.on(' ')::splitToList)
                .toList();
        LanceDbTable table = open(dataset);
        table.send("create", Map.of("columns", fields, "stableRowIds", stableRowIds, "format", format, "rows", rows));
        return table;
    }

    /** With columns of any nesting, and rows in JSON. */
    public LanceDbTable createNested(Path dataset, String format, List<NestedColumn> columns, String rows) {
        LanceDbTable table = open(dataset);
        table.send("create", Map.of("format", format, "nested", columns, "rows", new RawValue(rows)));
        return table;
    }

    /** Three fragments with the columns that varied.mjs has for this kind, in a file format such as 2.1. */
    public LanceDbTable createVaried(Path dataset, String kind, String format, boolean stableRowIds) {
        LanceDbTable table = open(dataset);
        table.send("create", Map.of("kind", kind, "format", format, "stableRowIds", stableRowIds));
        table.send("appendVaried", Map.of("kind", kind, "format", format, "first", 12));
        table.send("appendVaried", Map.of("kind", kind, "format", format, "first", 24));
        return table;
    }

    public LanceDbTable open(Path dataset) {
        return new LanceDbTable(this, dataset.toAbsolutePath(), Map.of());
    }

    synchronized JsonNode send(Path dataset, String operation, Map<String, ?> arguments) {
        try {
            Writer requests = node.outputWriter(StandardCharsets.UTF_8);
            requests.write(json.writeValueAsString(List.of(dataset.toString(), operation, arguments)) + "\n");
            requests.flush();
            String line = node.inputReader(StandardCharsets.UTF_8).readLine();
            if (line == null) {
                throw new IOException("LanceDB's process ended during " + operation + " on " + dataset);
            }
            JsonNode reply = json.readTree(line);
            if (reply.has("error")) {
                throw new LanceDbException(reply.path("error").asText());
            }
            return reply.path("value");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        node.destroyForcibly().onExit().join();
    }

    public ProcessHandle process() {
        return node.toHandle();
    }
}

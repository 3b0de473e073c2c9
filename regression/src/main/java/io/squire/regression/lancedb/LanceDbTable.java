package io.squire.regression.lancedb;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A table as LanceDB sees it, with the key {@code id}. A column that a row's map lacks is NULL. */
public final class LanceDbTable {
    private final LanceDbDriver driver;
    private final Path dataset;
    private final Map<String, String> handle;

    LanceDbTable(LanceDbDriver driver, Path dataset, Map<String, String> handle) {
        this.driver = driver;
        this.dataset = dataset;
        this.handle = handle;
    }

    /** Opens the table as an application does by default: the handle stays at its version until it commits. */
    public LanceDbTable openHandle() {
        LanceDbTable opened = new LanceDbTable(
                driver, dataset, Map.of("handle", UUID.randomUUID().toString()));
        opened.send("open", Map.of());
        return opened;
    }

    /** Adds one fragment. */
    public void append(List<? extends Map<String, ?>> rows) {
        send("append", Map.of("rows", rows));
    }

    /** Adds one fragment, whose rows are in JSON. */
    public void appendNested(List<NestedColumn> columns, String rows) {
        send("appendNested", Map.of("nested", columns, "rows", new RawValue(rows)));
    }

    /** Adds a column that is NULL, or as a struct of one member, that member. */
    public void addNulls(NestedColumn column) {
        send("addNulls", Map.of("column", column));
    }

    /** Writes the columns that the first row names. New keys are inserted only if those are all of the table's. */
    public void upsert(List<? extends Map<String, ?>> rows) {
        send("upsert", Map.of("rows", rows));
    }

    /** The values are SQL expressions. */
    public void update(String where, Map<String, String> values) {
        send("update", Map.of("where", where, "values", values));
    }

    public void delete(String where) {
        call("delete", where);
    }

    public void addColumn(String name, String expression) {
        send("addColumn", Map.of("name", name, "value", expression));
    }

    public void dropColumn(String name) {
        call("dropColumns", List.of(name));
    }

    /** The type is a method of LanceDB's {@code Index}, such as {@code btree} or {@code fts}, and takes the options. */
    public void createIndex(String name, String column, String type, Map<String, ?> options) {
        send("createIndex", Map.of("name", name, "column", column, "type", type, "options", options));
    }

    public void optimize() {
        call("optimize");
    }

    public void restore(long version) {
        send("restore", Map.of("version", version));
    }

    /** Names the latest version, by a tag or by a branch that starts there. */
    public void tag(String name, boolean branch) {
        send("tag", Map.of("name", name, "branch", branch));
    }

    /** Every value of every row, by id. */
    public JsonNode spelled() {
        return send("spell", Map.of());
    }

    public long version() {
        return call("version").asLong();
    }

    public long count(String where) {
        return call("countRows", where).asLong();
    }

    /** In ascending order. */
    public List<Long> ids(String where) {
        return query(Map.of("where", where)).stream()
                .map(row -> row.path("id").asLong())
                .sorted()
                .toList();
    }

    /**
     * Any query takes {@code select}, {@code where}, {@code limit} and {@code offset}. A search of a {@code column}
     * takes {@code text} and {@code operator}, or {@code phrase}, or {@code vector} with {@code metric}, {@code probes}
     * and {@code refineFactor}, and adds {@code _score} or {@code _distance} to each row. With {@code words}, a vector search is a hybrid one.
     */
    public List<JsonNode> query(Map<String, ?> query) {
        return ImmutableList.copyOf(send("query", query));
    }

    /**
     * Runs queries, and times them inside LanceDB's process.
     *
     * @param connection the {@code options} of {@code connect}, and its {@code address} unless that is the table's folder
     */
    public Timed time(List<? extends Map<String, ?>> queries, int clients, Map<String, ?> connection) {
        return new ObjectMapper()
                .convertValue(
                        send(
                                "time",
                                ImmutableMap.<String, Object>builder()
                                        .putAll(connection)
                                        .put("queries", queries)
                                        .put("clients", clients)
                                        .buildOrThrow()),
                        Timed.class);
    }

    /** Any method of LanceDB's {@code Table} that takes plain values. */
    @CanIgnoreReturnValue
    public JsonNode call(String method, Object... parameters) {
        return send("call", Map.of("method", method, "parameters", parameters));
    }

    @CanIgnoreReturnValue
    JsonNode send(String operation, Map<String, ?> arguments) {
        return driver.send(
                dataset,
                operation,
                ImmutableMap.<String, Object>builder()
                        .putAll(arguments)
                        .putAll(handle)
                        .buildOrThrow());
    }

    /** Calls a method on the handle that {@link #time} has opened with the same settings. */
    public JsonNode callAt(Map<String, ?> handle, String method, Object... parameters) {
        return send(
                "callTimed",
                ImmutableMap.<String, Object>builder()
                        .putAll(handle)
                        .put("method", method)
                        .put("parameters", parameters)
                        .buildOrThrow());
    }

    /** {@link #cleanUp}, on the handle that {@link #time} has opened with the same settings. */
    public JsonNode cleanUpAt(Map<String, ?> handle) {
        return send("cleanUpTimed", handle);
    }

    /** Compacts, and removes every version but the latest. */
    public void cleanUp() {
        send("cleanUp", Map.of());
    }
}

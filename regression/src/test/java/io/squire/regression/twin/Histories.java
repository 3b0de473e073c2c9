package io.squire.regression.twin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.LanceDbDriver;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** The Node process that runs histories one after another, with a connection for the statements that it asks for. */
final class Histories implements AutoCloseable {
    private final ObjectMapper json = new ObjectMapper();
    private final Process node;
    private final Sql sql;

    Histories(Sql sql, Path warehouse, Path twins) throws IOException {
        this.sql = sql;
        ProcessBuilder script = LanceDbDriver.script("twin/main.mjs", warehouse.toString(), twins.toString());
        // The histories make LanceDB fail on purpose, and report that themselves.
        script.environment().put("LANCEDB_LOG", "off");
        script.environment().put("RUST_BACKTRACE", "0");
        this.node = script.start();
    }

    History run(long seed) throws IOException {
        for (Object message = Map.of("seed", seed); ; ) {
            Writer input = node.outputWriter(StandardCharsets.UTF_8);
            input.write(json.writeValueAsString(message) + "\n");
            input.flush();
            String line = node.inputReader(StandardCharsets.UTF_8).readLine();
            if (line == null) {
                throw new IOException("LanceDB's process ended during seed " + seed);
            }
            JsonNode request = json.readTree(line);
            if (request.has("result")) {
                return json.treeToValue(request.get("result"), History.class);
            }
            message = answer(request.path("sql").asText());
        }
    }

    private Map<String, Object> answer(String statement) {
        try {
            return Map.of(
                    "code",
                    Answer.OK,
                    "rows",
                    sql.rows(statement).stream()
                            .map(row -> Maps.transformValues(row.cells(), cell -> cell.equals("NULL") ? null : cell))
                            .toList());
        } catch (SQLException e) {
            return Map.of("code", Answer.of(e).code(), "message", Answer.of(e).message(), "rows", List.of());
        }
    }

    @Override
    public void close() {
        node.destroyForcibly().onExit().join();
    }
}

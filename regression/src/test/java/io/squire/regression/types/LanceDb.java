package io.squire.regression.types;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A Node process that runs queries in LanceDB. */
final class LanceDb implements AutoCloseable {
    /** The plan is the executed one, with its counters. */
    record Reply(String plan, List<Long> ids) {}

    private final ObjectMapper json = new ObjectMapper();
    private final Process node;

    LanceDb() throws IOException {
        assertThat(Path.of("lancedb/node_modules"))
                .as("LanceDB, which regression/lancedb/install fetches")
                .exists();
        node = new ProcessBuilder("node", "lancedb/query.mjs")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    /** lancedb/query.mjs lists the kinds of query. */
    Reply ask(Path dataset, Map<String, Object> query) throws IOException {
        Writer requests = node.outputWriter(StandardCharsets.UTF_8);
        requests.write(json.writeValueAsString(List.of(dataset.toString(), query)) + "\n");
        requests.flush();
        String line = node.inputReader(StandardCharsets.UTF_8).readLine();
        assertThat(line).as("LanceDB's reply").startsWith("{");
        return json.readValue(line, Reply.class);
    }

    @Override
    public void close() {
        node.destroyForcibly().onExit().join();
    }
}

package io.squire.be.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Prints DuckDB's plan, without the projections that stand between nearly all of its operators. */
final class OperatorTree {
    private OperatorTree() {}

    static List<String> lines(String json) throws IOException {
        List<String> lines = new ArrayList<>();
        new ObjectMapper().readTree(json).forEach(root -> add(root, "", lines));
        return lines;
    }

    private static void add(JsonNode operator, String indent, List<String> lines) {
        String name = operator.path("name").asText().strip();
        boolean shown = !name.equals("PROJECTION");
        if (shown) {
            String join = operator.path("extra_info").path("Join Type").asText();
            lines.add(indent
                    + (name.startsWith("ARROW_SCAN") ? "INPUT" : name)
                    + (join.isEmpty() ? "" : " (" + join + ")"));
        }
        operator.path("children").forEach(child -> add(child, shown ? indent + "  " : indent, lines));
    }
}

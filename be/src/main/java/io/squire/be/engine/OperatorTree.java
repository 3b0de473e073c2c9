package io.squire.be.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.squire.be.exec.Profile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Prints DuckDB's plan, without the projections that stand between nearly all of its operators. */
final class OperatorTree {
    private static final double COSTLY_SECONDS = 0.001;

    private OperatorTree() {}

    static List<String> lines(String json) throws IOException {
        List<String> lines = new ArrayList<>();
        new ObjectMapper().readTree(json).forEach(root -> add(root, "", lines));
        return lines;
    }

    /** With each operator's rows and time. A projection is shown too if it was costly. */
    static EngineQuery.Analysis analysis(String json) throws IOException {
        JsonNode root = new ObjectMapper()
                .readTree(json)
                .path("children")
                .path(0)
                .path("children")
                .path(0);
        List<String> lines = new ArrayList<>();
        if (!root.isMissingNode()) {
            add(root, "", lines);
        }
        return new EngineQuery.Analysis(root.path("operator_cardinality").asLong(), lines);
    }

    private static void add(JsonNode operator, String indent, List<String> lines) {
        JsonNode seconds = operator.path("operator_timing");
        String name = operator.path(seconds.isMissingNode() ? "name" : "operator_name")
                .asText()
                .strip();
        boolean shown = !name.equals("PROJECTION") || seconds.asDouble() >= COSTLY_SECONDS;
        if (shown) {
            String join = operator.path("extra_info").path("Join Type").asText();
            lines.add(indent
                    + (name.startsWith("ARROW_SCAN") ? "INPUT" : name)
                    + (join.isEmpty() ? "" : " (" + join + ")")
                    + (seconds.isMissingNode()
                            ? ""
                            : ": "
                                    + new Profile.Cost(
                                                    operator.path("operator_cardinality")
                                                            .asLong(),
                                                    Math.round(seconds.asDouble() * 1e9))
                                            .describe("engine")));
        }
        operator.path("children").forEach(child -> add(child, shown ? indent + "  " : indent, lines));
    }
}

package io.squire.regression.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.squire.regression.lancedb.LanceDbTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Asks LanceDB. */
record LanceDbReader(LanceDbTable table) implements Reader {
    /** Scans the table, to see that the last write changed the rows that it named and no others. */
    void requireContents(State state) throws WrongAnswer {
        List<String> columns = new ArrayList<>(List.of("id", "f", "s", "body"));
        columns.addAll(state.numberColumns());
        List<JsonNode> rows = table.query(Map.of("select", columns));
        WrongAnswer.requireRows(
                ids(rows), state.where(row -> true), state.rows().size());
        for (JsonNode row : rows) {
            Map<String, Object> cells =
                    state.rows().get(row.path("id").asLong()).cells();
            for (String column : columns) {
                String expected = String.valueOf(cells.get(column));
                if (!row.path(column).asText().equals(expected)) {
                    throw new WrongAnswer("wrong value", "got " + row + ", expected " + column + " = " + expected);
                }
            }
        }
    }

    @Override
    public List<Long> rows(FilterQuestion question) {
        if (question.form() == FilterQuestion.Form.SORTED_PAGE) {
            return table.ids(question.where().lanceDb()).stream()
                    .skip(question.offset())
                    .limit(question.limit())
                    .toList();
        }
        return ids(table.query(query(question.where(), question.limit(), question.offset())));
    }

    @Override
    public long count(Condition where) {
        return table.count(where.lanceDb());
    }

    @Override
    public List<Hit> text(TextQuestion question) {
        Map<String, Object> query = query(question.filter(), question.topK(), question.offset());
        query.put("column", "body");
        query.put(question.form() == TextQuestion.Form.PHRASE ? "phrase" : "text", question.query());
        query.put("operator", question.form().name());
        return hits(query, "_score");
    }

    @Override
    public List<Hit> nearest(VectorQuestion question) {
        Map<String, Object> query = query(question.filter(), question.topK(), question.offset());
        query.putAll(Map.of("column", "v", "vector", question.vector(), "metric", question.metric()));
        // LanceDB gives exact distances from codes only when asked to.
        if (question.index() != null && question.index().type() != IndexType.IVF_FLAT) {
            query.put("refineFactor", 10);
        }
        return hits(query, "_distance");
    }

    @Override
    public boolean mayFindFewer(VectorQuestion question) {
        return question.index() != null && question.index().type().isGraph();
    }

    private static Map<String, Object> query(Condition where, int limit, int offset) {
        Map<String, Object> query = new HashMap<>(Map.of("where", where.lanceDb(), "offset", offset));
        if (limit > 0) {
            query.put("limit", limit);
        }
        return query;
    }

    private List<Hit> hits(Map<String, Object> query, String rank) {
        return table.query(query).stream()
                .map(row -> new Hit(row.path("id").asLong(), row.path(rank).asDouble(Double.NaN)))
                .toList();
    }

    private static List<Long> ids(List<JsonNode> rows) {
        return rows.stream().map(row -> row.path("id").asLong()).toList();
    }
}

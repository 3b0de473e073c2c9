package io.squire.regression.model;

import io.squire.regression.cluster.Sql;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;

/** Asks through SQL, and states no option that says how to search. */
record SquireReader(Sql sql, String table) implements Reader {
    /** A search for so many rows is spelt with ORDER BY. */
    private static final int BY_OPERATOR = 3;

    @Override
    public List<Long> rows(FilterQuestion question) throws SQLException {
        String order = question.form() == FilterQuestion.Form.SORTED_PAGE ? " ORDER BY id" : "";
        String page = question.limit() == 0 ? "" : " LIMIT " + question.limit() + " OFFSET " + question.offset();
        return sql.rows("SELECT id FROM " + table + " WHERE " + question.where().squire() + order + page).stream()
                .map(row -> row.number("id"))
                .toList();
    }

    @Override
    public long count(Condition where) throws SQLException {
        return sql.row("SELECT count(*) AS n FROM " + table + " WHERE " + where.squire())
                .number("n");
    }

    @Override
    public List<Hit> text(TextQuestion question) throws SQLException {
        String form = switch (question.form()) {
            case OR, PART -> "";
            case ONE_TYPO -> ", 'max_fuzzy_distance'='1'";
            case PREFIX -> ", 'query_type'='prefix'";
            case BUT_NOT -> ", 'must_not'='" + question.query().replaceFirst(".* ", "") + "'";
            case AND -> ", 'operator'='and'";
            case PHRASE -> ", 'query_type'='phrase'";
        };
        return search(
                "_score",
                "full_text_search('column'='body', 'query'='"
                        + (question.form() == TextQuestion.Form.BUT_NOT
                                ? question.query().replaceFirst(" .*", "")
                                : question.query())
                        + "'" + form,
                question.filter(),
                question.topK(),
                question.offset());
    }

    @Override
    public List<Hit> nearest(VectorQuestion question) throws SQLException {
        if (question.topK() == BY_OPERATOR) {
            return byOperator(question);
        }
        // Searches without a filter leave even the metric to the index.
        String metric = question.filter().equals(Condition.ALL) ? "" : ", 'metric'='" + question.metric() + "'";
        return search(
                "_distance",
                "vector_search('column'='v', 'query_vector'='" + Arrays.toString(question.vector()) + "'" + metric,
                question.filter(),
                question.topK(),
                question.offset());
    }

    @Override
    public boolean mayFindFewer(VectorQuestion question) {
        return false;
    }

    List<Hit> hybrid(HybridQuestion question) throws SQLException {
        return search(
                "_relevance_score",
                "hybrid_search('query'='%s', 'query_vector'=%s, 'metric'='%s', 'candidates'='%d'"
                        .formatted(
                                question.text().query(),
                                Arrays.toString(question.vector().vector()),
                                question.vector().metric(),
                                question.vector().topK()),
                question.text().filter(),
                question.vector().topK(),
                0);
    }

    private List<Hit> byOperator(VectorQuestion question) throws SQLException {
        String metric = question.metric();
        return sql
                .rows("SELECT id, v %s %s AS d FROM %s WHERE %s ORDER BY d LIMIT %d OFFSET %d"
                        .formatted(
                                metric.equals("l2") ? "<->" : metric.equals("dot") ? "<#>" : "<=>",
                                Arrays.toString(question.vector()),
                                table,
                                question.filter().squire().isEmpty()
                                        ? "true"
                                        : question.filter().squire(),
                                question.topK(),
                                question.offset()))
                .stream()
                .map(row -> {
                    double distance = parse(row.get("d"));
                    return new Hit(
                            row.number("id"),
                            metric.equals("l2") ? distance * distance : metric.equals("dot") ? 1 + distance : distance);
                })
                .toList();
    }

    private List<Hit> search(String rank, String call, Condition filter, int topK, int offset) throws SQLException {
        String where = filter.equals(Condition.ALL) ? "" : ", 'filter'=\"" + filter.squire() + "\"";
        return sql
                .rows("SELECT id, %s FROM %s, 'table'='%s', 'top_k'='%d', 'offset'='%d'%s)"
                        .formatted(rank, call, table, topK, offset, where))
                .stream()
                .map(row -> new Hit(row.number("id"), parse(row.get(rank))))
                .toList();
    }

    private static double parse(String number) {
        return number.matches("-?\\d.*") ? Double.parseDouble(number) : Double.NaN;
    }
}

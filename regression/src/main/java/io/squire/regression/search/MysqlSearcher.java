package io.squire.regression.search;

import io.squire.regression.cluster.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Sends statements as text, through Connector/J. */
record MysqlSearcher(Sql sql, List<String> statements) implements Searcher {
    static String statement(float[] query, int probes, String moreOptions) {
        return ("SELECT id, _distance FROM vector_search('table'='lance.default.points', 'column'='v', 'top_k'='%d',"
                        + " 'nprobes'='%d', 'query_vector'='%s'%s) ORDER BY _distance")
                .formatted(K, probes, Arrays.toString(query), moreOptions);
    }

    @Override
    public List<Hit> nearest(int query) throws SQLException {
        List<Hit> hits = new ArrayList<>();
        try (Statement statement = sql.connection().createStatement();
                ResultSet rows = statement.executeQuery(statements.get(query))) {
            while (rows.next()) {
                hits.add(new Hit(rows.getLong(1), rows.getFloat(2)));
            }
        }
        return hits;
    }

    @Override
    public void close() throws SQLException {
        sql.close();
    }
}

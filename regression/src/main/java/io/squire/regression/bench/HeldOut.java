package io.squire.regression.bench;

import com.google.common.math.Quantiles;
import io.squire.regression.cluster.Sql;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Queries that are not among a table's rows, with the ids of their true neighbours, asked through SQL. */
record HeldOut(List<float[]> queries, List<List<Integer>> nearest) {
    /** The options follow the others in the call. */
    record Search(String table, String options) {}

    record Result(double recall, double medianMs) {}

    HeldOut first(int count) {
        return new HeldOut(queries.subList(0, count), nearest.subList(0, count));
    }

    /** The searches take turns at each query, and all passes but the last only warm up. */
    List<Result> run(Sql sql, List<Search> searches, int passes) throws SQLException {
        double[][] millis = new double[searches.size()][queries.size()];
        long[][] found = new long[searches.size()][queries.size()];
        for (int turn = 0; turn < passes * queries.size(); turn++) {
            int query = turn % queries.size();
            for (int s = 0; s < searches.size(); s++) {
                String search =
                        "SELECT id FROM vector_search('table'='lance.default.%s', 'column'='vector', 'query_vector'='%s'%s)"
                                .formatted(
                                        searches.get(s).table(),
                                        Arrays.toString(queries.get(query)),
                                        searches.get(s).options());
                long start = System.nanoTime();
                List<String> ids = sql.column("id", search);
                millis[s][query] = (System.nanoTime() - start) / 1e6;
                found[s][query] = ids.stream()
                        .map(Integer::valueOf)
                        .filter(nearest.get(query)::contains)
                        .count();
            }
        }
        return IntStream.range(0, searches.size())
                .mapToObj(s -> new Result(
                        LongStream.of(found[s]).average().orElseThrow() / ExactSearch.K,
                        Quantiles.median().compute(millis[s])))
                .toList();
    }
}

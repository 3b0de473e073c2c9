package io.squire.regression.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.math.Quantiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Tables of the first so many GloVe words on a cluster, and their held-out searches. */
final class Words {
    private static final int FRAGMENTS = 8;

    private final Points points;
    private final Cluster cluster;
    private final Sql sql;
    private final Supplier<List<List<Integer>>> nearest;

    record Searches(double recall, double medianMs) {}

    Words(Points points, Cluster cluster, Sql sql) {
        this.points = points;
        this.cluster = cluster;
        this.sql = sql;
        this.nearest =
                Suppliers.memoize(() -> requireNonNull(ExactSearch.of(points).get(Metric.L2)));
    }

    int rows() {
        return points.rows();
    }

    int vectorBytes() {
        return points.dimension() * Float.BYTES;
    }

    Sql sql() {
        return sql;
    }

    @CanIgnoreReturnValue
    OutsideWriter create(String table, int rows) throws IOException {
        Column vector = new Column(
                Column.vector(Corpus.COLUMN, points.dimension()).field(),
                row -> points.row().apply((int) row));
        return Table.of(Column.bigint("id", row -> row), vector)
                .inFragmentsOf(rows / FRAGMENTS + 1)
                .create(cluster.dataset(table), rows);
    }

    @CanIgnoreReturnValue
    double seconds(String statement) throws SQLException {
        long start = System.nanoTime();
        sql.run(statement);
        return (System.nanoTime() - start) / 1e9;
    }

    Row health(String table) throws SQLException {
        return sql.row("SELECT * FROM information_schema.lance_indexes WHERE TABLE_NAME = '" + table + "'");
    }

    /** The tables must hold all words. They take turns at each query, and the first of two passes only warms up. */
    List<Searches> search(List<String> tables, String options) throws SQLException {
        int queries = points.queries().size();
        double[][] millis = new double[tables.size()][queries];
        long[][] found = new long[tables.size()][queries];
        for (int turn = 0; turn < 2 * queries; turn++) {
            int query = turn % queries;
            for (int t = 0; t < tables.size(); t++) {
                String search =
                        "SELECT id FROM vector_search('table'='lance.default.%s', 'column'='vector', 'metric'='l2', 'query_vector'='%s'%s)"
                                .formatted(
                                        tables.get(t),
                                        Arrays.toString(points.queries().get(query)),
                                        options);
                long start = System.nanoTime();
                List<String> ids = sql.column("id", search);
                millis[t][query] = (System.nanoTime() - start) / 1e6;
                found[t][query] = ids.stream()
                        .map(Integer::valueOf)
                        .filter(nearest.get().get(query)::contains)
                        .count();
            }
        }
        return IntStream.range(0, tables.size())
                .mapToObj(t -> new Searches(
                        LongStream.of(found[t]).average().orElseThrow() / ExactSearch.K,
                        Quantiles.median().compute(millis[t])))
                .toList();
    }
}

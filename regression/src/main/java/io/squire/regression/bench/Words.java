package io.squire.regression.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;

/** Tables of the first so many GloVe words on a cluster, and their held-out searches. */
final class Words {
    private static final int FRAGMENTS = 8;

    private final Points points;
    private final Cluster cluster;
    private final Sql sql;
    private final Supplier<List<List<Integer>>> nearest;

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

    /** The tables must hold all words, and be indexed in l2. */
    List<HeldOut.Result> search(List<String> tables, String options) throws SQLException {
        return new HeldOut(points.queries(), nearest.get())
                .run(
                        sql,
                        tables.stream()
                                .map(table -> new HeldOut.Search(table, options))
                                .toList(),
                        2);
    }
}

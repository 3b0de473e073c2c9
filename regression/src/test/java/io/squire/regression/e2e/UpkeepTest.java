package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Datasets;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Transaction;
import org.lance.index.Index;
import org.lance.operation.CreateIndex;

/** What the tests of keeping an index share. Each has an index named i. */
abstract class UpkeepTest extends SharedClusterTest {
    /** Or the shared cluster would go on refreshing it. */
    @AfterEach
    void dropIndex() throws SQLException {
        sql.attempt("ALTER INDEX i ON " + table + " SET PROPERTIES ('max_lag'='')");
    }

    void create(String definition) throws SQLException {
        sql.run("CREATE INDEX i ON " + table + " " + definition);
    }

    String build() {
        return "BUILD INDEX i ON " + table;
    }

    /** Builds, and tells what the job did. */
    String built() throws SQLException {
        sql.run(build());
        return jobs.latest().orElseThrow().get("Work");
    }

    String alter(String properties) {
        return "ALTER INDEX i ON " + table + " SET PROPERTIES (" + properties + ")";
    }

    Row check() throws SQLException {
        return sql.row("CHECK INDEX i ON " + table);
    }

    void assertSound() throws SQLException {
        Row finding = check();
        assertThat(finding.get("Status")).as(finding.get("Detail")).isEqualTo("ok");
    }

    List<Row> listed() throws SQLException {
        return sql.rows(
                "SELECT * FROM information_schema.lance_indexes WHERE TABLE_CATALOG = 'lance' AND TABLE_NAME = '"
                        + table + "'");
    }

    Row health() throws SQLException {
        return Iterables.getOnlyElement(listed());
    }

    @CanIgnoreReturnValue
    Row awaitStatus(String status) {
        return Waiting.forThe("index to be " + status)
                .until(this::health, row -> row.get("STATUS").equals(status));
    }

    /** As a program does that does not look at what happened since it built the segments. */
    void commitUnchecked(List<Index> segments) {
        try (Dataset latest = Datasets.open(dataset);
                Transaction swap = new Transaction(
                        latest.version(),
                        CreateIndex.builder()
                                .withNewIndices(segments)
                                .withRemovedIndices(latest.getIndexes())
                                .build())) {
            new CommitBuilder(latest).execute(swap).close();
        }
    }

    String metrics() throws IOException {
        try (InputStream page =
                URI.create(cluster.console() + "metrics").toURL().openStream()) {
            return new String(page.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** Of the last statement. */
    List<String> warnings() throws SQLException {
        return sql.column("Message", "SHOW WARNINGS");
    }

    List<String> segments() throws SQLException {
        return sql.column(
                "IndexUuid", "SELECT IndexUuid FROM lance_index_entries('table'='lance.default." + table + "')");
    }

    List<String> found(String word) throws SQLException {
        return sql.column(
                "id",
                "SELECT id FROM full_text_search('table'='lance.default.%s', 'column'='t', 'query'='%s') ORDER BY id"
                        .formatted(table, word));
    }
}

package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;

/** An index that a check has found wanting is built anew, even though it covers every row. */
class MendingTest extends UpkeepTest {
    private static final int ROWS = 2000;
    private static final int DIMENSION = 16;
    private static final int DRIFTED = 400;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDamagedIndexIsMendedByABuildOrForItsMaxLag(boolean unasked) throws Exception {
        OutsideWriter outside = Table.numbers().create(dataset, ROWS);
        sql.run(btree("CREATE"));
        try (Dataset before = Datasets.open(dataset)) {
            outside.rewriteColumn(Column.bigint("x", row -> row + 5000));
            commitUnchecked(before.getIndexes());
        }
        assertThat(check().get("Status")).isEqualTo("damaged");

        sql.run(unasked ? alter("'max_lag'='1s'") : build());

        awaitStatus("fresh");
        assertThat(jobs.latest().orElseThrow().get("Work")).startsWith("Indexed all");
        assertSound();
    }

    @Test
    void aLowRecallIsMendedOnce() throws Exception {
        driftedIndex();

        assertThat(built()).contains("its last check failed");

        assertSound();
        List<String> mended = segments();
        sql.run(build());
        assertThat(segments()).isEqualTo(mended);
    }

    @Test
    void maxLagGivesUpOnARecallThatItCannotMend() throws Exception {
        OutsideWriter outside = driftedIndex();
        // Builds fail while the data files are away.
        Path away = Files.move(dataset.resolve("data"), dataset.resolve("away"));
        sql.run(alter("'max_lag'='1s'"));
        Waiting.forThe("two failed refreshes")
                .until(() ->
                        sql.rows("SHOW LANCE INDEX JOBS WHERE TableName = '" + table + "' AND State = 'NOT_COMMITTED'")
                                        .size()
                                >= 2);
        Files.move(away, dataset.resolve("data"));

        outside.append(ROWS + DRIFTED, ROWS + DRIFTED + 5);

        Waiting.forThe("refresh").until(() -> health().get("UNINDEXED_ROWS").equals("0"));
        assertThat(jobs.latest().orElseThrow().get("Work")).startsWith("Indexed 5 rows");
        assertThat(health().get("STATUS")).isEqualTo("failing");
    }

    /** Tuned on far clusters, which one probe serves, and extended by rows that are spread too thinly for a search to notice. */
    private OutsideWriter driftedIndex() throws Exception {
        Column vectors = new Column(Column.vector("v", DIMENSION).field(), row -> {
            float[] vector = Column.vectorAt(row, DIMENSION);
            if (row < ROWS) {
                vector[(int) (row % DIMENSION)] += 20;
            } else {
                IntStream.range(0, DIMENSION).forEach(d -> vector[d] = 200 * (vector[d] - 0.38f));
            }
            return vector;
        });
        OutsideWriter outside = Table.of(vectors).create(dataset, ROWS);
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'target_recall'='0.99', 'num_partitions'='"
                + DIMENSION + "')");
        outside.append(ROWS, ROWS + DRIFTED);
        assertThat(built()).isEqualTo("Indexed " + DRIFTED + " rows");
        Row found = check();
        assertThat(found.get("Status")).as(found.toString()).isEqualTo("low_recall");
        return outside;
    }
}

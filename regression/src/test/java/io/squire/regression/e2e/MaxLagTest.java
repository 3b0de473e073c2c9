package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MaxLagTest extends UpkeepTest {
    private static final String KEPT = "(x) USING BTREE PROPERTIES ('max_lag'='1s')";

    private OutsideWriter outside;

    @BeforeEach
    void createTable() throws Exception {
        outside = Table.numbers().create(dataset, 1000);
    }

    @Test
    void appendsAreIndexedAndAnOverwriteIsRepairedUnasked() throws Exception {
        create(KEPT);
        outside.append(1000, 1100);
        Row job = sql.row("SHOW LANCE INDEX JOB " + awaitRefresh().get("JobId"));
        assertThat(job.cells()).containsEntry("Creator", "(max_lag)");
        assertThat(job.get("Work")).startsWith("Indexed all 1100 rows");
        assertThat(health().cells()).containsEntry("INDEXED_ROWS", "1100").containsEntry("LAST_JOB", job.get("JobId"));

        outside.overwrite(0, 70);

        assertThat(awaitStatus("fresh").get("INDEXED_ROWS")).isEqualTo("70");
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void withoutAPolicyAnOverwrittenIndexIsLostUntilItIsBuilt() throws Exception {
        sql.run(btree("CREATE"));
        outside.overwrite(0, 70);
        assertThat(health().cells()).containsEntry("STATUS", "lost").containsEntry("INDEX_TYPE", "BTREE");
        outside.append(70, 80);
        assertThat(health().get("DETAIL")).isEqualTo("An overwrite removed it in version 3");
        assertThat(check().get("Status")).isEqualTo("damaged");
        assertThat(built()).contains("an overwrite removed");
        assertThat(health().get("STATUS")).isEqualTo("fresh");
    }

    @Test
    void anIndexThatSomebodyDroppedStaysGoneEvenAfterAnOverwrite() throws Exception {
        create(KEPT);
        outside.dropIndex("i");
        outside.overwrite(0, 70);
        Waiting.forThe("index to be forgotten")
                .until(() -> sql.rows("SELECT * FROM information_schema.lance_index_history WHERE TABLE_NAME = '"
                                + table + "'")
                        .isEmpty());
        assertThat(sql.attempt(build()).code()).isEqualTo(5100);
        assertThat(listed()).isEmpty();
        assertThat(Datasets.indexNames(dataset)).isEmpty();
    }

    @Test
    void whereHistoryIsCleanedUpNothingIsGuessed() throws Exception {
        sql.run(btree("CREATE"));
        outside.dropIndex("i");
        outside.append(1000, 1010);
        outside.cleanUp();
        assertThat(health().get("STATUS")).isEqualTo("lost");
        assertThat(sql.attempt(build()).message()).contains("DROP INDEX IF EXISTS");
        sql.run("DROP INDEX IF EXISTS i ON " + table);
        assertThat(listed()).isEmpty();
    }

    @Test
    void aUsersDropDisplacesARefresh() throws Exception {
        create(KEPT);
        try (Hold hold = cluster.hold("worker.stage.built")) {
            outside.append(1000, 1100);
            hold.awaitReached();
            sql.run("DROP INDEX i ON " + table);
        }
        assertThat(sql.column(
                        "State", "SHOW LANCE INDEX JOBS WHERE TableName = '" + table + "' AND Operation = 'REFRESH'"))
                .containsExactly("NOT_COMMITTED");
        assertThat(listed()).isEmpty();
    }

    @Test
    void aPolicyIsSetOnAnotherProgramsIndexAndCleared() throws Exception {
        outside.createIndex("i", "x");
        outside.append(1000, 1100);
        sql.run(alter("'MAX_LAG'='1s'"));
        assertThat(awaitStatus("fresh").get("MAX_LAG_SECONDS")).isEqualTo("1");
        sql.run(alter("'max_lag'=''"));
        assertThat(health().get("MAX_LAG_SECONDS")).isEqualTo("NULL");
    }

    @Test
    void refreshesThatKeepFailingAreReportedAndThenRecover() throws Exception {
        sql.run(btree("CREATE"));
        outside.append(1000, 1100);
        Path data = dataset.resolve("data");
        Path away = Files.move(data, dataset.resolve("away"));
        sql.run(alter("'max_lag'='1s'"));
        assertThat(awaitStatus("failing").get("DETAIL")).contains("jobs in a row failed");
        assertThat(tableStatus()).contains("failing", "'i'", "jobs in a row failed");
        Waiting.forThe("metric").until(this::metrics, text -> text.contains("squire_indexes_overdue 1.0"));
        Files.move(away, data);
        assertThat(awaitStatus("fresh").get("INDEXED_ROWS")).isEqualTo("1100");
    }

    @Test
    void aTableIsFailingWhileItsPolicyCannotRefreshAnotherProgramsIndex() throws Exception {
        outside.createIndex("theirs", "x");
        outside.append(1000, 1100);
        Path data = dataset.resolve("data");
        Path away = Files.move(data, dataset.resolve("away"));
        sql.run("ALTER TABLE " + table + " SET UPKEEP ('max_lag'='1s')");
        try {
            Waiting.forThe("table to be failing").until(this::tableStatus, row -> row.contains("failing"));
            Files.move(away, data);
            Waiting.forThe("table to be ok").until(this::tableStatus, row -> row.startsWith("ok"));
        } finally {
            sql.run("ALTER TABLE " + table + " UNSET UPKEEP");
        }
    }

    private String tableStatus() throws SQLException {
        Row found =
                sql.row("SELECT * FROM information_schema.lance_tables WHERE TABLE_CATALOG = 'lance' AND TABLE_NAME = '"
                        + table + "'");
        return found.get("STATUS") + ": " + found.get("DETAIL");
    }

    @Test
    void badPropertiesNameTheRemedyAndChangeNothing() throws Exception {
        create("(x) USING BTREE PROPERTIES ('max_lag'='2h')");
        Map.of(
                        "'max_lag'='soon'",
                        "such as 60s",
                        "'max_lag'='0s'",
                        "from 1s",
                        "'max_lg'='5s'",
                        "'max_lag'",
                        "'target_recall'='0.9'",
                        "exact")
                .forEach((property, words) -> {
                    Answer answer = sql.attempt(alter(property));
                    assertThat(answer.code()).isEqualTo(5100);
                    assertThat(answer.message()).contains(words);
                });
        assertThat(health().get("MAX_LAG_SECONDS")).isEqualTo("7200");
    }

    @Test
    void anotherProgramsIndexIsOverdueUnderItsTablesPolicy() throws Exception {
        outside.createIndex("i", "x");
        outside.append(1000, 1100);
        // No refresh can succeed without the data.
        Path data = dataset.resolve("data");
        Path away = Files.move(data, dataset.resolve("away"));
        sql.run("REFRESH CATALOG lance");
        sql.run("ALTER TABLE " + table + " SET UPKEEP ('max_lag'='1s')");
        try {
            assertThat(health().get("MAX_LAG_SECONDS")).isEqualTo("1");
            Waiting.forThe("alert").until(this::metrics, text -> text.contains("squire_indexes_overdue 1.0"));
            Files.move(away, data);
            Waiting.forThe("end of the alert")
                    .until(this::metrics, text -> text.contains("squire_indexes_overdue 0.0"));
        } finally {
            sql.run("ALTER TABLE " + table + " UNSET UPKEEP");
        }
    }

    @Test
    void thePoliciesOfTwoCatalogsOverOnePathBothHold() throws Exception {
        sql.run(btree("CREATE"));
        String other = "z" + table;
        sql.run("CREATE CATALOG %s PROPERTIES ('type'='lance', 'warehouse'='%s')"
                .formatted(other, cluster.warehouse()));
        sql.run("REFRESH CATALOG lance");
        String policies =
                "SELECT concat(COMPACT, RETAIN_SECONDS, ' ', MAX_LAG_SECONDS) p FROM information_schema.lance_tables WHERE TABLE_NAME = '"
                        + table + "'";
        try {
            sql.run("ALTER TABLE " + table + " SET UPKEEP ('compact'='true', 'retain'='1h', 'max_lag'='1d')");
            sql.run("ALTER TABLE %s.`default`.%s SET UPKEEP ('retain'='2h', 'max_lag'='1s')".formatted(other, table));
            outside.append(1000, 1100);

            assertThat(awaitStatus("fresh").get("MAX_LAG_SECONDS")).isEqualTo("1");
            assertThat(sql.column("p", policies)).containsExactly("YES7200 1", "YES7200 1");
        } finally {
            sql.run("ALTER TABLE " + table + " UNSET UPKEEP");
            Waiting.forThe("end of its jobs")
                    .until(() -> sql.attempt("DROP CATALOG " + other).code() == Answer.OK);
        }
    }

    @Test
    void aLostIndexTellsARestoreFromANewDataset() throws Exception {
        sql.run(btree("CREATE"));
        outside.restore(1);
        assertThat(health().get("DETAIL")).isEqualTo("A restore removed it in version 3");
        outside.recreate(Table.numbers(), 0, 10);
        assertThat(health().get("DETAIL")).startsWith("A new dataset");
    }

    private Row awaitRefresh() {
        return jobs.await(
                "a committed refresh",
                job -> job.get("Operation").equals("REFRESH")
                        && job.get("State").equals("COMMITTED"));
    }
}

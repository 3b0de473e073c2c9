package io.squire.regression.model;

import com.google.common.io.MoreFiles;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The real table of one run of a sequence. */
final class Subject {
    /** Who does Squire's part. Without Squire, LanceDB builds the indexes that it has a type for. */
    enum Indexer {
        SQUIRE,
        LANCEDB,
        /** LanceDB also builds an index again for each BUILD INDEX and OPTIMIZE. */
        LANCEDB_REBUILDING,
        /** A policy does nothing, as when it stands back from another program's compactions. */
        LANCEDB_WITHOUT_POLICY
    }

    private final LanceDbDriver driver;
    private final Sql sql;
    private final Path dataset;
    private final String name;
    private final Indexer indexer;
    private final List<Long> versions = new ArrayList<>();
    private boolean changedBySquire;

    Subject(LanceDbDriver driver, Sql sql, Path warehouse, long seed, Indexer indexer) {
        String table = "t" + seed + (indexer == Indexer.SQUIRE ? "" : "_" + indexer);
        this.driver = driver;
        this.sql = sql;
        this.dataset = warehouse.resolve(table + ".lance");
        this.name = "lance.default." + table;
        this.indexer = indexer;
    }

    LanceDbTable table() {
        return driver.open(dataset);
    }

    String name() {
        return name;
    }

    Reader squire() {
        return new SquireReader(sql, name);
    }

    boolean changedBySquire() {
        return changedBySquire;
    }

    void take(Step step) throws SQLException {
        step.action().run(this);
        versions.add(table().version());
    }

    void create(boolean stableRowIds, String format, List<Map<String, Object>> rows) {
        driver.create(dataset, Values.SCHEMA, stableRowIds, format, rows);
    }

    void restore(int step) {
        table().restore(versions.get(step));
    }

    void createIndex(Index index) throws SQLException {
        if (indexer == Indexer.SQUIRE && index.bySquire()) {
            run("CREATE OR REPLACE INDEX %s ON %s (%s) USING %s"
                    .formatted(index.name(), name, index.column(), index.using()));
        } else {
            createWithLanceDb(index);
        }
    }

    void buildIndex(Index index) throws SQLException {
        if (indexer == Indexer.SQUIRE) {
            run("BUILD INDEX " + index.name() + " ON " + name);
        } else if (indexer == Indexer.LANCEDB_REBUILDING) {
            createWithLanceDb(index);
        }
    }

    void compact(int targetRows, Collection<Index> indexes) throws SQLException {
        if (indexer == Indexer.SQUIRE) {
            run("OPTIMIZE " + name + " WITH (target_rows_per_fragment = " + targetRows
                    + ", materialize_deletions_threshold = 0)");
        } else {
            table().optimize();
            for (Index index : indexes) {
                buildIndex(index);
            }
        }
    }

    void vacuum() throws SQLException {
        if (indexer == Indexer.SQUIRE) {
            run("VACUUM " + name + " RETAIN 0 HOURS FORCE");
        }
    }

    /** Returns once the policy has compacted the table or stands back, and all its jobs have ended. */
    void underPolicy(Runnable writes) throws SQLException {
        if (indexer != Indexer.SQUIRE) {
            writes.run();
            if (indexer != Indexer.LANCEDB_WITHOUT_POLICY) {
                table().optimize();
            }
            return;
        }
        run("ALTER TABLE " + name + " SET UPKEEP ('compact'='true', 'retain'='0s', 'max_lag'='1s') FORCE");
        writes.run();
        String table = MoreFiles.getNameWithoutExtension(dataset);
        Waiting.forThe("policy").until(() -> {
            Row state = sql.row(
                    "SELECT STATUS, DETAIL FROM information_schema.lance_tables WHERE TABLE_NAME = '" + table + "'");
            // No policy brings back an index whose column was dropped.
            return !state.get("STATUS").matches("fragmented|failing")
                    || state.get("DETAIL").contains("' is lost.");
        });
        run("ALTER TABLE " + name + " UNSET UPKEEP");
        Waiting.forThe("policy's jobs")
                .until(() -> sql.rows("SHOW LANCE INDEX JOBS WHERE TableName = '" + table
                                + "' AND State IN ('PENDING', 'RUNNING', 'UNKNOWN')")
                        .isEmpty());
    }

    private void createWithLanceDb(Index index) {
        // LanceDB's nearest type to IVF_SQ has a graph as well.
        IndexType type = index.type() == IndexType.IVF_SQ ? IndexType.IVF_HNSW_SQ : index.type();
        if (type == IndexType.NGRAM) {
            // LanceDB for Node reads this type and cannot build it, so Lance's own library does.
            new OutsideWriter(dataset, Table.numbers())
                    .createIndex(index.name(), index.column(), org.lance.index.IndexType.NGRAM);
        }
        type.inLanceDb()
                .ifPresent(method -> table().createIndex(index.name(), index.column(), method, index.lanceDbOptions()));
    }

    private void run(String statement) throws SQLException {
        changedBySquire = true;
        sql.run(statement);
    }
}

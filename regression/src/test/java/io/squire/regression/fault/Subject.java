package io.squire.regression.fault;

import io.squire.be.storage.Storage;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import io.squire.regression.fault.Fault.Mutation;
import java.io.IOException;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * A table and the statement that runs on it. An index that exists beforehand is on x, and a new one is on another
 * column, so that the dataset shows which of the two it holds.
 *
 * @param wanted the fields that the index has once the statement is committed
 */
record Subject(OutsideWriter outside, long baseVersion, String statement, List<Integer> wanted) {
    static final int ROWS = 300;
    static final String INDEX = "i";
    private static final int FIELD_X = 1;
    private static final int FIELD_Y = 2;
    private static final int FIELD_V = 3;

    static Subject create(Site site, String table, Mutation mutation, RandomGenerator random) throws IOException {
        Storage dataset = site.dataset(table);
        OutsideWriter outside = Table.numbers()
                .with(Column.vector("v", 8))
                .inFragmentsOf(ROWS / 2)
                .create(dataset, ROWS);
        if (mutation != Mutation.CREATE) {
            outside.createIndex(INDEX, "x");
        }
        boolean upkeep = mutation == Mutation.BUILD || mutation == Mutation.REFRESH;
        if (upkeep) {
            // So that there are rows to index.
            outside.delete("id >= " + (ROWS - 5));
            outside.append(ROWS - 5, ROWS);
        }
        long base = Datasets.version(dataset);
        String target = " INDEX " + INDEX + " ON " + site.fullName(table);
        if (upkeep) {
            return new Subject(
                    outside,
                    base,
                    mutation == Mutation.BUILD
                            ? "BUILD" + target
                            : "ALTER" + target + " SET PROPERTIES ('max_lag'='2s')",
                    List.of(FIELD_X));
        }
        if (mutation == Mutation.OPTIMIZE || mutation == Mutation.VACUUM) {
            return new Subject(
                    outside,
                    base,
                    mutation + " " + site.fullName(table)
                            + (mutation == Mutation.VACUUM ? " RETAIN 0 HOURS FORCE" : ""),
                    List.of(FIELD_X));
        }
        if (mutation == Mutation.DROP) {
            return new Subject(outside, base, "DROP" + target, List.of());
        }
        String create = (mutation == Mutation.CREATE ? "CREATE" : "CREATE OR REPLACE") + target;
        // A vector index costs the most, and takes the same steps.
        int type = random.nextInt(9);
        return type == 0
                ? new Subject(
                        outside, base, create + " (v) USING ANN PROPERTIES ('index_type'='IVF_PQ')", List.of(FIELD_V))
                : new Subject(
                        outside, base, create + " (y) USING " + (type % 2 == 0 ? "BTREE" : "BITMAP"), List.of(FIELD_Y));
    }

    Storage dataset() {
        return outside.storage();
    }
}

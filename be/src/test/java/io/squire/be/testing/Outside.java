package io.squire.be.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.IntVector;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Transaction;
import org.lance.cleanup.CleanupPolicy;
import org.lance.fragment.FragmentUpdateResult;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.merge.MergeInsertParams;
import org.lance.operation.Update;

/** What other programs do to a table of items. */
public final class Outside {
    private Outside() {}

    public static void createIndex(Path table, String name, String column) {
        IndexParams parameters = IndexParams.builder()
                .setScalarIndexParams(ScalarIndexParams.create("btree"))
                .build();
        Tables.change(
                table,
                dataset -> dataset.createIndex(IndexOptions.builder(List.of(column), IndexType.BTREE, parameters)
                        .withIndexName(name)
                        .replace(true)
                        .build()));
    }

    /** Sets x to 99 in the first ten rows, by writing a new file for that column alone. */
    public static void rewriteColumn(Path table) {
        withNewValues(table, (dataset, stream) -> {
            FragmentUpdateResult result = dataset.getFragment(0).updateColumns(stream, "id", "id");
            Update update = Update.builder()
                    .updatedFragments(List.of(result.getUpdatedFragment()))
                    .fieldsModified(result.getFieldsModified())
                    .updateMode(Optional.of(Update.UpdateMode.RewriteColumns))
                    .build();
            new CommitBuilder(dataset)
                    .execute(new Transaction(dataset.version(), update))
                    .close();
        });
    }

    /** Sets x to 99 in the first ten rows, by moving them to a new fragment. */
    public static void mergeRows(Path table) {
        withNewValues(
                table,
                (dataset, stream) -> dataset.mergeInsert(
                                new MergeInsertParams(List.of("id")).withMatchedUpdateAll(), stream)
                        .dataset()
                        .close());
    }

    private static void withNewValues(Path table, BiConsumer<Dataset, ArrowArrayStream> write) {
        try (Dataset dataset = Tables.open(table);
                ArrowArrayStream stream = ArrowArrayStream.allocateNew(Tables.ALLOCATOR)) {
            Data.exportArrayStream(
                    Tables.ALLOCATOR,
                    Tables.reader(
                            List.of(Tables.field("id", Tables.INT), Tables.field("x", Tables.INT)),
                            10,
                            null,
                            (root, row) -> {
                                ((IntVector) root.getVector("id")).setSafe(row, row);
                                ((IntVector) root.getVector("x")).setSafe(row, 99);
                            }),
                    stream);
            write.accept(dataset, stream);
        }
    }

    public static void restore(Path table, long version) {
        try (Dataset latest = Tables.open(table);
                Dataset old = latest.checkoutVersion(version)) {
            old.restore();
        }
    }

    public static void recreate(Path table) {
        Tables.delete(table);
        Tables.items(table, 1000);
    }

    /** Removes every version but the latest and the tagged. */
    public static void cleanUp(Path table) {
        Tables.change(
                table,
                dataset -> dataset.cleanupWithPolicy(CleanupPolicy.builder()
                        .withBeforeVersion(dataset.version())
                        .withErrorIfTaggedOldVersions(false)
                        .build()));
    }
}

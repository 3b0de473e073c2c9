package io.squire.regression.data;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.Transaction;
import org.lance.WriteParams.WriteMode;
import org.lance.cleanup.CleanupPolicy;
import org.lance.fragment.FragmentMergeResult;
import org.lance.fragment.FragmentUpdateResult;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.merge.MergeInsertParams;
import org.lance.operation.CreateIndex;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
import org.lance.operation.Update;

/** Another program that writes a dataset with Lance's ordinary calls and knows nothing of Squire. */
public record OutsideWriter(Storage storage, Table table) {
    public OutsideWriter(Path dataset, Table table) {
        this(new LocalStorage(dataset), table);
    }

    /** Only for a dataset on disk. */
    public Path dataset() {
        return Path.of(storage.uri());
    }

    /** Adds the rows numbered from {@code from} to just before {@code to}. */
    public void append(long from, long to) throws IOException {
        table.write(storage, WriteMode.APPEND, from, to);
    }

    public void overwrite(long from, long to) throws IOException {
        table.write(storage, WriteMode.OVERWRITE, from, to);
    }

    /** Deletes the directory and writes another dataset in its place. */
    @CanIgnoreReturnValue
    public OutsideWriter recreate(Table shape, long from, long to) throws IOException {
        storage.delete("");
        shape.write(storage, WriteMode.CREATE, from, to);
        return new OutsideWriter(storage, shape);
    }

    public void delete(String predicate) {
        change(latest -> latest.delete(predicate));
    }

    public void restore(long version) {
        change(latest -> {
            try (Dataset old = latest.checkoutVersion(version)) {
                old.restore();
            }
        });
    }

    public void compact() {
        change(Dataset::compact);
    }

    public void dropColumn(String name) {
        change(latest -> latest.dropColumns(List.of(name)));
    }

    /** Gives a column of the first fragment new values in place: fragment, row addresses and field id all stay. */
    public void rewriteColumn(Column column) {
        change(latest -> {
            Fragment fragment = latest.getFragments().get(0);
            List<Column> columns = List.of(Column.bigint("id", row -> row), column);
            FragmentUpdateResult result;
            try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(latest.allocator())) {
                Data.exportArrayStream(
                        latest.allocator(),
                        new GeneratedRows(latest.allocator(), columns, 0, fragment.countRows()),
                        stream);
                result = fragment.updateColumns(stream, "id", "id");
            }
            Update update = Update.builder()
                    .updatedFragments(List.of(result.getUpdatedFragment()))
                    .fieldsModified(result.getFieldsModified())
                    .updateMode(Optional.of(Update.UpdateMode.RewriteColumns))
                    .build();
            commit(latest, update);
        });
    }

    /** Writes the files of a new column, and returns the step that commits them. */
    public static Runnable beginBackfill(Dataset handle, Column column) {
        List<FragmentMergeResult> merged = new ArrayList<>();
        for (Fragment fragment : handle.getFragments()) {
            try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(handle.allocator())) {
                List<Column> columns = List.of(Column.bigint("id", row -> row), column);
                Data.exportArrayStream(
                        handle.allocator(),
                        new GeneratedRows(handle.allocator(), columns, 0, handle.countRows() + 1),
                        stream);
                merged.add(fragment.mergeColumns(stream, "id", "id"));
            }
        }
        Merge merge = Merge.builder()
                .fragments(Lists.transform(merged, FragmentMergeResult::getFragmentMetadata))
                .schema(merged.get(0).getSchema().asArrowSchema())
                .build();
        return () -> commit(handle, merge);
    }

    /** Adds a segment for one fragment to a ZONEMAP, from a handle at any version. */
    public void extendIndex(Dataset handle, String name, String column, int fragment) {
        Index segment = handle.createIndex(scalar(name, column, IndexType.ZONEMAP)
                .replace(true)
                .withFragmentIds(List.of(fragment))
                .build());
        commit(handle, CreateIndex.builder().withNewIndices(List.of(segment)).build());
    }

    private static void commit(Dataset handle, Operation operation) {
        try (Transaction transaction = new Transaction(handle.version(), operation)) {
            new CommitBuilder(handle)
                    .useStableRowIds(handle.hasStableRowIds())
                    .execute(transaction)
                    .close();
        }
    }

    /** Replaces the rows numbered from {@code from} to just before {@code to} by those of another shape, matched on id. */
    public void update(Table changed, long from, long to) {
        change(latest -> {
            try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(latest.allocator())) {
                Data.exportArrayStream(
                        latest.allocator(), new GeneratedRows(latest.allocator(), changed.columns(), from, to), stream);
                latest.mergeInsert(new MergeInsertParams(List.of("id")).withMatchedUpdateAll(), stream)
                        .dataset()
                        .close();
            }
        });
    }

    /** Creates or replaces a BTREE. */
    public void createIndex(String name, String column) {
        createIndex(name, column, IndexType.BTREE);
    }

    public void createIndex(String name, String column, IndexType type) {
        change(latest ->
                latest.createIndex(scalar(name, column, type).replace(true).build()));
    }

    /** Creates a BTREE or ZONEMAP with a segment for each fragment. */
    public void createIndexInSegments(String name, String column, IndexType type) {
        change(latest -> {
            List<Index> segments = new ArrayList<>();
            for (Fragment fragment : latest.getFragments()) {
                Index segment = latest.createIndex(scalar(name, column, type)
                        .withIndexUUID(UUID.randomUUID().toString())
                        .withFragmentIds(List.of(fragment.getId()))
                        .build());
                if (type != IndexType.ZONEMAP) {
                    latest.mergeIndexMetadata(segment.uuid().toString(), type, Optional.empty());
                }
                segments.add(segment);
            }
            commit(latest, CreateIndex.builder().withNewIndices(segments).build());
        });
    }

    /** Builds a BTREE and does not commit it. Returns its UUID. */
    public String stageIndex(String name, String column) {
        try (Dataset latest = Datasets.open(storage)) {
            List<Integer> fragments =
                    latest.getFragments().stream().map(Fragment::getId).toList();
            return latest.createIndex(scalar(name, column, IndexType.BTREE)
                            .withFragmentIds(fragments)
                            .build())
                    .uuid()
                    .toString();
        }
    }

    public void dropIndex(String name) {
        change(latest -> latest.dropIndex(name));
    }

    /** Removes every version but the latest. */
    public void cleanUp() {
        change(latest -> latest.cleanupWithPolicy(
                CleanupPolicy.builder().withBeforeVersion(latest.version()).build()));
    }

    private static IndexOptions.Builder scalar(String name, String column, IndexType type) {
        IndexParams params = IndexParams.builder()
                .setScalarIndexParams(ScalarIndexParams.create(
                        type.name().toLowerCase(Locale.ROOT), type == IndexType.BITMAP ? "{\"shard_id\": 0}" : "{}"))
                .build();
        return IndexOptions.builder(List.of(column), type, params).withIndexName(name);
    }

    private void change(Consumer<Dataset> action) {
        try (Dataset latest = Datasets.open(storage)) {
            action.accept(latest);
        }
    }
}

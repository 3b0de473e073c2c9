package io.squire.regression.data;

import com.google.common.collect.ImmutableList;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.WriteParams.WriteMode;

/** The shape of a generated dataset. */
public record Table(List<Column> columns, int fragmentRows, boolean stableRowIds) {
    public static final int ITEMS_ROWS = 2048;
    public static final int ITEMS_DIMENSION = 16;

    public static Table of(Column... columns) {
        return new Table(List.of(columns), 1 << 20, false);
    }

    /** A shop's items: id, category, price, title, a note that may be NULL, and an embedding. */
    public static Table items() {
        List<String> categories = List.of("books", "games", "garden", "music", "tools");
        return of(
                        Column.bigint("id", row -> row),
                        Column.text("category", row -> categories.get((int) (row % categories.size()))),
                        Column.real("price", row -> (double) (row * 37 % 1000) / 4),
                        Column.text("title", row -> "widget " + row),
                        Column.text("note", row -> row % 3 == 0 ? null : "note " + row)
                                .nullable(),
                        Column.vector("embedding", ITEMS_DIMENSION))
                .inFragmentsOf(ITEMS_ROWS / 2);
    }

    /** id and x are the row's number, and y is its last digit. */
    public static Table numbers() {
        return of(Column.bigint("id", row -> row), Column.bigint("x", row -> row), Column.bigint("y", row -> row % 10));
    }

    public Table inFragmentsOf(int rows) {
        return new Table(columns, rows, stableRowIds);
    }

    public Table withStableRowIds() {
        return new Table(columns, fragmentRows, true);
    }

    public Table with(Column column) {
        return new Table(
                ImmutableList.<Column>builder().addAll(columns).add(column).build(), fragmentRows, stableRowIds);
    }

    /** Writes rows 0 to {@code rows - 1} as version 1 of a new dataset. */
    @CanIgnoreReturnValue
    public OutsideWriter create(Path dataset, long rows) throws IOException {
        return create(new LocalStorage(dataset), rows);
    }

    @CanIgnoreReturnValue
    public OutsideWriter create(Storage dataset, long rows) throws IOException {
        write(dataset, WriteMode.CREATE, 0, rows);
        return new OutsideWriter(dataset, this);
    }

    void write(Storage dataset, WriteMode mode, long from, long to) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader rows = new GeneratedRows(allocator, columns, from, to)) {
            Dataset.write()
                    .allocator(allocator)
                    .reader(rows)
                    .uri(dataset.lanceUri())
                    .storageOptions(dataset.options())
                    .mode(mode)
                    .maxRowsPerFile(fragmentRows)
                    .enableStableRowIds(stableRowIds)
                    .execute()
                    .close();
        }
    }
}

package io.squire.regression.suite;

import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.lance.Dataset;
import org.lance.schema.SqlExpressions;

/** The datasets that every suite finds in its catalog. */
public final class SuiteData {
    private static final int TINY_ROWS = 100;
    private static final List<String> AWKWARD = List.of("it's", "a\\b", "50%", "x' OR '1'='1");

    private SuiteData() {}

    public static void write(Path warehouse) throws IOException {
        Table.items().create(warehouse.resolve("items.lance"), Table.ITEMS_ROWS);
        Table.of(Column.bigint("id", row -> row), Column.vector("v", 8))
                .create(warehouse.resolve("tiny.lance"), TINY_ROWS);
        Table.numbers().create(warehouse.resolve("archive/orders.lance"), 3);
        history(warehouse.resolve("history.lance"));
        types(warehouse.resolve("types.lance"));
    }

    /** Version 1, tagged "first", has 3 rows, and version 2 has 5. */
    private static void history(Path path) throws IOException {
        Table.numbers().create(path, 3).append(3, 5);
        try (Dataset dataset = Datasets.open(path)) {
            dataset.tags().create("first", 1);
        }
    }

    /** Rows 0 to 3 hold their number in every type, and row 4 holds NULL. */
    private static void types(Path path) throws IOException {
        int last = AWKWARD.size();
        Table.of(
                        Column.bigint("id", row -> row),
                        Column.bigint("n", row -> row == last ? null : row).nullable(),
                        Column.text("Odd Name", row -> row == last ? null : AWKWARD.get((int) row))
                                .nullable())
                .create(path, last + 1);
        SqlExpressions derived = new SqlExpressions.Builder()
                .withExpression("small", "arrow_cast(n - 1, 'Int8')")
                .withExpression("huge", "arrow_cast(n, 'UInt64') * arrow_cast(6148914691236517205, 'UInt64')")
                .withExpression("ratio", "arrow_cast(CAST(n AS DOUBLE) / 10.0, 'Float32')")
                .withExpression("cost", "arrow_cast(CAST(n AS DOUBLE) * 1.25, 'Decimal128(10, 2)')")
                .withExpression("odd", "(n % 2) = 1")
                .withExpression("day", "arrow_cast(arrow_cast(n, 'Int32'), 'Date32')")
                .withExpression("clock", "arrow_cast(arrow_cast(n, 'Int32'), 'Time32(Second)')")
                .withExpression("wall", "arrow_cast(n * 1000, 'Timestamp(Millisecond, None)')")
                .withExpression("moment", "arrow_cast(n * 3600, 'Timestamp(Second, Some(\"Asia/Tokyo\"))')")
                .withExpression("bytes", "arrow_cast(`Odd Name`, 'Binary')")
                .withExpression("pair", "make_array(id, id + 1)")
                .withExpression("meta", "named_struct('rank', id * 10)")
                .build();
        try (Dataset dataset = Datasets.open(path)) {
            dataset.addColumns(derived, Optional.empty());
        }
    }
}

package io.squire.fe.schema;

import com.google.common.collect.Streams;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.result.ResultColumns;
import io.squire.fe.schema.SchemaRows.Place;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows of information_schema that tell of a table's primary key, which MySQL's drivers expect as an index named PRIMARY. */
final class KeyRows {
    private static final String NAME = "PRIMARY";

    private KeyRows() {}

    /** The table's columns, with those of the key marked. */
    static List<Row> columns(Place place, TableSnapshot table) {
        return Streams.zip(
                        SchemaRows.columns(place, table).stream(),
                        table.fields().stream(),
                        (row, field) -> (ResultColumns.of(field.getName(), field)
                                                .isZoned()
                                        ? row.set("DATA_TYPE", "timestamp")
                                        : row)
                                .set("COLUMN_KEY", table.primaryKey().contains(field.getName()) ? "PRI" : ""))
                .toList();
    }

    /** The key, and then the indexes. The key has the type NONE, since no index stands behind it. */
    static List<Row> statistics(Place place, TableSnapshot table) {
        return Stream.concat(
                        parts(place, table, "SEQ_IN_INDEX")
                                .map(row -> row.set("NON_UNIQUE", 0)
                                        .set("INDEX_SCHEMA", place.label())
                                        .set("INDEX_NAME", NAME)
                                        .set("NULLABLE", "")
                                        .set("INDEX_TYPE", "NONE")
                                        .set("COMMENT", "")
                                        .set("INDEX_COMMENT", "{}")
                                        .set("IS_VISIBLE", "YES")),
                        SchemaRows.statistics(place, table).stream())
                .toList();
    }

    static List<Row> usage(Place place, TableSnapshot table) {
        return parts(place, table, "ORDINAL_POSITION").toList();
    }

    static List<Row> constraints(Place place, TableSnapshot table) {
        return usage(place, table).stream()
                .limit(1)
                .map(row -> row.set("CONSTRAINT_TYPE", "PRIMARY KEY").set("ENFORCED", "YES"))
                .toList();
    }

    private static Stream<Row> parts(Place place, TableSnapshot table, String position) {
        return IntStream.range(0, table.primaryKey().size())
                .mapToObj(i -> SchemaRows.table(place, table.name().table())
                        .set("CONSTRAINT_CATALOG", place.catalog())
                        .set("CONSTRAINT_SCHEMA", place.label())
                        .set("CONSTRAINT_NAME", NAME)
                        .set("COLUMN_NAME", table.primaryKey().get(i))
                        .set(position, i + 1L));
    }
}

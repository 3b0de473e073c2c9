package io.squire.fe.schema;

import com.google.common.collect.Streams;
import io.squire.common.Spelling;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.query.IndexListings;
import io.squire.fe.result.Listing;
import io.squire.thrift.TField;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** SHOW CREATE TABLE, laid out as MySQL does, since tools such as SQLAlchemy parse it. */
public final class TableDefinition {
    private TableDefinition() {}

    public static Listing of(TableSnapshot table) {
        Stream<String> columns = table.fields().stream()
                .map(field ->
                        Spelling.quoted(field.getName()) + " " + type(field) + (field.isNullable() ? "" : " NOT NULL"));
        Stream<String> indexes = IndexListings.keys(table).stream()
                .collect(Collectors.groupingBy(key -> key.index().getName(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(TableDefinition::index);
        Stream<String> primaryKey = Stream.of(table.primaryKey())
                .filter(key -> !key.isEmpty())
                .map(key -> key.stream().map(Spelling::quoted).collect(Collectors.joining(",", "PRIMARY KEY (", ")")));
        String text = Streams.concat(columns, primaryKey, indexes)
                .collect(Collectors.joining(
                        ",\n  ",
                        "CREATE TABLE " + Spelling.quoted(table.name().table()) + " (\n  ",
                        "\n) ENGINE=lance"));
        return Listing.ofText(
                List.of("Table", "Create Table"), List.of(List.of(table.name().table(), text)));
    }

    /** SQLAlchemy fails at a type that it does not know if a size follows. CREATE TABLE takes both names for the same type. */
    private static String type(TField field) {
        return field.getSql_type().replaceFirst("^timestamptz", "timestamp");
    }

    private static String index(List<IndexListings.Key> keys) {
        return "KEY %s (%s) USING %s"
                .formatted(
                        Spelling.quoted(keys.get(0).index().getName()),
                        keys.stream().map(key -> Spelling.quoted(key.column())).collect(Collectors.joining(",")),
                        keys.get(0).type());
    }
}

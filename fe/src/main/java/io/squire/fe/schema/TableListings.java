package io.squire.fe.schema;

import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.result.Column;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.result.Value;
import io.squire.fe.schema.SchemaRows.Place;
import io.squire.fe.state.TableName;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;

/** The SHOW statements on tables, which give the rows of information_schema under other labels. */
public final class TableListings {
    private TableListings() {}

    /** SHOW FULL COLUMNS. Drivers parse the types, so these are MySQL's names for what is sent. */
    public static Listing fullColumns(TableSnapshot table) {
        return Listing.of(
                KeyRows.columns(place(table.name()), table),
                List.of(
                        copy("Field", "COLUMN_NAME"),
                        Field.text("Type", TableListings::mysqlType),
                        copy("Collation", "COLLATION_NAME"),
                        copy("Null", "IS_NULLABLE"),
                        copy("Key", "COLUMN_KEY"),
                        copy("Default", "COLUMN_DEFAULT"),
                        copy("Extra", "EXTRA"),
                        copy("Privileges", "PRIVILEGES"),
                        copy("Comment", "COLUMN_COMMENT")));
    }

    /** SHOW INDEX. As in Doris, every column is text, and empty where it has no value. */
    public static Listing indexes(TableSnapshot table) {
        return Listing.of(
                KeyRows.statistics(place(table.name()), table),
                List.of(
                        orEmpty("Table", "TABLE_NAME"),
                        orEmpty("Non_unique", "NON_UNIQUE"),
                        orEmpty("Key_name", "INDEX_NAME"),
                        orEmpty("Seq_in_index", "SEQ_IN_INDEX"),
                        orEmpty("Column_name", "COLUMN_NAME"),
                        orEmpty("Collation", "COLLATION"),
                        orEmpty("Cardinality", "CARDINALITY"),
                        orEmpty("Sub_part", "SUB_PART"),
                        orEmpty("Packed", "PACKED"),
                        orEmpty("Null", "NULLABLE"),
                        orEmpty("Index_type", "INDEX_TYPE"),
                        orEmpty("Comment", "COMMENT"),
                        orEmpty("Properties", "INDEX_COMMENT")));
    }

    /** A row of SHOW TABLE STATUS, for a table that was described with its shape. */
    static Row status(TableName name, TDescribeResult table, ZoneId zone) {
        long rows =
                table.getFragments().stream().mapToLong(TFragmentEntry::getRows).sum();
        long bytes = table.getFragments().stream()
                .mapToLong(TFragmentEntry::getBytes)
                .sum();
        return SchemaRows.table(place(name), name.table())
                .set("VERSION", table.getStamp().getVersion())
                .set("TABLE_ROWS", rows)
                .set("AVG_ROW_LENGTH", rows == 0 ? 0 : bytes / rows)
                .set("DATA_LENGTH", bytes)
                .set(
                        "UPDATE_TIME",
                        Value.of(Instant.EPOCH.plusNanos(table.getStamp().getTimestamp_nanos()), zone)
                                .text());
    }

    static Listing statuses(List<Row> rows) {
        return SystemTable.TABLES.shownAs(
                rows,
                "- - Name - Engine Version Row_format Rows Avg_row_length Data_length Max_data_length Index_length Data_free"
                        + " Auto_increment Create_time Update_time Check_time Collation Checksum Create_options Comment");
    }

    private static String mysqlType(Row column) {
        String type = column.get("DATA_TYPE").text();
        Value fraction = column.get("DATETIME_PRECISION");
        return switch (type) {
            case "tinyint" -> column.get("COLUMN_TYPE").text();
            case "decimal" ->
                "decimal(%s,%s)"
                        .formatted(
                                column.get("NUMERIC_PRECISION").text(),
                                column.get("NUMERIC_SCALE").text());
            default -> fraction.isTrue() ? type + "(" + fraction.text() + ")" : type;
        };
    }

    private static Field<Row> copy(String label, String column) {
        return new Field<>(Column.text(label), row -> row.get(column));
    }

    private static Field<Row> orEmpty(String label, String column) {
        return Field.text(
                label, row -> row.get(column).isNull() ? "" : row.get(column).text());
    }

    private static Place place(TableName table) {
        return new Place(table.catalog(), table.database(), table.database());
    }
}

package io.squire.fe.schema;

import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import io.squire.common.Spelling;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Column;
import io.squire.fe.result.Listing;
import io.squire.fe.result.ResultColumns;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The tables of information_schema, with MySQL's columns. A trailing # marks a column of whole numbers, % one of shares, and ~ one of doubles. */
enum SystemTable {
    SCHEMATA("CATALOG_NAME SCHEMA_NAME DEFAULT_CHARACTER_SET_NAME DEFAULT_COLLATION_NAME SQL_PATH DEFAULT_ENCRYPTION"),
    COLLATIONS("COLLATION_NAME CHARACTER_SET_NAME ID# IS_DEFAULT IS_COMPILED SORTLEN# PAD_ATTRIBUTE"),
    CHARACTER_SETS("CHARACTER_SET_NAME DEFAULT_COLLATE_NAME DESCRIPTION MAXLEN#"),
    ENGINES("ENGINE SUPPORT COMMENT TRANSACTIONS XA SAVEPOINTS"),
    TABLES("TABLE_CATALOG TABLE_SCHEMA TABLE_NAME TABLE_TYPE ENGINE VERSION# ROW_FORMAT TABLE_ROWS# AVG_ROW_LENGTH#"
            + " DATA_LENGTH# MAX_DATA_LENGTH# INDEX_LENGTH# DATA_FREE# AUTO_INCREMENT# CREATE_TIME UPDATE_TIME CHECK_TIME"
            + " TABLE_COLLATION CHECKSUM# CREATE_OPTIONS TABLE_COMMENT"),
    COLUMNS("TABLE_CATALOG TABLE_SCHEMA TABLE_NAME COLUMN_NAME ORDINAL_POSITION# COLUMN_DEFAULT IS_NULLABLE DATA_TYPE"
            + " CHARACTER_MAXIMUM_LENGTH# CHARACTER_OCTET_LENGTH# NUMERIC_PRECISION# NUMERIC_SCALE# DATETIME_PRECISION#"
            + " CHARACTER_SET_NAME COLLATION_NAME COLUMN_TYPE COLUMN_KEY EXTRA PRIVILEGES COLUMN_COMMENT"
            + " GENERATION_EXPRESSION SRS_ID#"),
    STATISTICS(
            "TABLE_CATALOG TABLE_SCHEMA TABLE_NAME NON_UNIQUE# INDEX_SCHEMA INDEX_NAME SEQ_IN_INDEX# COLUMN_NAME"
                    + " COLLATION CARDINALITY# SUB_PART# PACKED NULLABLE INDEX_TYPE COMMENT INDEX_COMMENT IS_VISIBLE EXPRESSION"),

    LANCE_INDEXES(
            "TABLE_CATALOG TABLE_SCHEMA TABLE_NAME INDEX_NAME COLUMN_NAME INDEX_TYPE STATUS INDEXED_ROWS# UNINDEXED_ROWS#"
                    + " LAG_SECONDS# MAX_LAG_SECONDS# SEGMENTS# SIZE_BYTES# LAST_RECALL% TARGET_RECALL% SEARCH_SETTINGS LAST_JOB# DEFINITION"
                    + " FORMAT_VERSION# DETAIL RESIDENT_BYTES# RESIDENT_BACKENDS# RESIDENT_SEGMENT_BYTES# ADVICE"),
    LANCE_INDEX_HISTORY("TABLE_CATALOG TABLE_SCHEMA TABLE_NAME INDEX_NAME TIME_MS# LAG_MS# RECALL% VERDICT"),
    LANCE_INDEX_RULES(
            "TABLE_CATALOG TABLE_SCHEMA INDEX_NAME COLUMN_NAME INDEX_TYPE PROPERTIES INDEXED_TABLES# PENDING_TABLES# DROPPED_TABLES# UNFIT_TABLES#"),
    LANCE_POLICIES("TABLE_CATALOG TABLE_SCHEMA TABLE_NAME COMPACT RETAIN MAX_LAG"),
    LANCE_TABLES(
            "TABLE_CATALOG TABLE_SCHEMA TABLE_NAME STATUS ADVICE VERSION# FRAGMENTS# ROWS# DELETED_ROWS# VERSIONS# SIZE_BYTES# DATA_BYTES#"
                    + " COMPACT RETAIN_SECONDS# MAX_LAG_SECONDS# LAST_JOB# DETAIL"),
    LANCE_QUERIES(
            "QUERY_ID# USER STATEMENT STATE START_TIME DURATION_MS~ ROWS_RETURNED# ROWS_AFFECTED# ERROR_CODE# IS_SLOW#"
                    + " TABLE_CATALOG TABLE_SCHEMA TABLE_NAME TABLES STATEMENT_TYPE PROTOCOL CONNECTION_ID# CLIENT TIME_MS#"),
    LANCE_TABLE_HISTORY("TABLE_CATALOG TABLE_SCHEMA TABLE_NAME TIME_MS# FRAGMENTS# ROWS# DATA_BYTES#"),
    LANCE_VERSIONS("TABLE_CATALOG TABLE_SCHEMA TABLE_NAME VERSION# TIME_MS# OPERATION ROWS# TAGS"),

    KEY_COLUMN_USAGE("CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME TABLE_CATALOG TABLE_SCHEMA TABLE_NAME"
            + " COLUMN_NAME ORDINAL_POSITION# POSITION_IN_UNIQUE_CONSTRAINT# REFERENCED_TABLE_SCHEMA REFERENCED_TABLE_NAME"
            + " REFERENCED_COLUMN_NAME"),
    TABLE_CONSTRAINTS(
            "CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME TABLE_SCHEMA TABLE_NAME CONSTRAINT_TYPE ENFORCED"),
    // Lance has none of these things, but drivers and schema browsers ask.
    REFERENTIAL_CONSTRAINTS("CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME UNIQUE_CONSTRAINT_CATALOG"
            + " UNIQUE_CONSTRAINT_SCHEMA UNIQUE_CONSTRAINT_NAME MATCH_OPTION UPDATE_RULE DELETE_RULE TABLE_NAME"
            + " REFERENCED_TABLE_NAME"),
    VIEWS("TABLE_CATALOG TABLE_SCHEMA TABLE_NAME VIEW_DEFINITION CHECK_OPTION IS_UPDATABLE DEFINER SECURITY_TYPE"),
    ROUTINES("SPECIFIC_NAME ROUTINE_CATALOG ROUTINE_SCHEMA ROUTINE_NAME ROUTINE_TYPE DATA_TYPE DTD_IDENTIFIER"
            + " ROUTINE_DEFINITION ROUTINE_COMMENT DEFINER CREATED LAST_ALTERED"),
    TRIGGERS("TRIGGER_CATALOG TRIGGER_SCHEMA TRIGGER_NAME EVENT_MANIPULATION EVENT_OBJECT_CATALOG EVENT_OBJECT_SCHEMA"
            + " EVENT_OBJECT_TABLE ACTION_STATEMENT ACTION_TIMING");

    private final String layout;

    SystemTable(String layout) {
        this.layout = layout;
    }

    static List<String> names() {
        return Stream.of(values())
                .map(table -> table.name().toLowerCase(Locale.ROOT))
                .sorted()
                .toList();
    }

    static SystemTable named(String name) {
        return Stream.of(values())
                .filter(table -> table.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new SqlException(
                        ErrorCode.UNKNOWN_TABLE,
                        "Unknown table 'information_schema." + name + "' (see SHOW TABLES FROM information_schema)"
                                + Spelling.suggestion(name, names())));
    }

    List<Column> columns() {
        return Splitter.on(' ').splitToStream(layout).map(SystemTable::column).toList();
    }

    private static Column column(String marked) {
        String name = marked.substring(0, marked.length() - 1);
        return switch (marked.charAt(name.length())) {
            case '#' -> Column.bigint(name);
            case '%' -> Column.share(name);
            case '~' -> ResultColumns.real(name, true);
            default -> Column.text(marked);
        };
    }

    /** Labels are separated by spaces, so a + stands for a space within one. */
    static List<String> labels(String text) {
        return Splitter.on(' ')
                .splitToStream(text)
                .map(label -> label.replace('+', ' '))
                .toList();
    }

    /** As a SHOW statement gives it: with one of the {@link #labels} for each column, of which - leaves the column out. */
    Listing shownAs(List<Row> rows, String labels) {
        return Listing.of(
                rows,
                Streams.zip(
                                columns().stream(),
                                labels(labels).stream(),
                                (column, label) ->
                                        new Listing.Field<Row>(column.named(label), row -> row.get(column.name())))
                        .filter(field -> !field.column().name().equals("-"))
                        .toList());
    }

    /** A column that a row leaves out is NULL. */
    Listing listing(List<Row> rows) {
        List<Column> columns = columns();
        return new Listing(
                columns,
                rows.stream()
                        .map(row -> columns.stream()
                                .map(column -> row.get(column.name()))
                                .toList())
                        .toList());
    }
}

package io.squire.fe.schema;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.query.IndexListings;
import io.squire.fe.result.Column;
import io.squire.fe.result.ResultColumns;
import io.squire.fe.result.Value;
import io.squire.fe.state.IndexRule;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.Policy;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import io.squire.fe.state.Upkeep;
import io.squire.fe.upkeep.IndexReport;
import io.squire.fe.upkeep.LagHistory;
import io.squire.fe.upkeep.RuleFinding;
import io.squire.fe.upkeep.TableHistory;
import io.squire.fe.upkeep.TableSurvey;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TField;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TResidentIndex;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TVersionEntry;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows of information_schema, in the terms that MySQL's drivers understand. */
final class SchemaRows {
    private static final String CHARSET = "utf8mb4";
    private static final String COLLATION = "utf8mb4_bin";

    private SchemaRows() {}

    /** A database, and its name as the rows spell it. */
    record Place(String catalog, String database, String label) {}

    static Row schema(Place place) {
        return new Row()
                .set("CATALOG_NAME", place.catalog())
                .set("SCHEMA_NAME", place.label())
                .set("DEFAULT_CHARACTER_SET_NAME", CHARSET)
                .set("DEFAULT_COLLATION_NAME", COLLATION)
                .set("DEFAULT_ENCRYPTION", "NO");
    }

    static Row table(Place place, String table) {
        return about(place, table)
                .set("TABLE_TYPE", "BASE TABLE")
                .set("ENGINE", "lance")
                .set("TABLE_COLLATION", COLLATION)
                .set("CREATE_OPTIONS", "")
                .set("TABLE_COMMENT", "");
    }

    static List<Row> columns(Place place, TableSnapshot table) {
        return IntStream.range(0, table.fields().size())
                .mapToObj(i -> column(
                        about(place, table.name().table()).set("ORDINAL_POSITION", i + 1L),
                        table.fields().get(i)))
                .toList();
    }

    static List<Row> statistics(Place place, TableSnapshot table) {
        return IndexListings.keys(table).stream()
                .map(key -> about(place, table.name().table())
                        .set("NON_UNIQUE", 1)
                        .set("INDEX_SCHEMA", place.label())
                        .set("INDEX_NAME", key.index().getName())
                        .set("SEQ_IN_INDEX", key.position())
                        .set("COLUMN_NAME", key.column())
                        .set("NULLABLE", "")
                        .set("INDEX_TYPE", key.type())
                        .set("COMMENT", "")
                        .set("INDEX_COMMENT", key.index().getProperties_json())
                        .set("IS_VISIBLE", "YES"))
                .toList();
    }

    static Row health(Place place, IndexReport index) {
        Optional<Policy> policy = index.kept().map(KeptIndex::policy);
        Row row = about(place, index.table().table())
                .set("INDEX_NAME", index.name())
                .set("COLUMN_NAME", index.column())
                .set("INDEX_TYPE", index.type())
                .set("STATUS", index.condition().status().toString())
                .set("UNINDEXED_ROWS", index.condition().health().map(health -> Value.of(health.getUnindexed_rows())))
                .set(
                        "LAG_SECONDS",
                        index.condition()
                                .health()
                                .map(health -> Value.of(index.condition().lagMs() / 1000)))
                .set("MAX_LAG_SECONDS", index.maxLag().map(time -> Value.of(time.toSeconds())))
                .set("LAST_RECALL", index.lastRecall().map(Value::ofShare))
                .set("TARGET_RECALL", policy.map(Policy::targetRecall).map(Value::ofShare))
                .set(
                        "SEARCH_SETTINGS",
                        index.own()
                                .filter(own -> index.condition()
                                        .health()
                                        .flatMap(own::outgrown)
                                        .isEmpty())
                                .flatMap(KeptIndex::tuning)
                                .map(tuning -> Value.of(tuning.settings().toString())))
                .set("LAST_JOB", index.lastJob().map(Value::of))
                .set("DEFINITION", index.definition())
                .set(
                        "FORMAT_VERSION",
                        index.formatVersion().stream().mapToObj(Value::of).findFirst())
                .set("DETAIL", index.condition().detail())
                .set(
                        "RESIDENT_BYTES",
                        index.resident().stream()
                                .mapToLong(held -> held.getBytes() - held.getSegment_bytes())
                                .sum())
                .set(
                        "RESIDENT_SEGMENT_BYTES",
                        index.resident().stream()
                                .mapToLong(TResidentIndex::getSegment_bytes)
                                .sum())
                .set("RESIDENT_BACKENDS", index.resident().size())
                .set("ADVICE", index.condition().advice(index.table(), index.name()));
        return index.condition().isMeasured()
                ? row.set("INDEXED_ROWS", index.indexedRows())
                        .set("SEGMENTS", index.segments())
                        .set("SIZE_BYTES", index.sizeBytes())
                : row;
    }

    /** The figures of a table that cannot be read are NULL. */
    static Row upkeep(Place place, TableSurvey.Finding found) {
        Row row = about(place, found.report().table().table())
                .set("STATUS", found.report().status().toString())
                .set("ADVICE", found.report().advice())
                .set("COMPACT", found.upkeep().compacts() ? "YES" : "NO")
                .set("RETAIN_SECONDS", found.upkeep().retain().map(time -> Value.of(time.toSeconds())))
                .set("MAX_LAG_SECONDS", found.upkeep().maxLag().map(time -> Value.of(time.toSeconds())))
                .set("LAST_JOB", found.lastJob().map(job -> Value.of(job.id())))
                .set("DETAIL", found.report().detail());
        return found.table().map(table -> figures(row, table)).orElse(row);
    }

    private static Row figures(Row row, TDescribeResult table) {
        ToLongFunction<ToLongFunction<TFragmentEntry>> sum =
                of -> table.getFragments().stream().mapToLong(of).sum();
        return row.set("VERSION", table.getStamp().getVersion())
                .set("FRAGMENTS", table.getFragmentsSize())
                .set("ROWS", sum.applyAsLong(TFragmentEntry::getRows))
                .set("DELETED_ROWS", sum.applyAsLong(TFragmentEntry::getDeleted_rows))
                .set("VERSIONS", table.getShape().getVersions())
                .set("SIZE_BYTES", table.getShape().getStored_bytes())
                .set("DATA_BYTES", sum.applyAsLong(TFragmentEntry::getBytes));
    }

    /** A key that the scope leaves to wider ones is NULL. */
    static Row policy(Scope scope, Upkeep upkeep) {
        Row row = about(scope);
        upkeep.spelled().forEach((key, value) -> row.set(key.toUpperCase(Locale.ROOT), value));
        return row;
    }

    static Row rule(IndexRule rule, Multiset<RuleFinding.Status> tables) {
        return about(rule.scope())
                .set("INDEX_NAME", rule.name())
                .set("COLUMN_NAME", String.join(".", rule.column()))
                .set("INDEX_TYPE", Optional.ofNullable(rule.using()).map(Value::of))
                .set(
                        "PROPERTIES",
                        new ObjectMapper().valueToTree(rule.properties()).toString())
                .set("INDEXED_TABLES", tables.count(RuleFinding.Status.INDEXED))
                .set("PENDING_TABLES", tables.count(RuleFinding.Status.PENDING))
                .set("DROPPED_TABLES", tables.count(RuleFinding.Status.DROPPED))
                .set("UNFIT_TABLES", tables.count(RuleFinding.Status.UNFIT));
    }

    static Row shape(TableHistory.Point point) {
        return about(Scope.of(point.table()))
                .set("TIME_MS", point.timeMs())
                .set("FRAGMENTS", point.fragments())
                .set("ROWS", point.rows())
                .set("DATA_BYTES", point.dataBytes());
    }

    static Row version(Place place, String table, TVersionEntry version) {
        return about(place, table)
                .set("VERSION", version.getStamp().getVersion())
                .set("TIME_MS", TimeUnit.NANOSECONDS.toMillis(version.getStamp().getTimestamp_nanos()))
                .set("OPERATION", version.getOperation())
                .set("ROWS", version.getRows())
                .set("TAGS", String.join(", ", version.getTags()));
    }

    static Stream<Row> readings(KeptIndex index) {
        return index.readings().stream()
                .map(reading -> point(index.table(), index.name(), reading.timeMs())
                        .set("RECALL", Optional.ofNullable(reading.recall()).map(Value::ofShare))
                        .set("VERDICT", reading.verdict().toString()));
    }

    static Stream<Row> lags(LagHistory.Series index) {
        return index.samples().stream()
                .map(sample ->
                        point(index.table(), index.name(), sample.timeMs()).set("LAG_MS", sample.lagMs()));
    }

    private static Row point(TableName table, String index, long timeMs) {
        return about(Scope.of(table)).set("INDEX_NAME", index).set("TIME_MS", timeMs);
    }

    private static Row about(Scope scope) {
        Row row = new Row();
        Streams.forEachPair(Stream.of("TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME"), scope.path().stream(), row::set);
        return row;
    }

    private static Row about(Place place, String table) {
        return new Row()
                .set("TABLE_CATALOG", place.catalog())
                .set("TABLE_SCHEMA", place.label())
                .set("TABLE_NAME", table);
    }

    /** DATA_TYPE is the MySQL type that the values are sent as; COLUMN_TYPE is what DESC says. */
    private static Row column(Row row, TField field) {
        Column sent = ResultColumns.of(field.getName(), field);
        row.set("COLUMN_NAME", field.getName())
                .set("IS_NULLABLE", field.isNullable() ? "YES" : "NO")
                .set("COLUMN_TYPE", field.getKind() == TTypeKind.BOOLEAN ? "tinyint(1)" : field.getSql_type())
                .set("COLUMN_KEY", "")
                .set("EXTRA", "")
                .set("PRIVILEGES", "select")
                .set("COLUMN_COMMENT", "")
                .set("GENERATION_EXPRESSION", "");
        return switch (sent.type()) {
            case TINY -> number(row, "tinyint", 3, 0);
            case SHORT -> number(row, "smallint", 5, 0);
            case LONG -> number(row, "int", 10, 0);
            case LONGLONG -> number(row, "bigint", 19, 0);
            case DECIMAL -> number(row, "decimal", sent.length() - (sent.decimals() == 0 ? 1 : 2), sent.decimals());
            case FLOAT -> row.set("DATA_TYPE", "float").set("NUMERIC_PRECISION", sent.length());
            case DOUBLE -> row.set("DATA_TYPE", "double").set("NUMERIC_PRECISION", sent.length());
            case DATE -> row.set("DATA_TYPE", "date");
            case TIME -> row.set("DATA_TYPE", "time").set("DATETIME_PRECISION", sent.decimals());
            case DATETIME -> row.set("DATA_TYPE", "datetime").set("DATETIME_PRECISION", sent.decimals());
            case BLOB -> unbounded(row, "longblob");
            case STRING ->
                unbounded(row, "text").set("CHARACTER_SET_NAME", CHARSET).set("COLLATION_NAME", COLLATION);
        };
    }

    private static Row number(Row row, String type, int precision, int scale) {
        return row.set("DATA_TYPE", type).set("NUMERIC_PRECISION", precision).set("NUMERIC_SCALE", scale);
    }

    private static Row unbounded(Row row, String type) {
        return row.set("DATA_TYPE", type)
                .set("CHARACTER_MAXIMUM_LENGTH", Integer.MAX_VALUE)
                .set("CHARACTER_OCTET_LENGTH", Integer.MAX_VALUE);
    }

    static List<Row> collations() {
        return List.of(
                collation("utf8mb4_general_ci", "utf8mb4", 45, ""),
                collation("utf8mb4_bin", "utf8mb4", 46, "Yes"),
                collation("binary", "binary", 63, "Yes"));
    }

    private static Row collation(String name, String charset, int id, String isDefault) {
        return new Row()
                .set("COLLATION_NAME", name)
                .set("CHARACTER_SET_NAME", charset)
                .set("ID", id)
                .set("IS_DEFAULT", isDefault)
                .set("IS_COMPILED", "Yes")
                .set("SORTLEN", 1)
                .set("PAD_ATTRIBUTE", "NO PAD");
    }
}

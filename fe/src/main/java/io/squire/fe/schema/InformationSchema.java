package io.squire.fe.schema;

import io.squire.fe.audit.QueryLog;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.error.SqlException;
import io.squire.fe.error.UnknownTableException;
import io.squire.fe.expr.LikePattern;
import io.squire.fe.query.StatementContext;
import io.squire.fe.result.Listing;
import io.squire.fe.schema.SchemaRows.Place;
import io.squire.fe.service.Catalogs;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.RowFilter;
import io.squire.fe.state.Account;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.Privilege;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import io.squire.fe.time.Budget;
import io.squire.fe.upkeep.IndexReport;
import io.squire.fe.upkeep.IndexSurvey;
import io.squire.fe.upkeep.TableSurvey;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one user sees of one catalog, as lists and as the tables of information_schema. Thread-safe. */
public final class InformationSchema {
    public static final String NAME = "information_schema";
    private static final int MAX_ROWS = 100_000;

    private final Catalogs catalogs;
    private final Metadata metadata;

    private final IndexSurvey survey;
    private final QueryLog queries;
    private final Supplier<TableSurvey> tableSurveys;

    public InformationSchema(
            Catalogs catalogs,
            Metadata metadata,
            IndexSurvey survey,
            Supplier<TableSurvey> tableSurveys,
            QueryLog queries) {
        this.queries = queries;
        this.tableSurveys = tableSurveys;
        this.survey = survey;
        this.catalogs = catalogs;
        this.metadata = metadata;
    }

    public static List<String> tableNames() {
        return SystemTable.names();
    }

    public static List<TField> fields(String table) {
        return SystemTable.named(table).columns().stream()
                .map(column -> {
                    TField field = new TField().setName(column.name()).setNullable(true);
                    return switch (column.type()) {
                        case STRING -> field.setKind(TTypeKind.TEXT).setSql_type("text");
                        case DECIMAL ->
                            field.setKind(TTypeKind.DECIMAL)
                                    .setSql_type("decimal(4,3)")
                                    .setPrecision(4)
                                    .setScale(3);
                        case DOUBLE -> field.setKind(TTypeKind.DOUBLE).setSql_type("double");
                        default -> field.setKind(TTypeKind.BIGINT).setSql_type("bigint");
                    };
                })
                .toList();
    }

    /** For a session that is in no catalog. */
    public Listing read(String name, Account user, Optional<Expression> where, StatementContext context) {
        SystemTable table = SystemTable.named(name);
        return table.listing(acrossCatalogs(table, user, where, context));
    }

    public List<String> databases(String catalog, Account user, Budget budget) {
        return metadata.databases(catalog, budget).stream()
                .filter(database -> user.sees(Scope.of(catalog, database)))
                .toList();
    }

    public List<String> tables(String catalog, String database, Account user, Budget budget) {
        return metadata.tables(catalog, database, budget).stream()
                .filter(table -> user.sees(Scope.of(catalog, database, table)))
                .toList();
    }

    /** SHOW TABLE STATUS. It reads only the tables whose names may pass the filter, which the caller still has to apply. */
    public Listing tableStatus(
            String catalog, String database, Account user, RowFilter filter, StatementContext context) {
        Narrowing narrowing = new Narrowing(filter.selection().where(), context);
        Optional<LikePattern> like = filter.like().map(LikePattern::new);
        Reading reading = new Reading(catalog, user, narrowing, context);
        ZoneId zone = context.environment().zone();
        List<String> names =
                database.equalsIgnoreCase(NAME) ? List.of() : tables(catalog, database, user, context.budget());
        return TableListings.statuses(names.stream()
                .filter(table ->
                        like.map(pattern -> pattern.matchesIgnoringCase(table)).orElse(true)
                                && narrowing.allows(List.of("Name"), List.of(table)))
                .map(table -> new TableName(catalog, database, table))
                .flatMap(table -> reading
                        .unlessUnreadable(
                                table.toString(),
                                () -> List.of(TableListings.status(
                                        table,
                                        metadata.describe(
                                                        table,
                                                        request -> request.setManifest_only(true)
                                                                .setWith_shape(true),
                                                        context.budget())
                                                .described(),
                                        zone)))
                        .stream())
                .toList());
    }

    /** The caller still has to apply {@code where}. */
    public Listing read(
            String catalog, String name, Account user, Optional<Expression> where, StatementContext context) {
        SystemTable table = SystemTable.named(name);
        Reading reading = new Reading(catalogs.get(catalog).name(), user, new Narrowing(where, context), context);
        Budget budget = context.budget();
        return table.listing(
                switch (table) {
                    case SCHEMATA -> reading.places().map(SchemaRows::schema).toList();
                    case TABLES -> reading.perTable((place, found) -> List.of(SchemaRows.table(place, found.table())));
                    case COLUMNS ->
                        reading.perTable((place, found) -> KeyRows.columns(place, metadata.latest(found, budget)));
                    case KEY_COLUMN_USAGE ->
                        reading.perTable((place, found) -> KeyRows.usage(place, metadata.latest(found, budget)));
                    case TABLE_CONSTRAINTS ->
                        reading.perTable((place, found) -> KeyRows.constraints(place, metadata.latest(found, budget)));
                    case STATISTICS ->
                        reading.perTable(
                                (place, found) -> KeyRows.statistics(place, metadata.withIndexes(found, budget)));
                    default -> acrossCatalogs(table, user, where, context);
                });
    }

    /** One watches all indexes at once, whichever catalog the session is in. */
    private List<Row> acrossCatalogs(
            SystemTable table, Account user, Optional<Expression> where, StatementContext context) {
        TableSurvey tables = tableSurveys.get();
        return switch (table) {
            case LANCE_TABLES ->
                everyTable(
                        user,
                        new Narrowing(where, context),
                        context,
                        (place, name) -> List.of(SchemaRows.upkeep(place, tables.of(name, context.budget()))));
            case LANCE_VERSIONS ->
                everyTable(
                        user,
                        new Narrowing(where, context),
                        context,
                        (place, name) -> tables.versions(name, context.budget()).stream()
                                .map(version -> SchemaRows.version(place, name.table(), version))
                                .toList());
            case LANCE_TABLE_HISTORY -> shapes(tables, user, new Narrowing(where, context));
            case LANCE_INDEX_RULES ->
                tables.rules().entrySet().stream()
                        .filter(rule -> user.has(Privilege.SHOW, rule.getKey().scope()))
                        .map(rule -> SchemaRows.rule(rule.getKey(), rule.getValue()))
                        .toList();
            case LANCE_QUERIES ->
                queries.visibleTo(user).stream()
                        .map(entry -> QueryRows.of(entry, context.environment().zone()))
                        .toList();
            case LANCE_POLICIES ->
                tables.policies().stream()
                        .filter(policy -> user.sees(policy.scope()))
                        .map(policy -> SchemaRows.policy(policy.scope(), policy.upkeep()))
                        .toList();
            case COLLATIONS -> SchemaRows.collations();
            case CHARACTER_SETS -> ServerListings.characterSets();
            case ENGINES -> ServerListings.engines();
            case LANCE_INDEXES -> health(user, where, context);
            case LANCE_INDEX_HISTORY -> history(user, new Narrowing(where, context));
            default -> List.of();
        };
    }

    private List<Row> history(Account user, Narrowing narrowing) {
        List<Row> rows = Stream.concat(
                        survey.kept().stream()
                                .filter(index -> isWanted(index.table(), user, narrowing))
                                .flatMap(SchemaRows::readings),
                        survey.lags().stream()
                                .filter(index -> isWanted(index.table(), user, narrowing))
                                .flatMap(SchemaRows::lags))
                .limit(MAX_ROWS + 1)
                .toList();
        requireFew(rows);
        return rows;
    }

    private static List<Row> shapes(TableSurvey tables, Account user, Narrowing narrowing) {
        List<Row> rows = tables.history(table -> isWanted(table, user, narrowing)).stream()
                .limit(MAX_ROWS + 1)
                .map(SchemaRows::shape)
                .toList();
        requireFew(rows);
        return rows;
    }

    private static boolean isWanted(TableName table, Account user, Narrowing narrowing) {
        return user.has(Privilege.SHOW, Scope.of(table))
                && narrowing.allows(
                        List.of("TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME"),
                        List.of(table.catalog(), table.database(), table.table()));
    }

    private List<Row> everyTable(
            Account user,
            Narrowing narrowing,
            StatementContext context,
            BiFunction<Place, TableName, List<Row>> describe) {
        List<Row> rows = new ArrayList<>();
        for (Catalog catalog : catalogs.list()) {
            if (catalog.isRest()
                    || !user.sees(Scope.of(catalog.name()))
                    || !narrowing.allows(List.of("TABLE_CATALOG"), List.of(catalog.name()))) {
                continue;
            }
            Reading reading = new Reading(catalog.name(), user, narrowing, context);
            rows.addAll(reading.unlessUnreadable(
                    catalog.name(),
                    () -> reading.perTable((place, table) ->
                            place.catalog().equals(catalog.name()) ? describe.apply(place, table) : List.of())));
            requireFew(rows);
        }
        return rows;
    }

    private List<Row> health(Account user, Optional<Expression> where, StatementContext context) {
        Narrowing narrowing = new Narrowing(where, context);
        Map<TableName, List<KeptIndex>> unread = survey.kept().stream()
                .collect(Collectors.groupingBy(KeptIndex::table, LinkedHashMap::new, Collectors.toList()));
        List<Row> rows = everyTable(user, narrowing, context, (place, table) -> {
            List<IndexReport> reports = survey.of(table, context.budget());
            unread.remove(table);
            return rowsOf(place, reports);
        });
        // The metrics count every kept index, whatever has become of its table.
        unread.forEach((table, indexes) -> {
            if (isWanted(table, user, narrowing)) {
                rows.addAll(rowsOf(
                        new Place(table.catalog(), table.database(), table.database()),
                        survey.evenIfUnreadable(table, indexes, context.budget())));
                requireFew(rows);
            }
        });
        return rows;
    }

    private static List<Row> rowsOf(Place place, List<IndexReport> reports) {
        return reports.stream().map(index -> SchemaRows.health(place, index)).toList();
    }

    private static void requireFew(List<Row> rows) {
        if (rows.size() > MAX_ROWS) {
            throw SqlException.generic("This table of information_schema has more than " + MAX_ROWS
                    + " rows; narrow it with WHERE on TABLE_SCHEMA or TABLE_NAME");
        }
    }

    private final class Reading {
        private final String catalog;
        private final Account user;
        private final Narrowing narrowing;
        private final StatementContext context;

        Reading(String catalog, Account user, Narrowing narrowing, StatementContext context) {
            this.catalog = catalog;
            this.user = user;
            this.narrowing = narrowing;
            this.context = context;
        }

        /** A driver that connected to {@code catalog.database} asks for that schema, so it is answered under that name. */
        Stream<Place> places() {
            Stream<Place> qualified = narrowing
                    .textsOf("TABLE_SCHEMA")
                    .distinct()
                    .flatMap(text -> catalogs.qualified(text).stream())
                    .filter(name -> user.sees(new Scope(name.parts())))
                    .filter(name -> databases(name.parts().get(0), user, context.budget())
                            .contains(name.last()))
                    .map(name -> new Place(name.parts().get(0), name.last(), String.join(".", name.parts())));
            return Stream.concat(
                    databases(catalog, user, context.budget()).stream()
                            .map(database -> new Place(catalog, database, database)),
                    qualified);
        }

        List<Row> perTable(BiFunction<Place, TableName, List<Row>> describe) {
            List<Row> rows = new ArrayList<>();
            for (Place place : places().toList()) {
                if (!narrowing.allows(List.of("TABLE_SCHEMA"), List.of(place.label()))) {
                    continue;
                }
                for (String table : tablesOf(place)) {
                    if (narrowing.allows(List.of("TABLE_SCHEMA", "TABLE_NAME"), List.of(place.label(), table))) {
                        TableName name = new TableName(place.catalog(), place.database(), table);
                        rows.addAll(unlessUnreadable(name.toString(), () -> describe.apply(place, name)));
                    }
                    requireFew(rows);
                }
            }
            return rows;
        }

        /** A table that is asked for by name may be newer than the cached listing. */
        private List<String> tablesOf(Place place) {
            List<String> listed = tables(place.catalog(), place.database(), user, context.budget());
            Stream<String> newer = narrowing
                    .textsOf("TABLE_NAME")
                    .map(text -> text.replace("\\_", "_"))
                    .limit(1)
                    .filter(table -> !listed.contains(table)
                            && !table.contains("%")
                            && user.sees(Scope.of(place.catalog(), place.database(), table))
                            && metadata.exists(
                                    new TableName(place.catalog(), place.database(), table), context.budget()));
            return Stream.concat(listed.stream(), newer).toList();
        }

        /** One broken dataset must not hide the rest. Without a backend, though, an empty list would be a wrong answer. */
        private List<Row> unlessUnreadable(String what, Supplier<List<Row>> rows) {
            try {
                return rows.get();
            } catch (UnknownTableException droppedSinceListed) {
                return List.of();
            } catch (SqlException e) {
                context.budget().check();
                metadata.requireBackend(context.budget());
                context.warn(what + " is left out: " + e.getMessage());
                return List.of();
            }
        }
    }
}

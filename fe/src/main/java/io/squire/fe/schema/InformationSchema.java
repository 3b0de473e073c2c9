package io.squire.fe.schema;

import io.squire.fe.auth.Account;
import io.squire.fe.auth.Scope;
import io.squire.fe.catalog.Catalogs;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.catalog.TableName;
import io.squire.fe.error.SqlException;
import io.squire.fe.error.UnknownTableException;
import io.squire.fe.mysql.Column;
import io.squire.fe.query.Listing;
import io.squire.fe.query.QueryContext;
import io.squire.fe.schema.Rows.Place;
import io.squire.fe.sql.Expression;
import io.squire.fe.time.Budget;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What one user sees of one catalog, as lists and as the tables of information_schema. Thread-safe. */
public final class InformationSchema {
    public static final String NAME = "information_schema";
    private static final int MAX_ROWS = 100_000;

    private final Catalogs catalogs;
    private final Metadata metadata;

    public InformationSchema(Catalogs catalogs, Metadata metadata) {
        this.catalogs = catalogs;
        this.metadata = metadata;
    }

    public static List<String> tableNames() {
        return SystemTable.names();
    }

    public static List<TField> fields(String table) {
        return SystemTable.named(table).columns().stream()
                .map(column -> {
                    boolean text = column.type() == Column.Type.STRING;
                    return new TField()
                            .setName(column.name())
                            .setKind(text ? TTypeKind.TEXT : TTypeKind.BIGINT)
                            .setSql_type(text ? "text" : "bigint")
                            .setNullable(true);
                })
                .toList();
    }

    /** For a session that is in no catalog. */
    public static Listing empty(String table) {
        return SystemTable.named(table).listing(List.of());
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

    /** The caller still has to apply {@code where}. */
    public Listing read(String catalog, String name, Account user, Optional<Expression> where, QueryContext context) {
        SystemTable table = SystemTable.named(name);
        Reading reading = new Reading(catalogs.get(catalog).name(), user, new Narrowing(where, context), context);
        Budget budget = context.budget();
        return table.listing(
                switch (table) {
                    case SCHEMATA -> reading.places().map(Rows::schema).toList();
                    case TABLES -> reading.perTable((place, found) -> List.of(Rows.table(place, found.table())));
                    case COLUMNS ->
                        reading.perTable((place, found) -> Rows.columns(place, metadata.latest(found, budget)));
                    case STATISTICS ->
                        reading.perTable((place, found) -> Rows.statistics(place, metadata.withIndexes(found, budget)));
                    default -> List.of();
                });
    }

    private final class Reading {
        private final String catalog;
        private final Account user;
        private final Narrowing narrowing;
        private final QueryContext context;

        Reading(String catalog, Account user, Narrowing narrowing, QueryContext context) {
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
                        rows.addAll(unlessUnreadable(name, () -> describe.apply(place, name)));
                    }
                    if (rows.size() > MAX_ROWS) {
                        throw SqlException.generic("This table of information_schema has more than " + MAX_ROWS
                                + " rows; narrow it with WHERE on TABLE_SCHEMA or TABLE_NAME");
                    }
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

        /** One broken dataset must not hide the rest. */
        private List<Row> unlessUnreadable(TableName table, Supplier<List<Row>> rows) {
            try {
                return rows.get();
            } catch (UnknownTableException droppedSinceListed) {
                return List.of();
            } catch (SqlException e) {
                context.budget().check();
                context.warn(table + " is left out: " + e.getMessage());
                return List.of();
            }
        }
    }
}

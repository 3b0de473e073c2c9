package io.squire.fe.query;

import io.squire.common.plan.Filter;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.engine.Compilation;
import io.squire.fe.engine.Input;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.Highlight;
import io.squire.fe.expr.LanceFilter;
import io.squire.fe.expr.TableScope;
import io.squire.fe.result.Listing;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.fe.state.TableName;
import io.squire.fe.time.Budget;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextSearch;
import io.squire.thrift.TVersionSelector;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The inputs of one attempt to plan a query. A table has one schema throughout. */
final class Inputs implements Input.Lookup {
    private static final int MAX_ENGINE_FILTERS = 16;

    private final StatementTables tables;
    private final Metadata metadata;
    private final Environment environment;
    private final Budget budget;
    private final Purpose purpose;
    private final Map<Version, TableSnapshot> snapshots = new HashMap<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private boolean usedCache;
    private int filters;

    /** Only a first run may plan on cached schemas, as the backend checks those. */
    enum Purpose {
        FIRST_RUN,
        RERUN,
        COLUMNS
    }

    private record Version(TableName table, Optional<TVersionSelector> selector) {}

    Inputs(StatementTables tables, Metadata metadata, StatementContext context, Purpose purpose) {
        this.budget = context.budget();
        this.tables = tables;
        this.metadata = metadata;
        this.environment = context.environment();
        this.purpose = purpose;
    }

    @Override
    public Input find(Query.Source source, Optional<Expression> where) {
        Optional<Listing> listing = tables.listing(source, where);
        if (listing.isPresent()) {
            return new Input.Inline(ListingQuery.qualifier(source), listing.get());
        }
        ScanSource scan = tables.scan(source);
        return new Scanned(source, scan, scan.scope(snapshot(scan)), this);
    }

    @Override
    public Query asSearch(Query query) {
        return asSearch(query, UnaryOperator.identity());
    }

    /** For a whole statement, in which a subquery that runs by itself cannot mean anything outside. */
    Query statementAsSearch(Query query) {
        return asSearch(query, tables.subqueries()::constantOrSame);
    }

    private Query asSearch(Query query, UnaryOperator<Expression> known) {
        return OrderByDistance.distance(query)
                .filter(distance -> tables.listing(query).isEmpty())
                .map(distance -> {
                    ScanSource table = tables.scan(query.source().orElseThrow());
                    return OrderByDistance.asSearch(query, distance, known, table.scope(snapshot(table)), environment);
                })
                .orElse(query);
    }

    /** Adds what names the source to a request. */
    TScanRequest complete(TScanRequest request, ScanSource source) {
        if (purpose == Purpose.COLUMNS) {
            return request.setDataset(snapshot(source).location());
        }
        return source.complete(
                request,
                snapshot(source),
                filter -> {
                    if (++filters > MAX_ENGINE_FILTERS) {
                        throw SqlException.generic(
                                "more than " + MAX_ENGINE_FILTERS + " filters need the engine; split the query");
                    }
                    return Compilation.compile(filter, this, environment, budget);
                },
                tables.subqueries());
    }

    /** Whether only the result's columns are wanted, so that requests lack their searches. */
    @Override
    public boolean passesOverSearches() {
        return purpose == Purpose.COLUMNS;
    }

    /** Whether a failure may be due to a schema that is out of date. */
    boolean usedCache() {
        return usedCache;
    }

    Set<String> warnings() {
        return warnings;
    }

    TableSnapshot snapshot(ScanSource scan) {
        return snapshots.computeIfAbsent(new Version(scan.table(), scan.version()), version -> load(scan));
    }

    private TableSnapshot load(ScanSource scan) {
        Optional<TableSnapshot> cached = purpose == Purpose.FIRST_RUN ? scan.cached(metadata) : Optional.empty();
        usedCache |= cached.isPresent();
        return cached.orElseGet(() -> scan.fresh(metadata));
    }

    private record Scanned(Query.Source source, ScanSource scan, TableScope scope, Inputs inputs)
            implements Input.Scanned {
        @Override
        public List<String> qualifier() {
            return scope.qualifier();
        }

        @Override
        public List<TField> fields() {
            return scope.fields();
        }

        @Override
        public Optional<Filter> filter(Expression condition) {
            return scan.leavesToLance(List.of(condition))
                    ? LanceFilter.exact(condition, scope, inputs.environment)
                    : Optional.empty();
        }

        @Override
        public void filteredLater(String column) {
            if (source instanceof Query.TableFunction search
                    && fields().stream()
                            .anyMatch(field -> field.getName().equals(column) && !ScanSource.isAdded(field))) {
                inputs.warnings.add(
                        "A condition on the columns of " + scan.table() + " is applied after " + search.function()
                                + " has chosen its top_k hits, and can leave fewer; to search among the rows that meet it, put it in \"filter\"");
            }
        }

        @Override
        public TScanRequest request(List<TColumnRef> columns) {
            return inputs.complete(unnamed(columns), scan);
        }

        @Override
        public boolean isSearch() {
            return source instanceof Query.TableFunction;
        }

        @Override
        public TTextSearch search(Expression.Match match) {
            return TextConditions.search(match, scope, inputs.environment);
        }

        @Override
        public TColumnRef column(Highlight highlight) {
            return highlight.resolve(scope);
        }

        @Override
        public TScanRequest wholeTable(List<TColumnRef> columns) {
            return scan.located(unnamed(columns), inputs.snapshot(scan));
        }

        /** The query has the id and the deadline. */
        private static TScanRequest unnamed(List<TColumnRef> columns) {
            return new TScanRequest().setScan_id("").setDeadline_ms(0).setColumns(columns);
        }

        @Override
        public String title() {
            return scan.table() + source.alias().map(alias -> " AS " + alias).orElse("");
        }
    }
}

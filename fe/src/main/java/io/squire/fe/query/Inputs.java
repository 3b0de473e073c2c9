package io.squire.fe.query;

import io.squire.fe.catalog.Metadata;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.engine.Input;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.LanceFilter;
import io.squire.fe.expr.TableScope;
import io.squire.fe.result.Listing;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.fe.state.TableName;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TVersionSelector;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The inputs of one attempt to plan a query. A table has one schema throughout. */
final class Inputs implements Input.Lookup {
    private final StatementTables tables;
    private final Metadata metadata;
    private final Environment environment;
    private final boolean mayUseCache;
    private final Map<Version, TableSnapshot> snapshots = new HashMap<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private boolean usedCache;

    private record Version(TableName table, Optional<TVersionSelector> selector) {}

    Inputs(StatementTables tables, Metadata metadata, Environment environment, boolean mayUseCache) {
        this.tables = tables;
        this.metadata = metadata;
        this.environment = environment;
        this.mayUseCache = mayUseCache;
    }

    @Override
    public Input find(Query.Source source, Optional<Expression> where) {
        Optional<Listing> listing = tables.listing(source, where);
        if (listing.isPresent()) {
            return new Input.Inline(ListingQuery.qualifier(source), listing.get());
        }
        ScanSource scan = tables.scan(source);
        TableSnapshot snapshot =
                snapshots.computeIfAbsent(new Version(scan.table(), scan.version()), version -> snapshot(scan));
        return new Scanned(source, scan, snapshot, scan.scope(snapshot), environment, warnings);
    }

    /** Whether a failure may be due to a schema that is out of date. */
    boolean usedCache() {
        return usedCache;
    }

    Set<String> warnings() {
        return warnings;
    }

    TableSnapshot snapshot(ScanSource scan) {
        Optional<TableSnapshot> cached = mayUseCache ? scan.cached(metadata) : Optional.empty();
        usedCache |= cached.isPresent();
        return cached.orElseGet(() -> scan.fresh(metadata));
    }

    private record Scanned(
            Query.Source source,
            ScanSource scan,
            TableSnapshot snapshot,
            TableScope scope,
            Environment environment,
            Set<String> warnings)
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
        public Optional<String> filter(Expression condition) {
            return LanceFilter.exact(condition, scope, environment);
        }

        @Override
        public void filteredLater(String column) {
            if (source instanceof Query.TableFunction search
                    && fields().stream()
                            .anyMatch(field -> field.getName().equals(column) && !ScanSource.isRank(field))) {
                warnings.add(
                        "A condition on the columns of " + scan.table() + " is applied after " + search.function()
                                + " has chosen its top_k hits, and can leave fewer; to search among the rows that meet it, put it in \"filter\"");
            }
        }

        @Override
        public TScanRequest request(List<TColumnRef> columns) {
            // The query has the id and the deadline.
            return scan.complete(
                    new TScanRequest().setScan_id("").setDeadline_ms(0).setColumns(columns), snapshot);
        }

        @Override
        public String title() {
            return scan.table() + source.alias().map(alias -> " AS " + alias).orElse("");
        }
    }
}

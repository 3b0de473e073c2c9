package io.squire.be.lance;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableList;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.train.Metric;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import io.squire.thrift.TSearchSettings;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.util.AutoCloseables;
import org.lance.Dataset;
import org.lance.index.DistanceType;
import org.lance.ipc.ColumnOrdering;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** What Lance is asked to read. This is the only class that builds Lance's scan options. */
public final class LanceScan {
    private static final int READ_AHEAD = 2;
    private static final int ADDRESS_BATCH_ROWS = 8192;

    private final ScanOptions.Builder options = new ScanOptions.Builder().batchReadahead(READ_AHEAD);

    public record SortKey(FieldPath column, boolean ascending, boolean nullsFirst) {}

    private LanceScan(List<String> columns) {
        options.columns(columns);
    }

    /** The names are in Lance's spelling. */
    public static LanceScan of(List<String> columns) {
        return new LanceScan(columns);
    }

    /** A member of a struct comes within the structs that lead to it. */
    public static LanceScan of(FieldPath column) {
        return of(List.of(column.dotted()));
    }

    /** Whole top-level columns. */
    public static LanceScan ofFields(List<TField> columns) {
        return of(columns.stream().map(LanceScan::spelling).toList());
    }

    /** Lance names a quoted column with its quotes, so only those are quoted that must be. */
    public static String spelling(TField column) {
        return column.getName().contains("`") ? new FieldPath(List.of(column)).dotted() : column.getName();
    }

    public static LanceScan ofAddresses() {
        return of(List.of()).withAddresses(true).batchRows(ADDRESS_BATCH_ROWS);
    }

    public static LanceScan ofRowIds() {
        return of(List.of()).withRowIds(true).batchRows(ADDRESS_BATCH_ROWS);
    }

    public static DistanceType distanceType(Metric metric) {
        return switch (metric) {
            case L2 -> DistanceType.L2;
            case COSINE -> DistanceType.Cosine;
            case DOT -> DistanceType.Dot;
            case HAMMING -> DistanceType.Hamming;
        };
    }

    @CanIgnoreReturnValue
    public LanceScan withAddresses(boolean wanted) {
        options.withRowAddress(wanted);
        return this;
    }

    @CanIgnoreReturnValue
    public LanceScan withRowIds(boolean wanted) {
        options.withRowId(wanted);
        return this;
    }

    @CanIgnoreReturnValue
    public LanceScan inFragments(Iterable<Integer> ids) {
        options.fragmentIds(ImmutableList.copyOf(ids));
        return this;
    }

    @CanIgnoreReturnValue
    public LanceScan batchRows(long rows) {
        options.batchSize(rows);
        return this;
    }

    /** The condition is in Lance's SQL. */
    @CanIgnoreReturnValue
    public LanceScan where(String condition) {
        options.filter(condition);
        return this;
    }

    /** Of the rows at these addresses, those that meet a condition. */
    @CanIgnoreReturnValue
    public LanceScan whereAmong(List<Long> addresses, String condition) {
        return where("_rowaddr IN (" + Joiner.on(',').join(addresses) + ") AND (" + condition + ")");
    }

    @CanIgnoreReturnValue
    public LanceScan useScalarIndexes(boolean wanted) {
        options.useScalarIndex(wanted);
        return this;
    }

    @CanIgnoreReturnValue
    public LanceScan orderBy(List<SortKey> keys) {
        if (!keys.isEmpty()) {
            options.setColumnOrderings(keys.stream().map(LanceScan::ordering).toList());
        }
        return this;
    }

    /** Lance 7 counts rows towards a limit before it has applied the whole filter, unless a sort lies between. */
    @CanIgnoreReturnValue
    public LanceScan limit(long rows) {
        options.limit(rows);
        return this;
    }

    @CanIgnoreReturnValue
    public LanceScan offset(long rows) {
        options.offset(rows);
        return this;
    }

    /** Searches the column's index. Lance's defaults apply for the settings that are not set. */
    @CanIgnoreReturnValue
    public LanceScan nearest(FieldPath column, float[] key, Metric metric, int rows, TSearchSettings settings) {
        Query.Builder query = new Query.Builder()
                .setColumn(column.dotted())
                .setKey(key)
                .setK(rows)
                .setDistanceType(distanceType(metric))
                .setUseIndex(true);
        if (settings.isSetNprobes()) {
            query.setNprobes(settings.getNprobes());
        }
        if (settings.isSetEf()) {
            // Lance refuses a beam that is narrower than the result.
            query.setEf(Math.max(settings.getEf(), rows));
        }
        options.nearest(query.build());
        return this;
    }

    @CanIgnoreReturnValue
    LanceScan matching(FullTextQuery query) {
        options.fullTextQuery(query);
        return this;
    }

    /** Reads the version's live rows, and uses no index. */
    public Batches open(Snapshot snapshot) throws IOException {
        return open(snapshot.unindexed());
    }

    public Batches open(Dataset dataset) throws IOException {
        LanceScanner scanner = dataset.newScan(options.build());
        try {
            return new Batches(scanner, scanner.scanBatches());
        } catch (RuntimeException e) {
            AutoCloseables.closeNoChecked(scanner);
            throw e;
        }
    }

    long count(Dataset dataset) {
        LanceScanner scanner = dataset.newScan(options.build());
        try {
            return scanner.countRows();
        } finally {
            AutoCloseables.closeNoChecked(scanner);
        }
    }

    private static ColumnOrdering ordering(SortKey key) {
        ColumnOrdering.Builder ordering = new ColumnOrdering.Builder();
        ordering.setColumnName(key.column().dotted());
        ordering.setAscending(key.ascending());
        ordering.setNullFirst(key.nullsFirst());
        return ordering.build();
    }
}

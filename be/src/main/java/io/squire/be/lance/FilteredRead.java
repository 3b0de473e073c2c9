package io.squire.be.lance;

import com.google.common.hash.Hashing;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.SegmentFormat;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.plan.Filter;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;

/**
 * Reads the rows that pass a filter, through scalar indexes where all that Lance might choose are trusted.
 *
 * <p>Under stable row ids, and in a LABEL_LIST after a partial upsert, an index can still hold a row's old value beside its new one. So there every row that it finds
 * is tested again, and it is never asked which rows lack a value.
 */
public final class FilteredRead {

    private final Snapshot snapshot;
    private final Filter filter;
    private final String digest;
    private final List<IndexEligibility> indexes;
    private final List<String> warnings = new ArrayList<>();
    private final Optional<String> obstacle;

    private interface Read<T> {
        T of(Dataset dataset) throws IOException;
    }

    public FilteredRead(Snapshot snapshot, Filter filter) throws IOException {
        FilterLimits.check(filter.sql());
        this.snapshot = snapshot;
        this.filter = filter;
        snapshot.nested().requireScannable(columns());
        this.digest = Hashing.sha256().hashUnencodedChars(filter.sql()).toString();
        this.indexes = snapshot.eligibility(this::mayBeChosen);
        indexes.forEach(index -> index.warning().ifPresent(warnings::add));
        this.obstacle = indexes.stream()
                .flatMap(
                        index -> index
                                .ineligibility()
                                .map(ineligibility -> "'" + index.name() + "' is not used: " + ineligibility)
                                .stream())
                .findFirst()
                .or(() -> Optional.of("a negation is scanned where an index may hold old values")
                        .filter(reason ->
                                mayHoldOldValues() && filter.predicate().negated()))
                .or(() -> Optional.of("Lance 7 cannot use one under stable row ids in the oldest file format")
                        .filter(reason -> !indexes.isEmpty()
                                && snapshot.layout().hasStableRowIds()
                                && snapshot.manifest().hasOldestFileFormat()));
    }

    public Filter filter() {
        return filter;
    }

    /** The columns and members that the filter reads. */
    public List<FieldPath> columns() {
        return filter.predicate().paths().stream()
                .flatMap(path -> FieldPath.matching(snapshot.schema(), path).stream())
                .toList();
    }

    /** For a cache's key, which is not weighed. */
    public String digest() {
        return digest;
    }

    /** The rows come with their addresses. The scan must set no limit without an order. */
    public Batches rows(LanceScan scan) throws IOException {
        // In the oldest file format, Lance 7 panics if a scan through an index asks for addresses.
        boolean byIds = usesIndexes() && snapshot.manifest().hasOldestFileFormat();
        return read(scan.withAddresses(!byIds).withRowIds(byIds), dataset -> {
            Batches batches = scan.open(dataset);
            try {
                batches.loadAhead();
                return batches;
            } catch (IOException | RuntimeException e) {
                batches.close();
                throw e;
            }
        });
    }

    public long count() throws IOException {
        LanceScan scan = LanceScan.ofRowIds();
        return read(scan, scan::count);
    }

    /** Complete once a read has begun. */
    public List<String> warnings() {
        return warnings;
    }

    /** For EXPLAIN: each index that is used, or else why none is. */
    public String describe() throws IOException {
        // Planning a scan first proves that the text is a predicate on this table, since Lance's SQL can do more.
        LanceScan.ofRowIds()
                .where(filter.sql())
                .inFragments(List.of())
                .open(snapshot)
                .close();
        String plan = usesIndexes() ? plan() : "";
        int start = plan.indexOf("ScalarIndexQuery: ");
        String used = indexes.stream()
                .filter(index -> start >= 0 && plan.indexOf("]@" + index.name() + "(", start) >= 0)
                .map(index -> "index=" + index.name())
                .collect(Collectors.joining(", "));
        return used.isEmpty()
                ? "no index"
                        + obstacle.or(this::textIndexOnly)
                                .map(reason -> "; " + reason)
                                .orElse("")
                : used;
    }

    /** It is easy to take a column's text index for one that filters use. */
    private Optional<String> textIndexOnly() {
        for (FieldPath column : columns()) {
            List<String> names = snapshot.layout().indexes().stream()
                    .map(segments -> segments.get(0))
                    .filter(index -> index.fieldIds().contains(column.leaf().getId()))
                    .map(IndexEntry::name)
                    .toList();
            if (!names.isEmpty()
                    && names.stream()
                            .allMatch(name -> snapshot.index(name)
                                    .type()
                                    .flatMap(IndexKind::named)
                                    .equals(Optional.of(IndexKind.INVERTED)))) {
                return Optional.of("'%s' serves only text searches; for this filter add an index USING %s"
                        .formatted(
                                names.get(0),
                                column.leaf().getKind() == TTypeKind.ARRAY ? IndexKind.LABEL_LIST : IndexKind.BTREE));
            }
        }
        return Optional.empty();
    }

    /** Only Lance's SQL shows its plan. There, an index appears as {@code [predicate]@name(Type)}. */
    private String plan() throws IOException {
        StringBuilder plan = new StringBuilder();
        try (ArrowReader reader = snapshot.dataset()
                .sql("EXPLAIN SELECT 1 FROM t WHERE " + filter.sql())
                .tableName("t")
                .intoBatchRecords()) {
            while (reader.loadNextBatch()) {
                VectorSchemaRoot rows = reader.getVectorSchemaRoot();
                IntStream.range(0, rows.getRowCount())
                        .forEach(row -> plan.append(rows.getVector(1).getObject(row)));
            }
        }
        return plan.toString();
    }

    private <T> T read(LanceScan scan, Read<T> read) throws IOException {
        if (!usesIndexes()) {
            scan.where(filter.sql());
            return read.of(snapshot.unindexed());
        }
        try {
            // No index serves the second spelling, and Lance does not simplify it away as it would coalesce.
            scan.where(
                    mayHoldOldValues()
                            ? "(%s) AND nullif((%<s), false) IS NOT NULL".formatted(filter.sql())
                            : filter.sql());
            return read.of(snapshot.dataset());
        } catch (IOException | RuntimeException e) {
            // If the scan fails too, the index was not to blame.
            scan.where(filter.sql());
            T scanned = read.of(snapshot.unindexed());
            snapshot.indexFailed(e);
            indexes.forEach(index -> warnings.add(index.failureWarning()));
            return scanned;
        }
    }

    /** The rows of some fragments that pass, found without an index. */
    public Batches rowsIn(Iterable<Integer> fragments, LanceScan scan) throws IOException {
        return scan.where(filter.sql()).inFragments(fragments).open(snapshot);
    }

    private boolean mayHoldOldValues() {
        return indexes.stream()
                .anyMatch(index -> snapshot.layout().hasStableRowIds()
                        || index.format().equals(new SegmentFormat.Scalar(IndexKind.LABEL_LIST)));
    }

    boolean usesIndexes() {
        return obstacle.isEmpty()
                && indexes.stream().anyMatch(index -> !index.covered().isEmpty());
    }

    /** Lance passes over the types that it does not know, but stumbles on an index whose column is gone. */
    private boolean mayBeChosen(IndexEntry index) {
        Optional<FieldPath> column = snapshot.layout().columnOf(index);
        if (column.isEmpty()) {
            return true;
        }
        boolean scalar = index.type().isEmpty()
                ? !column.get().leaf().isSetDimension()
                : IndexKind.named(index.type())
                        .filter(kind -> kind != IndexKind.INVERTED)
                        .isPresent();
        return scalar && filter.reads(column.get().names());
    }
}

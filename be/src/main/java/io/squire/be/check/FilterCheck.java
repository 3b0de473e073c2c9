package io.squire.be.check;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.squire.be.arrow.MemberBatch;
import io.squire.be.lance.Batches;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TIndexVerdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.BaseListVector;
import org.roaringbitmap.RoaringBitmap;

/** Runs filters made of sampled values with and without a scalar index, and compares the rows. */
final class FilterCheck {
    private static final int SAMPLE = 200;
    private static final int SINGLES = 3;
    private static final int PIECES = 12;

    /** An NGRAM index cannot answer for less. */
    private static final Pattern PIECE = Pattern.compile("[A-Za-z0-9]{3,8}");

    private final Snapshot snapshot;
    private final FieldPath column;
    private final String name;

    /** A set of rows in constant memory. */
    private record Digest(long rows, long hash) {}

    FilterCheck(Snapshot snapshot, FieldPath column) {
        this.snapshot = snapshot;
        this.column = column;
        this.name = column.names().stream()
                .map(part -> "`" + part.replace("`", "``") + "`")
                .collect(Collectors.joining("."));
    }

    TIndexCheckResult run(IndexKind kind, IndexEligibility index) throws IOException {
        List<IndexEligibility> rivals = snapshot.eligibility(
                other -> other.fieldIds().equals(index.segments().get(0).fieldIds())
                        && IndexKind.named(other.type())
                                .filter(type -> type != IndexKind.INVERTED)
                                .isPresent());
        Optional<IndexEligibility> unsound = rivals.stream()
                .filter(rival -> rival.ineligibility().isPresent())
                .findFirst();
        if (unsound.isPresent()) {
            return Findings.of(
                    TIndexVerdict.UNCHECKED,
                    "Its files exist, but Lance might answer from '"
                            + unsound.get().name() + "' in its place; check that first");
        }
        List<String> values = sample(kind, index.covered());
        if (values.isEmpty()) {
            return Findings.of(TIndexVerdict.UNCHECKED, "Its files exist, but no sampled row has a value to look up");
        }
        List<String> filters = filters(kind, values);
        for (String filter : filters) {
            Digest scanned = rows(filter, false);
            Digest indexed = Findings.throughIndex(() -> rows(filter, true));
            if (!indexed.equals(scanned)) {
                throw new Findings.Damage("The index gives other rows (%d) than a scan (%d) for %s"
                        .formatted(indexed.rows(), scanned.rows(), Ascii.truncate(filter, 200, "...")));
            }
        }

        return Findings.of(
                TIndexVerdict.OK,
                "%d filters on %d sampled values give the rows of a scan%s"
                        .formatted(
                                filters.size(),
                                values.size(),
                                rivals.size() > 1
                                        ? "; for each, Lance chose among "
                                                + Lists.transform(rivals, IndexEligibility::name)
                                        : ""));
    }

    private List<String> filters(IndexKind kind, List<String> values) {
        String all = String.join(", ", values);
        if (kind == IndexKind.NGRAM) {
            return values.stream()
                    .limit(PIECES)
                    .map(piece -> "contains(" + name + ", " + piece + ")")
                    .toList();
        }
        Stream<String> singles = values.stream().limit(SINGLES);
        if (kind == IndexKind.LABEL_LIST) {
            return Stream.concat(Stream.of(all), singles)
                    .map(labels -> "array_has_any(" + name + ", [" + labels + "])")
                    .toList();
        }
        List<String> operators = kind == IndexKind.BLOOM_FILTER ? List.of(" = ") : List.of(" = ", " < ", " >= ");
        return Stream.concat(
                        Stream.of(name + " IN (" + all + ")", name + " IS NULL"),
                        singles.flatMap(value -> operators.stream().map(operator -> name + operator + value)))
                .toList();
    }

    private List<String> sample(IndexKind kind, RoaringBitmap covered) throws IOException {
        Set<String> values = new LinkedHashSet<>();
        try (Batches batches = RowSample.of(snapshot, column, covered, SAMPLE)) {
            while (batches.next()) {
                ValueVector stored = new MemberBatch(batches.column(0)).values();
                ValueVector leaf = stored instanceof BaseListVector lists
                        ? lists.getChildrenFromFields().get(0)
                        : stored;
                for (int row = 0; row < leaf.getValueCount() && values.size() < 2 * SAMPLE; row++) {
                    (kind == IndexKind.NGRAM ? piece(leaf, row) : Literals.of(leaf, row)).ifPresent(values::add);
                }
            }
        }
        List<String> shuffled = new ArrayList<>(values);
        Collections.shuffle(shuffled, new Random(snapshot.manifest().stamp().getVersion()));
        return shuffled;
    }

    private static Optional<String> piece(ValueVector texts, int row) {
        return Literals.text(texts, row)
                .flatMap(text -> PIECE.matcher(text).results().reduce((earlier, later) -> later))
                .map(piece -> Literals.quoted(piece.group()));
    }

    private Digest rows(String filter, boolean useIndex) throws IOException {
        LongSummaryStatistics hashes = new LongSummaryStatistics();
        LanceScan.ofRowIds()
                .where(filter)
                .useScalarIndexes(useIndex)
                .open(snapshot.dataset())
                .forEachAddress(() -> {}, id -> {
                    hashes.accept(Hashing.murmur3_128().hashLong(id).asLong());
                    return true;
                });
        return new Digest(hashes.getCount(), hashes.getSum());
    }
}

package io.squire.be.check;

import io.squire.be.error.BackendException;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.storage.Storage;
import io.squire.be.text.TextSettings;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import io.squire.thrift.TIndexCheckRequest;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TIndexVerdict;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;

/** Compares one index of a dataset's latest version with a scan. */
public final class IndexChecker {
    private IndexChecker() {}

    public static TIndexCheckResult check(Storage storage, TIndexCheckRequest request, BufferAllocator allocator)
            throws IOException {
        Versions versions = new Versions(storage);
        Manifest manifest = versions.latest();
        TIndexCheckResult result;
        try (Snapshot snapshot = Datasets.alone(storage, manifest, allocator)) {
            result = check(snapshot, request);
        } catch (Findings.Damage damage) {
            result = Findings.of(TIndexVerdict.DAMAGED, Messages.of(damage));
        }
        // A clean-up takes the files of an old version, which is no damage.
        if (result.getVerdict() == TIndexVerdict.DAMAGED && !versions.holds(manifest.stamp())) {
            throw gone();
        }
        return result;
    }

    private static TIndexCheckResult check(Snapshot snapshot, TIndexCheckRequest request) throws IOException {
        String name = request.getIndex_name();
        IndexEligibility index = snapshot.eligibility(segment -> segment.name().equals(name)).stream()
                .findFirst()
                .orElseThrow(
                        () -> BackendException.notFound("Index '" + name + "' was dropped meanwhile; see SHOW INDEX"));
        index.corruption().ifPresent(corruption -> {
            throw new Findings.Damage("Queries do not use it, because " + corruption);
        });
        FieldPath column = index.column(snapshot.layout())
                .orElseThrow(() -> new Findings.Damage("It is on a column that the table no longer has"));
        if (index.covered().isEmpty()) {
            return Findings.of(TIndexVerdict.OK, "It covers no rows");
        }
        // What Squire cannot read may be perfectly sound for the program that built it.
        if (index.ineligibility().isPresent()) {
            return Findings.of(
                    TIndexVerdict.UNCHECKED,
                    "Its files exist, but Squire's queries scan instead, because "
                            + index.ineligibility().get());
        }
        if (!(index.format() instanceof SegmentFormat.Scalar) && !isSearched(column.leaf())) {
            return Findings.of(
                    TIndexVerdict.UNCHECKED,
                    "Its files exist, but Squire searches only indexes on text and on single vectors of floats");
        }
        EntryAudit.run(snapshot, index);
        if (index.format() instanceof SegmentFormat.Scalar scalar) {
            return new FilterCheck(snapshot, column).run(scalar.kind(), index);
        }
        return index.format() instanceof SegmentFormat.Text text
                ? new TextCheck(snapshot, column, index, new TextSettings(text.tokenizer())).run()
                : new VectorCheck(snapshot, column, index).run(Optional.ofNullable(request.getSettings()));
    }

    private static boolean isSearched(TField column) {
        return column.getKind() == TTypeKind.TEXT
                || (column.getKind() == TTypeKind.ARRAY
                        && column.getChildren().get(0).getKind() == TTypeKind.TEXT)
                || (column.isSetDimension()
                        && column.getChildren().get(0).getNative_type().startsWith("float"));
    }

    private static BackendException gone() {
        return new BackendException(
                TStatusCode.STALE_SNAPSHOT, "The version under check was cleaned up or replaced; run the check again");
    }
}

package io.squire.be.check;

import io.squire.be.dataset.IndexDetails;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.segment.SegmentFiles;
import io.squire.be.storage.Storage;
import io.squire.be.upkeep.Healths;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.thrift.TIndexCheckRequest;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TIndexVerdict;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.ReadOptions;

/** Compares one index of a dataset's latest version with a scan. */
public final class IndexChecker {
    private IndexChecker() {}

    public static TIndexCheckResult check(Storage storage, TIndexCheckRequest request, BufferAllocator allocator)
            throws IOException {
        Versions versions = new Versions(storage);
        Manifest manifest = versions.latest();
        TIndexCheckResult result;
        try (Snapshot snapshot = Snapshot.open(storage, manifest, allocator, new ReadOptions.Builder())
                .orElseThrow(IndexChecker::gone)) {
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
        List<IndexEntry> segments = snapshot.manifest().indexes().stream()
                .filter(segment -> segment.name().equals(name))
                .toList();
        if (segments.isEmpty()) {
            throw BackendException.notFound("Index '" + name + "' was dropped meanwhile; see SHOW INDEX");
        }
        for (IndexEntry segment : segments) {
            if (!segment.inherited()
                    && snapshot.storage()
                            .sizes(IndexEntry.directory(segment.uuid()))
                            .isEmpty()) {
                throw new Findings.Damage("The files of segment " + segment.uuid() + " are missing");
            }
        }
        FieldPath column = segments.get(0).fieldIds().stream()
                .findFirst()
                .flatMap(id -> FieldPath.byId(snapshot.schema(), id))
                .orElseThrow(() -> new Findings.Damage("It is on a column that the table no longer has"));
        IndexDetails details = snapshot.index(name);
        Optional<IndexKind> kind = details.type().flatMap(IndexKind::named);
        if (column.leaf().isSetDimension()) {
            return VectorCheck.run(snapshot, column, request, details);
        }
        if (kind.isEmpty()) {
            return Findings.of(TIndexVerdict.UNCHECKED, "Its files exist, but Squire does not know its type");
        }
        List<Integer> covered = new Healths(snapshot.storage(), snapshot.manifest())
                .coverage(segments).getSegments().stream()
                        .flatMap(segment -> segment.getFragment_ids().stream())
                        .toList();
        if (covered.isEmpty()) {
            return Findings.of(TIndexVerdict.OK, "It covers no rows");
        }
        return kind.get() == IndexKind.INVERTED
                ? new TextCheck(snapshot, column, covered)
                        .run(new SegmentFiles(
                                snapshot.storage(), segments.get(0).uuid()))
                : new FilterCheck(snapshot, column).run(kind.get(), covered);
    }

    private static BackendException gone() {
        return new BackendException(
                TStatusCode.STALE_SNAPSHOT, "The version under check was cleaned up or replaced; run the check again");
    }
}

package io.squire.be.upkeep;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.squire.be.lance.IndexDetails;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.TransactionPb.OperationCase;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.segment.SegmentFormats;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexSpec;
import io.squire.thrift.TIndexExamination;
import io.squire.thrift.TIndexHealth;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads an index's definition from the dataset, and looks for what would make a further segment give wrong answers. */
public final class Examiner {
    private static final int MAX_STEPS = 10_000;
    private static final ImmutableSet<OperationCase> UPDATES = Sets.immutableEnumSet(
            OperationCase.UPDATE,
            OperationCase.MERGE,
            OperationCase.PROJECT,
            OperationCase.DATA_REPLACEMENT,
            OperationCase.OPERATION_NOT_SET);

    /** The field id that Lance leaves in a data file whose column has moved to another. */
    private static final int TOMBSTONE = -2;

    private final Snapshot snapshot;
    private final Manifest manifest;
    private final Versions versions;
    private final List<IndexEntry> segments;
    private final TIndexHealth health;

    private Examiner(Snapshot snapshot, List<IndexEntry> segments) {
        this.snapshot = snapshot;
        this.manifest = snapshot.manifest();
        this.versions = new Versions(snapshot.storage());
        this.segments = segments;
        this.health = new Healths(snapshot.layout()).coverage(segments);
    }

    /** Empty if there is no such index. */
    public static Optional<TIndexExamination> examine(Snapshot snapshot, SegmentFormats formats, String index)
            throws IOException {
        List<IndexEntry> segments = snapshot.manifest().segmentsOf(index);
        return segments.isEmpty()
                ? Optional.empty()
                : Optional.of(new Examiner(snapshot, segments)
                        .examine(formats.of(snapshot.storage(), snapshot.manifest(), segments.get(0), Duration.ZERO)));
    }

    private TIndexExamination examine(SegmentFormat format) throws IOException {
        IndexDetails details = snapshot.index(health.getName());
        Optional<IndexKind> kind = details.type().flatMap(IndexKind::named);
        if (kind.isEmpty()) {
            return new TIndexExamination().setObstacle("its type is not one that Squire builds");
        }
        Map<String, String> properties = StoredProperties.of(kind.get(), details, segments.get(0), format);
        return new TIndexExamination()
                .setProperties_json(new IndexSpec(kind.get(), properties).propertiesJson())
                .setObstacle(
                        format instanceof SegmentFormat.Unknown
                                ? "its files cannot be read"
                                : obstacle().orElse(null));
    }

    private Optional<String> obstacle() throws IOException {
        if (segments.stream()
                .anyMatch(segment -> segment.message().hasBase()
                        || segment.message().getFragments().isEmpty())) {
            return Optional.of("its files or its coverage are not recorded in this dataset");
        }
        if (segments.stream().anyMatch(snapshot.layout()::wasMovedPast)) {
            return Optional.of("a compaction has put off remapping it");
        }
        if (columnWasRewritten()) {
            return Optional.of("its column was rewritten in place");
        }
        return manifest.hasStableRowIds() && mayHaveBeenUpdated()
                ? Optional.of("rows with stable ids may have been updated")
                : Optional.empty();
    }

    /** Lance then takes the fragment out of the segment's coverage, but leaves the old values in its files. */
    private boolean columnWasRewritten() throws IOException {
        Set<Integer> missing = Set.copyOf(health.getMissing_fragment_ids());
        Map<Integer, List<FragmentEntry.DataFile>> now = manifest.fragments().stream()
                .filter(fragment -> missing.contains(fragment.id()))
                .collect(Collectors.toMap(FragmentEntry::id, FragmentEntry::files));
        if (now.values().stream()
                .flatMap(List::stream)
                .anyMatch(file -> file.fieldIds().contains(TOMBSTONE))) {
            return true;
        }
        for (long built :
                segments.stream().map(IndexEntry::datasetVersion).distinct().toList()) {
            if (versions.read(built).stream()
                    .flatMap(version -> version.fragments().stream())
                    .anyMatch(then -> !now.getOrDefault(then.id(), then.files()).containsAll(then.files()))) {
                return true;
            }
        }
        return false;
    }

    /** An updated row keeps its id in a new fragment, so its old value would find it again once that is covered. */
    private boolean mayHaveBeenUpdated() throws IOException {
        long built =
                segments.stream().mapToLong(IndexEntry::datasetVersion).max().orElseThrow();
        long latest = manifest.stamp().getVersion();
        if (latest - built > MAX_STEPS) {
            return true;
        }
        for (long number = built + 1; number <= latest; number++) {
            // The versions that a guard stands for are either read here too, or are missing.
            if (versions.read(number)
                    .map(Manifest::transaction)
                    .map(made -> !made.isGuard() && UPDATES.contains(made.operation()))
                    .orElse(true)) {
                return true;
            }
        }
        return false;
    }
}

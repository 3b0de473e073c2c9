package io.squire.be.commit;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.Compactability;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Protos;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.DetailsPb;
import io.squire.be.proto.FragmentPb;
import io.squire.be.proto.IndexPb;
import io.squire.be.proto.TransactionPb;
import io.squire.be.storage.Storage;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TRewrite;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Makes the version of a table job. Lance has no transaction that replaces fragments and index segments at once, so
 * Squire makes this manifest itself. To other writers it is a rewrite, with the usual conflicts.
 */
final class TableWrite implements ManifestWrite.Author {
    private final Storage storage;
    private final BufferAllocator allocator;
    private final Instant now;
    private final TableChange change;
    private final Map<String, byte[]> files = new HashMap<>();

    TableWrite(Storage storage, BufferAllocator allocator, Instant now, TableChange change) {
        this.storage = storage;
        this.allocator = allocator;
        this.now = now;
        this.change = change;
    }

    @Override
    public ManifestWrite.Content after(Manifest latest) throws IOException, Obstacle {
        TransactionPb.Builder transaction = TransactionPb.newBuilder().setReadVersion(change.readVersion());
        SortedMap<Integer, FragmentPb> fragments = new TreeMap<>();
        latest.fragments().forEach(fragment -> fragments.put(fragment.id(), fragment.message()));
        Set<String> removed = change.indexes().stream()
                .flatMap(index -> index.removed().stream())
                .map(VersionSummary.Segment::uuid)
                .collect(Collectors.toSet());
        List<IndexPb> added = change.indexes().stream()
                .flatMap(index -> index.added().stream().map(segment -> entry(index.indexName(), segment)))
                .toList();
        List<IndexEntry> staying = latest.indexes().stream()
                .filter(segment -> !removed.contains(segment.uuid()))
                .toList();
        if (change.reserved() > 0) {
            transaction.getReserveFragmentsBuilder().setFragments(change.reserved());
        } else if (change.rewrites().isEmpty()) {
            transaction
                    .getCreateIndexBuilder()
                    .addAllAdded(added)
                    .addAllRemoved(latest.indexes().stream()
                            .filter(segment -> removed.contains(segment.uuid()))
                            .map(IndexEntry::message)
                            .toList());
        } else {
            Manifest admitted = new Versions(storage).read(change.readVersion()).orElseThrow(Versions::gone);
            if (!admitted.body().getColumnsList().equals(latest.body().getColumnsList())
                    || Compactability.obstacle(latest).isPresent()) {
                throw new Obstacle(
                        "Another writer changed the dataset's columns or features meanwhile; run the statement again");
            }
            for (TRewrite rewrite : change.rewrites()) {
                if (rewrite.getNew_fragment_id() > latest.lastFragmentId()
                        || staying.stream()
                                .anyMatch(segment ->
                                        rewrite.getFragment_ids().stream().anyMatch(segment.fragments()::contains))) {
                    throw new Obstacle(
                            "An index would lose rewritten rows, or their fragment id is not reserved; run the statement again");
                }
                replace(rewrite, admitted, latest, fragments, transaction.getRewriteBuilder());
            }
            claimIndexed(added, latest, transaction.getRewriteBuilder());
        }
        return new ManifestWrite.Content(
                transaction,
                List.copyOf(fragments.values()),
                Stream.concat(staying.stream().map(IndexEntry::message), added.stream())
                        .toList(),
                files);
    }

    /**
     * A rewrite cannot name new segments, so another program's running refresh would cover their fragments a second time.
     * It does conflict with a fragment that is rewritten into itself.
     */
    private static void claimIndexed(List<IndexPb> added, Manifest latest, TransactionPb.Rewrite.Builder transaction) {
        RoaringBitmap covered = RoaringBitmap.or(added.stream()
                .map(segment -> new IndexEntry(segment).fragments())
                .iterator());
        for (FragmentEntry fragment : latest.fragments()) {
            if (covered.contains(fragment.id())) {
                ByteString outline = fragment.outline().toByteString();
                transaction.addGroupsBuilder().addRemoved(outline).addAdded(outline);
            }
        }
    }

    private void replace(
            TRewrite rewrite,
            Manifest admitted,
            Manifest latest,
            Map<Integer, FragmentPb> fragments,
            TransactionPb.Rewrite.Builder transaction)
            throws IOException {
        List<FragmentPb> old = rewrite.getFragment_ids().stream()
                .map(fragments::remove)
                .filter(Objects::nonNull)
                .toList();
        if (old.isEmpty()) {
            return;
        }
        FragmentPb.Builder made = FragmentEntry.of(rewrite).message().toBuilder();
        if (old.stream()
                        .mapToLong(
                                fragment -> new FragmentEntry(fragment).rows().orElseThrow())
                        .sum()
                != made.getPhysicalRows()) {
            RoaringBitmap deleted = deletedSince(
                    addresses(admitted, rewrite.getFragment_ids()),
                    addresses(latest, Lists.transform(old, fragment -> (int) fragment.getId())));
            made.getDeletionsBuilder()
                    .setIsBitmap(true)
                    .setReadVersion(change.onto())
                    .setId(UUID.randomUUID().getLeastSignificantBits())
                    .setRows(deleted.getLongCardinality());
            files.put(
                    new FragmentEntry(made.build()).deletionFile().orElseThrow(),
                    Protos.bytes(deleted).toByteArray());
        }
        fragments.put(rewrite.getNew_fragment_id(), made.build());
        transaction
                .addGroupsBuilder()
                .addAllRemoved(Lists.transform(old, FragmentPb::toByteString))
                .addAdded(made.build().toByteString());
    }

    /** A row's place in the new fragment is its place among those that were live when it was written. */
    private static RoaringBitmap deletedSince(long[] then, long[] live) {
        RoaringBitmap deleted = new RoaringBitmap();
        int next = 0;
        for (int place = 0; place < then.length; place++) {
            if (next < live.length && live[next] == then[place]) {
                next++;
            } else {
                deleted.add(place);
            }
        }
        checkState(next == live.length, "A deleted row has come back");
        return deleted;
    }

    private long[] addresses(Manifest version, List<Integer> fragments) throws IOException {
        try (Snapshot snapshot = Datasets.alone(storage, version, allocator)) {
            return LongStream.of(LanceScan.ofAddresses()
                            .inFragments(fragments)
                            .open(snapshot)
                            .allAddresses(() -> {}))
                    .sorted()
                    .toArray();
        }
    }

    private IndexPb entry(String name, TIndexSegment segment) {
        UUID uuid = UUID.fromString(segment.getUuid());
        IndexPb.Builder entry = IndexPb.newBuilder()
                .setName(name)
                .addAllFieldIds(segment.getField_ids())
                .setDatasetVersion(segment.getDataset_version())
                .setFragments(Protos.bytes(RoaringBitmap.bitmapOf(Ints.toArray(segment.getFragment_ids()))))
                .setDetails(Protos.parse(DetailsPb.parser(), ByteString.copyFrom(segment.getIndex_details())))
                .setFormatVersion(segment.getIndex_version())
                .setCreatedMs(now.toEpochMilli());
        entry.getUuidBuilder()
                .setValue(ByteString.copyFrom(Bytes.concat(
                        Longs.toByteArray(uuid.getMostSignificantBits()),
                        Longs.toByteArray(uuid.getLeastSignificantBits()))));
        segment.getFiles()
                .forEach((path, size) -> entry.addFilesBuilder().setPath(path).setSize(size));
        return entry.build();
    }
}

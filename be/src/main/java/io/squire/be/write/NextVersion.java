package io.squire.be.write;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.squire.be.commit.WriteChange;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Protos;
import io.squire.be.manifest.Rewrites;
import io.squire.be.manifest.RowIds;
import io.squire.be.manifest.RowVersions;
import io.squire.be.manifest.TransactionEntry;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.ColumnPb;
import io.squire.be.proto.DeletionsPb;
import io.squire.be.proto.FragmentPb;
import io.squire.be.proto.ManifestPb;
import io.squire.be.proto.ReleasePb;
import io.squire.be.proto.TransactionPb;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.roaringbitmap.RoaringBitmap;

/** A version while it is put together. */
final class NextVersion {
    /** The transaction property that lists the ids of a version's writes. */
    static final String WRITES = "squire.writes";

    /** Lance decides by the writer's release which of its old faults a manifest may have. */
    private static final ReleasePb WRITER =
            ReleasePb.newBuilder().setName("lance").setVersion("7.0.0").build();

    private final Optional<TableVersion> base;
    private final ManifestPb.Builder body;
    private final TransactionPb.Builder transaction = TransactionPb.newBuilder();
    private final SortedMap<Integer, FragmentEntry> fragments = new TreeMap<>();
    private final Set<Integer> added = new HashSet<>();
    private final Map<String, byte[]> files = new HashMap<>();
    private List<IndexEntry> indexes = List.of();
    private TableColumns columns;
    private int nextFragmentId;

    /** A finished version, and the small files that must be durable before it. */
    record Finished(TableVersion version, WriteChange change, Map<String, byte[]> files) {}

    /** @param base empty for a new table */
    private NextVersion(Optional<TableVersion> base, ManifestPb.Builder body, TableColumns columns) {
        this.base = base;
        this.body = body.setVersion(base.map(TableVersion::number).orElse(0L) + 1);
        this.columns = columns;
        this.nextFragmentId = base.map(TableVersion::nextFragmentId).orElse(0);
    }

    static NextVersion first(TableColumns columns) {
        // LanceDB's default, but for a map, which needs the later format.
        String format = hasMap(columns) ? "2.2" : "2.1";
        return new NextVersion(
                Optional.empty(),
                ManifestPb.newBuilder()
                        .setWriter(WRITER)
                        .setFileFormat(ReleasePb.newBuilder().setName("lance").setVersion(format)),
                columns);
    }

    /** It starts with the content of a version, which is the base or an earlier one. Ids are never given out again. */
    static NextVersion after(TableVersion base, TableVersion content) {
        NextVersion next = new NextVersion(Optional.of(base), content.manifest().body().toBuilder(), content.columns());
        next.body.setNextRowId(
                Math.max(next.body.getNextRowId(), base.manifest().body().getNextRowId()));
        next.nextFragmentId = Math.max(next.nextFragmentId, content.nextFragmentId());
        next.fragments.putAll(content.fragments());
        next.indexes = content.manifest().indexes();
        return next;
    }

    long number() {
        return body.getVersion();
    }

    TableColumns columns() {
        return columns;
    }

    String fileFormat() {
        return body.getFileFormat().getVersion();
    }

    ManifestPb.Builder body() {
        return body;
    }

    TransactionPb.Builder transaction() {
        return transaction;
    }

    SortedMap<Integer, FragmentEntry> fragments() {
        return fragments;
    }

    /** Leaves out the indexes of fields that are gone. */
    void setColumns(TableColumns changed) {
        requireFormatHolds(changed);
        columns = changed;
        Set<Integer> ids = Set.copyOf(Lists.transform(changed.entries(), ColumnPb::getId));
        indexes = indexes.stream()
                .filter(index -> ids.containsAll(index.fieldIds()))
                .toList();
    }

    /** LanceDB lets a table of any format have a map until it gets rows, at which Lance 7 panics. */
    void requireFormatHolds(TableColumns wanted) {
        if (hasMap(wanted) && !fileFormat().equals("2.2")) {
            throw BackendException.invalid("A map needs file format 2.2, and the table has " + fileFormat()
                    + "; use a list of structs, or a new table");
        }
    }

    void clear() {
        fragments.clear();
        indexes = List.of();
    }

    /**
     * @param lineage is asked for each row in turn, if the table has stable row ids
     */
    FragmentPb add(DataFiles.Written file, StoredRows.Lineage lineage) throws IOException {
        FragmentPb.Builder fragment = FragmentPb.newBuilder()
                .setId(nextFragmentId++)
                .addFiles(file.entry())
                .setPhysicalRows(file.rows());
        if (base.filter(version -> version.manifest().hasStableRowIds()).isPresent()) {
            long[] ids = new long[file.rows()];
            long[] created = new long[file.rows()];
            long nextRowId = body.getNextRowId();
            for (int offset = 0; offset < ids.length; offset++) {
                Optional<StoredRows.Identity> old = lineage.next();
                ids[offset] = old.isPresent() ? old.get().rowId() : nextRowId++;
                created[offset] = old.map(StoredRows.Identity::createdAt).orElse(number());
            }
            body.setNextRowId(nextRowId);
            fragment.setRowIds(RowIds.encode(ids))
                    .setCreatedAt(RowVersions.encode(ids.length, offset -> created[offset]))
                    .setUpdatedAt(RowVersions.encode(ids.length, offset -> number()));
        }
        FragmentEntry entry = new FragmentEntry(fragment.build());
        fragments.put(entry.id(), entry);
        added.add(entry.id());
        return entry.message();
    }

    /** Replaces a fragment's list of deleted rows. */
    FragmentEntry setDeleted(FragmentEntry fragment, RoaringBitmap offsets) {
        FragmentEntry changed = new FragmentEntry(fragment.message().toBuilder()
                .setDeletions(DeletionsPb.newBuilder()
                        .setIsBitmap(true)
                        .setReadVersion(number() - 1)
                        .setId(UUID.randomUUID().getLeastSignificantBits())
                        .setRows(offsets.getLongCardinality()))
                .build());
        files.put(changed.deletionFile().orElseThrow(), Protos.bytes(offsets).toByteArray());
        fragments.put(changed.id(), changed);
        return changed;
    }

    Finished finish(List<String> writeIds, Instant now, Instant deadline) throws IOException {
        TransactionPb made = transaction
                .setUuid(UUID.randomUUID().toString())
                .setReadVersion(number() - 1)
                .putProperties(TransactionEntry.BY_SQUIRE, TransactionEntry.WRITE)
                .putProperties(WRITES, String.join(",", writeIds))
                .build();
        files.put("_transactions/" + TransactionEntry.fileName(made), made.toByteArray());
        if (nextFragmentId > 0) {
            body.setLastFragmentId(nextFragmentId - 1);
        }
        ByteString file = Rewrites.version(
                ByteString.EMPTY,
                body.clearColumns().addAllColumns(columns.entries()),
                made,
                fragments.values().stream().map(FragmentEntry::message).toList(),
                Lists.transform(indexes, IndexEntry::message),
                now);
        String path =
                base.map(version -> Versions.path(number(), version.path())).orElseGet(Versions::firstPath);
        return new Finished(
                new TableVersion(
                        path, Manifest.of(file.toByteArray()), ImmutableSortedMap.copyOfSorted(fragments), columns),
                new WriteChange(made.getUuid(), deadline, base.map(TableVersion::stamp), path, file, added),
                files);
    }

    private static boolean hasMap(TableColumns columns) {
        return columns.entries().stream().anyMatch(column -> column.getType().equals("map"));
    }
}

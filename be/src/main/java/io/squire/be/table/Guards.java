package io.squire.be.table;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.TransactionEntry;
import io.squire.be.proto.ColumnPb;
import io.squire.be.proto.FragmentPb;
import io.squire.be.proto.IndexPb;
import io.squire.be.proto.TransactionPb;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Sums up a table's history in up to three transactions, for guard versions.
 *
 * <p>A Lance handle checks a write for conflicts against the versions after its own that still exist. Removing versions
 * therefore hides conflicts from a handle that has stayed open: its delete can bring back rows, and its update can double
 * them. The guards claim all that the removed versions could have changed. Each set also sums up the set before it.
 */
public final class Guards {
    /** Keeps a guard under about 1 MB more than its manifest. */
    static final int MAX_FORMER_FRAGMENTS = 250_000;

    static final int MAX_FORMER_SEGMENTS = 1000;

    private final Set<Long> namedFragments = new LinkedHashSet<>();
    private final Map<String, IndexEntry> segments = new LinkedHashMap<>();
    private final SortedSet<Integer> rewrittenFields = new TreeSet<>();
    private long highestFragment;
    private boolean columnsChanged;

    /** Takes each version that exists, newest first. */
    void note(Manifest version) {
        TransactionPb transaction = version.transaction().message();
        highestFragment = transaction.getUpdate().getRemovedFragmentIdsList().stream()
                .reduce(Math.max(highestFragment, version.body().getLastFragmentId()), Math::max);
        // When not all ids fit, those come first that a handle can still read.
        if (highestFragment >= MAX_FORMER_FRAGMENTS && namedFragments.size() < 2 * MAX_FORMER_FRAGMENTS) {
            version.fragments().forEach(fragment -> namedFragments.add((long) fragment.id()));
        }
        Stream.concat(
                        version.indexes().stream(),
                        transaction.getCreateIndex().getRemovedList().stream().map(IndexEntry::new))
                .filter(segment -> !segment.isInternal())
                .forEach(segment -> segments.putIfAbsent(segment.uuid(), segment));
        rewrittenFields.addAll(transaction.getUpdate().getFieldIdsList());
        switch (transaction.getOperationCase()) {
            case APPEND, DELETE, UPDATE, CREATE_INDEX, REWRITE, RESERVE_FRAGMENTS, UPDATE_CONFIG -> {}
            case DATA_REPLACEMENT ->
                rewrittenFields.addAll(Lists.transform(version.body().getColumnsList(), ColumnPb::getId));
            // The first version made the table, so no handle is older.
            default -> columnsChanged |= version.stamp().getVersion() > 1;
        }
    }

    /**
     * In the order of their commits. Only the last says that the set is complete.
     *
     * @param upTo the newest version that was noted
     */
    List<Function<Manifest, TransactionPb.Builder>> operations(long upTo, long breakingChange) {
        List<Function<Manifest, TransactionPb.Builder>> operations = new ArrayList<>();
        if (!segments.isEmpty()) {
            operations.add(this::onIndexes);
        }
        if (columnsChanged) {
            operations.add(Guards::onColumns);
        }
        operations.add(latest -> onRows(latest)
                .putProperties(TransactionEntry.GUARDS_UP_TO, Long.toString(upTo))
                .putProperties(TransactionEntry.BREAKING_CHANGE, Long.toString(breakingChange)));
        return operations;
    }

    /** Says that some segments were replaced by those of a version, so that an older handle cannot change or drop them. */
    public static TransactionPb.Builder replacing(Stream<IndexEntry> former, Manifest latest) {
        List<IndexEntry> present = latest.indexes().stream()
                .filter(segment -> !segment.isInternal())
                .toList();
        Set<String> staying = present.stream().map(IndexEntry::uuid).collect(Collectors.toSet());
        TransactionPb.Builder transaction = TransactionPb.newBuilder();
        transaction
                .getCreateIndexBuilder()
                .addAllAdded(Lists.transform(present, IndexEntry::message))
                .addAllRemoved(former.filter(segment -> !staying.contains(segment.uuid()))
                        .limit(MAX_FORMER_SEGMENTS)
                        .map(Guards::identity)
                        .toList());
        return transaction;
    }

    private TransactionPb.Builder onIndexes(Manifest latest) {
        return replacing(segments.values().stream(), latest);
    }

    /** An older handle that drops or renames a column would otherwise commit its own, outdated list of columns. */
    private static TransactionPb.Builder onColumns(Manifest latest) {
        TransactionPb.Builder transaction = TransactionPb.newBuilder();
        transaction
                .getMergeBuilder()
                .addAllFragments(outlines(latest))
                .addAllColumns(latest.body().getColumnsList())
                .putAllSchemaMetadata(latest.body().getSchemaMetadataMap())
                // Without this, appends would conflict too.
                .setPreservesNullability(true);
        return transaction;
    }

    /** It is an update, since that also keeps an older handle's new index from holding values that were replaced in place. */
    private TransactionPb.Builder onRows(Manifest latest) {
        Set<Long> live = latest.fragments().stream()
                .map(fragment -> (long) fragment.id())
                .collect(Collectors.toSet());
        long highest = Math.max(highestFragment, latest.lastFragmentId());
        TransactionPb.Builder transaction = TransactionPb.newBuilder();
        transaction
                .getUpdateBuilder()
                .addAllUpdatedFragments(outlines(latest))
                .addAllRemovedFragmentIds(Stream.concat(
                                namedFragments.stream(),
                                LongStream.iterate(highest, id -> id >= 0, id -> id - 1)
                                        .boxed())
                        .filter(id -> !live.contains(id))
                        .distinct()
                        .limit(MAX_FORMER_FRAGMENTS)
                        .toList())
                .addAllFieldIds(rewrittenFields);
        return transaction;
    }

    /** The fragments without their row ids, which are large and play no part in a conflict. */
    private static List<ByteString> outlines(Manifest version) {
        return version.fragments().stream()
                .map(FragmentEntry::outline)
                .map(FragmentPb::toByteString)
                .toList();
    }

    private static IndexPb identity(IndexEntry segment) {
        return segment.message().toBuilder().clearFragments().clearFiles().build();
    }
}

package io.squire.be.upkeep;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.squire.be.lance.Layout;
import io.squire.be.lance.NestedColumns;
import io.squire.be.manifest.Compactability;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Refs;
import io.squire.be.manifest.TransactionEntry;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.ColumnPb;
import io.squire.be.proto.DataFilePb;
import io.squire.be.proto.TransactionPb.OperationCase;
import io.squire.be.segment.DataPages;
import io.squire.be.storage.Storage;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TTableShape;
import io.squire.thrift.TVersionEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/** Tells without Lance how a table is laid out, and who else keeps it. Thread-safe. */
public final class Shapes {
    private static final int MAX_REMEMBERED = 100_000;
    private static final int MAX_STEPS = 64;
    private static final int MAX_VERSIONS_LISTED = 10_000;

    /** Commits so close together are one round of maintenance. */
    private static final long ROUND_MS = 2000;

    private final Cache<String, Others> known =
            CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();

    private final DataPages pages;

    Shapes(DataPages pages) {
        this.pages = pages;
    }

    /**
     * What other programs have done, up to a version.
     *
     * @param reservedMs when one took fragment ids for a compaction that is not committed; else zero
     */
    private record Others(
            long version, List<Long> compacted, List<Long> refreshed, long reservedMs, Set<String> indexes) {
        Others after(Manifest next) {
            TransactionEntry made = next.transaction();
            OperationCase operation = made.properties().containsKey(TransactionEntry.BY_SQUIRE)
                    ? OperationCase.OPERATION_NOT_SET
                    : made.operation();
            boolean refreshes = operation == OperationCase.CREATE_INDEX
                    && made.indexNames().stream()
                            .anyMatch(name -> indexes.contains(name)
                                    && !next.segmentsOf(name).isEmpty());
            // A second reservation shows that the first one's compaction lost.
            List<Long> lost = operation == OperationCase.RESERVE_FRAGMENTS ? with(refreshed, reservedMs) : refreshed;
            return new Others(
                    next.stamp().getVersion(),
                    operation == OperationCase.REWRITE ? with(compacted, next.millis()) : compacted,
                    refreshes ? with(refreshed, next.millis()) : lost,
                    operation == OperationCase.RESERVE_FRAGMENTS
                            ? next.millis()
                            : operation == OperationCase.REWRITE ? 0 : reservedMs,
                    next.indexes().stream().map(IndexEntry::name).collect(Collectors.toSet()));
        }

        static List<Long> with(List<Long> times, long time) {
            long last = times.isEmpty() ? 0 : times.get(times.size() - 1);
            return time <= last + ROUND_MS ? times : last == 0 ? List.of(time) : List.of(last, time);
        }
    }

    void add(TDescribeResult result, Layout table, boolean withSizes) throws IOException {
        Versions versions = new Versions(table.storage());
        List<Long> numbers = versions.numbers();
        Others others = others(table, versions);
        TTableShape shape = new TTableShape(
                        numbers.size(), others.compacted(), Others.with(others.refreshed(), others.reservedMs()))
                .setObstacle(Compactability.obstacle(table.manifest()).orElse(null));
        supersededMs(table.storage(), Lists.reverse(numbers), withSizes).ifPresent(shape::setSuperseded_ms);
        if (withSizes) {
            shape.setStored_bytes(0);
            table.storage().eachFile("", (path, file) -> shape.setStored_bytes(shape.getStored_bytes() + file.size()));
        }
        result.setShape(shape);
        if (!result.isSetFragments() || !shape.isSetObstacle()) {
            Map<Integer, String> obstacles =
                    shape.isSetObstacle() ? Map.of() : new NestedColumns(table, pages).obstacles();
            Map<List<Integer>, Double> dropped = shape.isSetObstacle() ? Map.of() : droppedShares(table);
            result.setFragments(table.fragments().stream()
                    .map(fragment -> {
                        long rows = fragment.rows().orElse(fragment.physicalRows());
                        return new TFragmentEntry(fragment.id(), rows)
                                .setDeleted_rows(fragment.physicalRows() - rows)
                                .setObstacle(obstacles.get(fragment.id()))
                                .setBytes(fragment.bytes())
                                .setDropped_bytes(fragment.message().getFilesList().stream()
                                        .mapToLong(file -> (long) Math.ceil((double) file.getSize()
                                                * dropped.getOrDefault(file.getFieldIdsList(), 0.0)))
                                        .sum())
                                .setFiles(fragment.files().size()
                                        + (fragment.message().hasDeletions() ? 1 : 0));
                    })
                    .toList());
        }
        if (!result.isSetRow_count()) {
            result.setRow_count(result.getFragments().stream()
                    .mapToLong(TFragmentEntry::getRows)
                    .sum());
        }
    }

    /** By the fields of a data file. The largest file with those fields stands for all. */
    private Map<List<Integer>, Double> droppedShares(Layout table) throws IOException {
        Set<Integer> present = table.manifest().body().getColumnsList().stream()
                .map(ColumnPb::getId)
                .collect(Collectors.toSet());
        IntPredicate isDropped = field -> field >= 0 && !present.contains(field);
        Map<List<Integer>, Double> shares = new HashMap<>();
        for (DataFilePb file : table.fragments().stream()
                .flatMap(fragment -> fragment.message().getFilesList().stream())
                .filter(file ->
                        file.getSize() > 0 && file.getFieldIdsList().stream().anyMatch(isDropped::test))
                .collect(Collectors.toMap(
                        DataFilePb::getFieldIdsList,
                        file -> file,
                        BinaryOperator.maxBy(Comparator.comparingLong(DataFilePb::getSize))))
                .values()) {
            long bytes = pages.bytes(table.storage(), table.manifest(), file).entrySet().stream()
                    .filter(field -> isDropped.test(field.getKey()))
                    .mapToLong(Map.Entry::getValue)
                    .sum();
            shares.put(file.getFieldIdsList(), (double) Math.max(1, bytes) / (double) file.getSize());
        }
        return shares;
    }

    /**
     * When the oldest version that a vacuum could remove stopped being the latest. Guards stay until later ones replace
     * them, and a version with a tag or a branch stays as long as that.
     *
     * @param thorough if false, tags and branches are read only for a version that a vacuum has passed over, which saves
     *     two requests in each check of a watched table
     */
    private static Optional<Long> supersededMs(Storage dataset, List<Long> oldestFirst, boolean thorough)
            throws IOException {
        Versions versions = new Versions(dataset);
        Set<Long> pinned = null;
        for (int i = 0; i + 1 < oldestFirst.size(); i++) {
            long number = oldestFirst.get(i);
            long next = oldestFirst.get(i + 1);
            if (versions.read(number)
                    .filter(version -> !version.transaction().isGuard())
                    .isPresent()) {
                if (pinned == null && (thorough || next > number + 1)) {
                    pinned = Refs.pinned(dataset);
                }
                if (pinned == null || !pinned.contains(number)) {
                    return versions.read(next).map(Manifest::millis);
                }
            }
        }
        return Optional.empty();
    }

    private static String operation(TransactionEntry transaction) {
        return transaction.isGuard()
                ? TransactionEntry.GUARD
                : transaction
                        .operation()
                        .name()
                        .replace("OPERATION_NOT_SET", "OTHER")
                        .toLowerCase(Locale.ROOT);
    }

    static List<TVersionEntry> history(Storage dataset) throws IOException {
        Versions versions = new Versions(dataset);
        ListMultimap<Long, String> tags = Refs.tags(dataset);
        List<TVersionEntry> history = new ArrayList<>();
        for (long number : versions.numbers()) {
            if (history.size() < MAX_VERSIONS_LISTED || tags.containsKey(number)) {
                versions.locate(number)
                        .ifPresent(found -> history.add(new TVersionEntry(
                                        found.manifest().stamp(),
                                        operation(found.manifest().transaction()),
                                        found.manifest().fragments().stream()
                                                .mapToLong(fragment ->
                                                        fragment.rows().orElse(0))
                                                .sum(),
                                        tags.get(number))
                                .setManifest_path(found.path())));
            }
        }
        return history;
    }

    private Others others(Layout table, Versions versions) throws IOException {
        long latest = table.stamp().getVersion();
        Others others = Optional.ofNullable(known.getIfPresent(table.storage().uri()))
                .filter(earlier -> earlier.version() <= latest)
                .orElse(new Others(0, List.of(), List.of(), 0, Set.of()));
        for (long number = Math.max(others.version(), latest - MAX_STEPS) + 1; number <= latest; number++) {
            others = (number == latest ? Optional.of(table.manifest()) : versions.read(number))
                    .map(others::after)
                    .orElse(others);
        }
        known.put(table.storage().uri(), others);
        return others;
    }
}

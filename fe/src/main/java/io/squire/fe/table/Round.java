package io.squire.fe.table;

import io.squire.fe.state.Sizing;
import io.squire.fe.state.TablePlan;
import io.squire.fe.state.Upkeep;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexHealth;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one job does to a table.
 *
 * @param more whether groups are left for a further round
 * @param leftAlone a sentence for each thing that it does not touch, with the reason
 */
public record Round(List<List<TFragmentEntry>> groups, boolean more, List<String> indexes, List<String> leftAlone) {
    /** Bounds what a cancel or a crash loses, and the disk that is taken before a commit. */
    private static final long MAX_BYTES = 4L << 30;

    private static final int MAX_GROUPS = 64;

    /** Makes a request give what a round is decided on. */
    public static TDescribeRequest ask(TDescribeRequest request) {
        return request.setWith_indexes(true)
                .setWith_health(true)
                .setWith_shape(true)
                .setExamine_all(true);
    }

    /** A statement also brings up the indexes that compaction does not touch, in its last round. */
    static Round of(TablePlan.Optimize plan, TableIndexes indexes, Upkeep upkeep) {
        TDescribeResult table = indexes.table();
        List<String> leftAlone = new ArrayList<>();
        Set<Integer> keptOut = new HashSet<>();
        List<TIndexHealth> buildable = new ArrayList<>();
        for (TIndexHealth index : table.getHealth()) {
            indexes.obstacle(index)
                    .ifPresentOrElse(
                            reason -> {
                                leftAlone.add(
                                        "Index '" + index.getName() + "' and its fragments are left alone: " + reason);
                                keptOut.addAll(TableIndexes.covered(index));
                            },
                            () -> buildable.add(index));
        }
        table.getFragments().stream()
                .filter(TFragmentEntry::isSetObstacle)
                .collect(Collectors.groupingBy(TFragmentEntry::getObstacle, TreeMap::new, Collectors.counting()))
                .forEach((reason, count) -> leftAlone.add(sentence(count, reason)));
        List<TFragmentEntry> free = table.getFragments().stream()
                .filter(fragment -> !keptOut.contains(fragment.getId()) && !fragment.isSetObstacle())
                .toList();
        if (table.getShape().isSetObstacle()) {
            leftAlone.add(
                    "The table is not compacted, because " + table.getShape().getObstacle());
            free = List.of();
        }
        Sizing sizing =
                plan.byPolicy() ? Sizing.forPolicy(table, upkeep, indexes.kept().in(plan.uri())) : plan.sizing();
        List<List<TFragmentEntry>> all = plan.byPolicy()
                ? Groups.worthwhile(free, sizing)
                : plan.tiered() == null ? Groups.all(free, sizing) : Groups.tiered(free, sizing);
        // A policy's round ends once it has about half a fragment, so that refreshes get their turn.
        long mostBytes = plan.byPolicy() ? sizing.bytes() / 2 : MAX_BYTES;
        int taken = 0;
        for (long bytes = 0; taken < Math.min(all.size(), MAX_GROUPS) && bytes < mostBytes; taken++) {
            bytes += all.get(taken).stream().mapToLong(Groups::bytes).sum();
        }
        Set<Integer> rewritten = all.stream()
                .limit(taken)
                .flatMap(List::stream)
                .map(TFragmentEntry::getId)
                .collect(Collectors.toSet());
        boolean more = taken < all.size();
        return new Round(
                all.subList(0, taken),
                more,
                buildable.stream()
                        .filter(index -> !Collections.disjoint(TableIndexes.covered(index), rewritten)
                                || (!plan.byPolicy() && !more))
                        .map(TIndexHealth::getName)
                        .toList(),
                leftAlone);
    }

    static Round of(TablePlan.Refresh plan, TableIndexes indexes) {
        return new Round(
                List.of(),
                false,
                indexes.table().getHealth().stream()
                        .filter(index -> plan.indexes().contains(index.getName())
                                && indexes.obstacle(index).isEmpty())
                        .map(TIndexHealth::getName)
                        .toList(),
                List.of());
    }

    /** After a group has turned out not to be rewritable. No round follows, since it would meet that group again. */
    Round without(List<TFragmentEntry> group, String reason) {
        return new Round(
                groups.stream().filter(other -> !other.equals(group)).toList(),
                false,
                indexes,
                Stream.concat(leftAlone.stream(), Stream.of(sentence(group.size(), reason)))
                        .toList());
    }

    private static String sentence(long fragments, String reason) {
        return "%d %s left alone, because %s; compact the table with the program that writes it"
                .formatted(fragments, fragments == 1 ? "fragment is" : "fragments are", reason);
    }

    /** By the columns of OPTIMIZE's result. */
    Map<String, Long> counts() {
        List<TFragmentEntry> removed = groups.stream().flatMap(List::stream).toList();
        return groups.isEmpty()
                ? Map.of()
                : Map.of(
                        "fragments_removed",
                        (long) removed.size(),
                        "fragments_added",
                        (long) groups.size(),
                        "files_removed",
                        removed.stream().mapToLong(TFragmentEntry::getFiles).sum(),
                        "files_added",
                        (long) groups.size());
    }
}

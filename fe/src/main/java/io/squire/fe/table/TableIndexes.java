package io.squire.fe.table;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.squire.common.Messages;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.index.Decider;
import io.squire.fe.index.Decision;
import io.squire.fe.state.KeptIndexes;
import io.squire.fe.state.Operation;
import io.squire.fe.state.Target;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TDraft;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexExamination;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TRewrite;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides how a table's indexes come through a compaction. The segments that cover a rewritten fragment are replaced
 * before the new one is committed, by segments that reuse their training and, where they can, their entries.
 */
public record TableIndexes(Target target, TDescribeResult table, KeptIndexes kept) {
    /** Why Squire would not build an index again, as far as its health tells. */
    public static Optional<String> evidentObstacle(TIndexHealth index) {
        if (!index.isSetIndex_type()) {
            return Optional.of("Squire does not build its type");
        }
        // Its writer can use it, and might not understand Squire's in the same way.
        return index.isSetDoubt() && !index.isSetFlaw() ? Optional.of(index.getDoubt()) : Optional.empty();
    }

    public static Set<Integer> covered(TIndexHealth index) {
        return index.getSegments().stream()
                .flatMap(segment -> segment.getFragment_ids().stream())
                .collect(Collectors.toSet());
    }

    Optional<String> obstacle(TIndexHealth index) {
        if (evidentObstacle(index).isPresent()) {
            return evidentObstacle(index);
        }
        try {
            Decision unused = decide(
                    index.getName(),
                    table.deepCopy().setHealth(List.of(without(index, covered(index), table.getFragments()))));
            return Optional.empty();
        } catch (InvalidIndexException e) {
            return Optional.of(Messages.of(e));
        }
    }

    /** The builds that bring these indexes up to the table as it will be after the rewrites. */
    List<Decision.Mutate> builds(List<String> names, List<TRewrite> rewrites) {
        Map<Integer, TFragmentEntry> fragments =
                new TreeMap<>(Maps.uniqueIndex(table.getFragments(), TFragmentEntry::getId));
        Set<Integer> gone = new HashSet<>();
        for (TRewrite rewrite : rewrites) {
            long rows = 0;
            for (int id : rewrite.getFragment_ids()) {
                rows += requireNonNull(fragments.remove(id)).getRows();
            }
            gone.addAll(rewrite.getFragment_ids());
            fragments.put(rewrite.getNew_fragment_id(), new TFragmentEntry(rewrite.getNew_fragment_id(), rows));
        }
        List<TFragmentEntry> after = List.copyOf(fragments.values());
        Optional<TDraft> draft = rewrites.isEmpty()
                ? Optional.empty()
                : Optional.of(new TDraft(rewrites, List.copyOf(fragments.keySet())));
        return table.getHealth().stream()
                .filter(index -> names.contains(index.getName()))
                .map(index -> decide(
                        index.getName(),
                        table.deepCopy().setFragments(after).setHealth(List.of(without(index, gone, after)))))
                .flatMap(decision -> decision instanceof Decision.Mutate build
                        ? Stream.of(new Decision.Mutate(
                                build.plan(), build.admitted(), build.type(), build.storedName(), build.build(), draft))
                        : Stream.empty())
                .toList();
    }

    private Decision decide(String index, TDescribeResult copy) {
        return Decider.decide(
                target.index(Operation.BUILD, index),
                copy.setExamination(
                        Objects.requireNonNullElse(table.getExaminations(), Map.<String, TIndexExamination>of())
                                .getOrDefault(index, new TIndexExamination())),
                kept);
    }

    /** A segment that covers a fragment which goes counts for nothing but its training. */
    private static TIndexHealth without(TIndexHealth index, Set<Integer> gone, List<TFragmentEntry> fragments) {
        TIndexHealth after = index.deepCopy();
        after.getSegments().stream()
                .filter(segment -> !Collections.disjoint(segment.getFragment_ids(), gone))
                .forEach(segment -> segment.setFragment_ids(List.of()).setRows(0));
        Set<Integer> covered = covered(after);
        List<TFragmentEntry> missing = fragments.stream()
                .filter(fragment -> fragment.getRows() > 0 && !covered.contains(fragment.getId()))
                .toList();
        return after.setMissing_fragment_ids(
                        missing.stream().map(TFragmentEntry::getId).toList())
                .setUnindexed_rows(
                        missing.stream().mapToLong(TFragmentEntry::getRows).sum());
    }
}

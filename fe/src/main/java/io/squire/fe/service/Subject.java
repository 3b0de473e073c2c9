package io.squire.fe.service;

import io.squire.fe.catalog.Metadata;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.index.Decider;
import io.squire.fe.index.Standing;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.KeptIndexes;
import io.squire.fe.state.Operation;
import io.squire.fe.state.TableName;
import io.squire.fe.time.Budget;
import io.squire.thrift.TAbsence;
import io.squire.thrift.TIndexEntry;
import java.util.Optional;

/**
 * The index that a statement names, on a fresh snapshot. Problems throw {@link InvalidIndexException}.
 *
 * @param entry empty if the index is lost
 */
record Subject(TableSnapshot table, IndexPlan plan, Optional<TIndexEntry> entry, Optional<KeptIndex> kept) {
    static Subject read(Metadata metadata, KeptIndexes all, TableName name, String index, Budget budget) {
        TableSnapshot table =
                metadata.describe(name, request -> Decider.ask(request, Operation.BUILD, index, all), budget);
        IndexPlan typed = plan(table, index);
        Optional<TIndexEntry> entry = Decider.existing(typed, table.indexes());
        Optional<KeptIndex> kept = all.find(table.uri(), index);
        if (entry.isEmpty()
                && (kept.isEmpty()
                        || Decider.absence(index, table.described()).orElse(TAbsence.DROPPED) == TAbsence.DROPPED)) {
            throw Decider.noSuchIndex(typed, table.described());
        }
        return new Subject(table, plan(table, entry.map(TIndexEntry::getName).orElse(index)), entry, kept);
    }

    /** As it is kept, or would be from now on. */
    KeptIndex asKept() {
        return kept.orElseGet(() -> KeptIndex.of(
                plan,
                Standing.of(entry.orElseThrow(), table.described(), kept).definition(),
                table.described().getStamp().getVersion()));
    }

    private static IndexPlan plan(TableSnapshot table, String index) {
        return new IndexPlan(
                table.name(), table.catalog().location(), table.uri(), Operation.BUILD, index, false, null);
    }
}

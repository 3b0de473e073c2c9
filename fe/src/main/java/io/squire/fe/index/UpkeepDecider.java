package io.squire.fe.index;

import static java.util.Objects.requireNonNull;

import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.InvalidIndexException;
import io.squire.common.index.VectorSizing;
import io.squire.fe.state.Built;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.Operation;
import io.squire.thrift.TAbsence;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TSegmentHealth;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides how to bring an index up to date: not at all, by a further segment, or whole. */
final class UpkeepDecider {
    private static final int FAILURES_TO_REBUILD = 8;

    private final IndexPlan plan;
    private final TDescribeResult table;
    private final Optional<KeptIndex> kept;

    UpkeepDecider(IndexPlan plan, TDescribeResult table, Optional<KeptIndex> kept) {
        this.plan = plan;
        this.table = table;
        this.kept = kept;
    }

    Decision decide() {

        Optional<TIndexEntry> existing = Decider.existing(plan, table.getIndexes());
        if (plan.followsRule()) {
            return existing.isPresent() || Decider.mayHaveBeenDropped(plan.name(), table)
                    ? new Decision.NoOp()
                    : create(plan.name(), requireNonNull(plan.definition()), ", as a rule asks");
        }
        return existing.map(this::update).orElseGet(this::bringBack);
    }

    private Decision bringBack() {
        TAbsence absence = Decider.absence(plan.name(), table).orElse(TAbsence.DROPPED);
        if (kept.isEmpty() || absence == TAbsence.DROPPED) {
            throw Decider.noSuchIndex(plan, table);
        }
        if (absence != TAbsence.OVERWRITTEN) {
            throw new InvalidIndexException(
                    "Index '%s' is gone, and the dataset's history does not show that nobody meant that; make it again with CREATE INDEX, or forget it with DROP INDEX IF EXISTS"
                            .formatted(plan.name()));
        }
        return create(kept.get().name(), kept.get().definition(), ", because an overwrite removed the index");
    }

    private Decision create(String name, IndexPlan.Definition definition, String reason) {
        FieldPath column = Decider.column(plan.table(), table.getFields(), definition.column());
        return new Decision.Mutate(
                plan,
                table,
                TLanceIndexMutationType.CREATE,
                name,
                Optional.of(Decision.Build.whole(column, definition, table, reason)));
    }

    private Decision update(TIndexEntry index) {
        Optional<TIndexHealth> health = Stream.ofNullable(table.getHealth())
                .flatMap(List::stream)
                .filter(found -> found.getName().equals(index.getName()))
                .findFirst();
        boolean untuned = kept.filter(KeptIndex::awaitsTuning).isPresent();
        if (!untuned
                && kept.filter(this::isToBeMended).isEmpty()
                && health.filter(found -> found.getMissing_fragment_ids().isEmpty() && !found.isSetFlaw())
                        .filter(found -> outgrown(found).isEmpty())
                        .isPresent()) {
            return new Decision.NoOp();
        }
        Standing standing = Standing.of(index, table, kept);
        // Its writer's searches would find other rows in what Squire builds.
        if (standing.definition().spec().kind() == IndexKind.INVERTED
                && standing.own().isEmpty()
                && health.filter(found -> found.isSetDoubt() && !found.isSetFlaw())
                        .isPresent()) {
            throw Standing.unbuildable(index, health.orElseThrow().getDoubt());
        }
        Decision.Build build = (untuned
                        ? Optional.of("target_recall is new")
                        : obstacle(standing, health.orElseThrow()))
                .map(reason -> Decision.Build.whole(
                        standing.column(),
                        standing.definition(),
                        table,
                        ", because " + reason,
                        trained(standing, health.orElseThrow())))
                .orElseGet(() -> extend(standing, health.orElseThrow()));
        return new Decision.Mutate(plan, table, TLanceIndexMutationType.REPLACE, index.getName(), Optional.of(build));
    }

    private boolean isToBeMended(KeptIndex index) {
        return plan.operation() == Operation.REFRESH
                ? index.awaitsMending()
                : index.corruption().isPresent();
    }

    private Optional<String> outgrown(TIndexHealth health) {
        return kept.flatMap(index -> index.outgrown(health));
    }

    private Optional<String> obstacle(Standing standing, TIndexHealth health) {
        if (health.isSetFlaw()) {
            return Optional.of(health.getFlaw());
        }
        if (kept.filter(this::isToBeMended).isPresent()) {
            return Optional.of("its last check failed");
        }
        if (outgrown(health).isPresent()) {
            return outgrown(health);
        }
        Built own = standing.own().orElse(null);
        if (own == null
                || health.getSegments().stream()
                        .anyMatch(segment -> !segment.getFormat().equals(own.format()))) {
            return Optional.of("another program wrote its segments");
        }
        IndexKind kind = own.resolved().kind();
        if (!kind.isVector() && !kind.reusesEntries() && kind.segments() != IndexKind.Segments.MANY) {
            return Optional.of(kind + " is kept in one segment");
        }
        // A training outlasts its entries, unless so many rows are new that they may be unlike it.
        if (table.getExamination().isSetObstacle()
                && (!kind.isVector()
                        || health.isSetDoubt()
                        || VectorSizing.outgrows(
                                table.getRow_count(), table.getRow_count() - health.getUnindexed_rows()))) {
            return Optional.of(table.getExamination().getObstacle());
        }
        // Whatever a further segment runs into, such as a backend whose Lance writes another format, a whole build may
        // not.
        if (kept.filter(index -> index.attempts().failures() >= FAILURES_TO_REBUILD)
                .isPresent()) {
            return Optional.of("extending it keeps failing");
        }
        return kind.isVector() ? staleTraining(standing.column(), own) : Optional.empty();
    }

    private Optional<String> staleTraining(FieldPath column, Built own) {
        if (!canShareTraining(column)) {
            return Optional.of("Lance shares a training only among float32 vectors");
        }
        long rows = table.getRow_count();
        return VectorSizing.outgrows(rows, own.trainedRows())
                        || rows < own.resolved().get(IndexProperty.NUM_PARTITIONS)
                ? Optional.of("it was trained on " + own.trainedRows() + " rows")
                : Optional.empty();
    }

    private Decision.Build extend(Standing standing, TIndexHealth health) {
        Built own = standing.own().orElseThrow();
        boolean entriesHold = !table.getExamination().isSetObstacle();
        List<TSegmentHealth> staying = entriesHold && own.resolved().kind().segments() == IndexKind.Segments.MANY
                ? Consolidation.staying(health.getSegments(), health.getUnindexed_rows())
                : List.of();
        Set<Integer> covered = staying.stream()
                .flatMap(segment -> segment.getFragment_ids().stream())
                .collect(Collectors.toSet());
        List<TFragmentEntry> fragments = table.getFragments().stream()
                .filter(fragment -> fragment.getRows() > 0 && !covered.contains(fragment.getId()))
                .toList();
        boolean vector = own.resolved().kind().isVector();
        return new Decision.Build(
                standing.column(),
                vector ? own.resolved().sharingTraining() : own.resolved(),
                standing.definition(),
                Optional.of(new Decision.Extension(
                        fragments,
                        staying.stream().map(TSegmentHealth::getUuid).toList(),
                        health.getSegments().stream()
                                .filter(segment -> entriesHold && !staying.contains(segment))
                                .map(TSegmentHealth::getUuid)
                                .toList(),
                        Optional.of(health.getSegments().get(0).getUuid()).filter(segment -> vector),
                        own)),
                "",
                Optional.empty());
    }

    /** Empty unless the index's files hold a training that a new segment can take. */
    private Optional<Decision.Trained> trained(Standing standing, TIndexHealth health) {
        IndexSpec spec =
                standing.own().map(Built::resolved).orElse(standing.definition().spec());
        return spec.kind().isVector()
                        && canShareTraining(standing.column())
                        && !health.isSetDoubt()
                        && spec.find(IndexProperty.NUM_PARTITIONS).isPresent()
                ? Optional.of(new Decision.Trained(
                        spec.resolve(standing.column(), table.getRow_count()).sharingTraining(),
                        health.getSegments().get(0).getUuid()))
                : Optional.empty();
    }

    static boolean canShareTraining(FieldPath column) {
        return column.leaf().getChildren().get(0).getNative_type().equals("float32");
    }
}

package io.squire.be.commit;

import io.squire.be.commit.VersionSummary.Reach;
import io.squire.be.commit.VersionSummary.Segment;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.SchemaContract;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexMutationType;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Decides whether a mutation is still right for the latest version, and what it changes there. */
final class CommitChecks {
    private static final String AGAIN = "; run the statement again";

    private final VersionedDataset dataset;
    private final Mutation mutation;
    private final History history;

    CommitChecks(VersionedDataset dataset, Mutation mutation, History history) {
        this.dataset = dataset;
        this.mutation = mutation;
        this.history = history;
    }

    /** Empty if the IF condition leaves nothing to do. */
    Optional<IndexChange> plan() throws IOException, Obstacle {
        requireSameLine(history, mutation.invocationId());
        List<Segment> existing = sameName();
        if (isNoOp(existing)) {
            return Optional.empty();
        }
        if (mutation.contract().isPresent()) {
            checkColumn(mutation.contract().get());
        }
        if (!existing.stream().map(Segment::uuid).toList().containsAll(mutation.kept())) {
            throw new Obstacle("Index '" + mutation.indexName() + "' lacks a segment that was to stay" + AGAIN);
        }
        checkLayout();
        return Optional.of(new IndexChange(
                mutation.invocationId(),
                history.base().number(),
                history.latest().number(),
                existing.isEmpty() ? mutation.indexName() : existing.get(0).name(),
                mutation.segments(),
                existing.stream()
                        .filter(segment -> !mutation.kept().contains(segment.uuid()))
                        .toList(),
                Optional.empty()));
    }

    static void requireSameLine(History history, String invocationId) throws Obstacle {
        if (history.sealOf(invocationId).isPresent()) {
            throw new Obstacle("The job was already settled as not committed" + AGAIN);
        }
        OptionalLong replaced = history.firstWith(Reach.REPLACES);
        if (replaced.isPresent()) {
            throw new Obstacle(
                    "Another writer overwrote or restored the dataset in version " + replaced.getAsLong() + AGAIN);
        }
    }

    private void checkLayout() throws Obstacle {
        if (mutation.segments().size() + mutation.kept().size() > 1
                && mutation.segments().stream()
                        .filter(TIndexSegment::isSetLance_index_type)
                        .flatMap(segment -> IndexKind.named(segment.getLance_index_type()).stream())
                        .anyMatch(kind -> kind.segments() == IndexKind.Segments.ONE_FOR_SAFETY)) {
            throw new Obstacle("In several segments, index '" + mutation.indexName()
                    + "' would give other programs wrong rows; upgrade the frontends, which then build it in one");
        }
    }

    private List<Segment> sameName() throws Obstacle {
        List<Segment> admitted = history.base().segmentsNamed(mutation.indexName());
        List<Segment> current = history.latest().segmentsNamed(mutation.indexName());
        if (!Set.copyOf(admitted).equals(Set.copyOf(current))) {
            String verb = admitted.isEmpty() ? "created" : current.isEmpty() ? "dropped" : "replaced or compacted";
            throw new Obstacle("Another writer %s index '%s' meanwhile; look at SHOW INDEX and decide again"
                    .formatted(verb, mutation.indexName()));
        }
        if (current.stream().map(Segment::name).distinct().count() > 1) {
            throw new Obstacle("Several indexes differ from '" + mutation.indexName()
                    + "' only by case; drop all but one with another Lance client");
        }
        return current;
    }

    private boolean isNoOp(List<Segment> existing) throws Obstacle {
        if (mutation.type() == TLanceIndexMutationType.DROP && existing.isEmpty()) {
            if (!mutation.conditional()) {
                throw new Obstacle("Index '" + mutation.indexName() + "' does not exist; see SHOW INDEX");
            }
            return true;
        }
        if (mutation.type() == TLanceIndexMutationType.CREATE && !existing.isEmpty()) {
            List<Integer> column = List.of(mutation.contract().orElseThrow().fieldId());
            if (!mutation.conditional() || !existing.get(0).fieldIds().equals(column)) {
                throw new Obstacle(
                        "Index '" + mutation.indexName() + "' already exists; use CREATE OR REPLACE or another name");
            }
            return true;
        }
        return false;
    }

    private void checkColumn(SchemaContract contract) throws IOException, Obstacle {
        for (VersionSummary version : List.of(history.base(), history.latest())) {
            if (FieldPath.byId(version.schema(), contract.fieldId())
                    .filter(column -> SchemaContract.of(column.leaf()).equals(contract))
                    .isEmpty()) {
                throw new Obstacle("Another writer dropped, renamed or retyped column '"
                        + contract.flds().get(0).nn() + "'; look at DESC and decide again");
            }
        }
        Map<Integer, List<String>> admitted = dataset.dataFiles(history.base().number(), contract.fieldId());
        Map<Integer, List<String>> current = dataset.dataFiles(history.latest().number(), contract.fieldId());
        // Without a reshaping commit, a fragment can only have gone because all its rows were deleted.
        boolean reshaped = history.firstWith(Reach.RESHAPES).isPresent();
        for (TIndexSegment segment : mutation.segments()) {
            if (segment.getDataset_version() != history.base().number()
                    || !segment.getField_ids().equals(List.of(contract.fieldId()))
                    || !admitted.keySet().containsAll(segment.getFragment_ids())) {
                throw new Obstacle("The staged index was built for another column or version" + AGAIN);
            }
            for (int fragment : segment.getFragment_ids()) {
                List<String> files = current.get(fragment);
                if (files == null ? reshaped : !files.equals(admitted.get(fragment))) {
                    throw new Obstacle("Another writer compacted the dataset or rewrote column '"
                            + contract.flds().get(0).nn() + "' during the build" + AGAIN);
                }
            }
            if (!dataset.holds(segment)) {
                throw new Obstacle("The staged index files are missing, perhaps removed by a clean-up" + AGAIN);
            }
        }
    }
}

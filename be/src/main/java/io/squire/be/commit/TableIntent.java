package io.squire.be.commit;

import io.squire.common.index.FieldPath;
import io.squire.common.index.SchemaContract;
import io.squire.thrift.TField;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TIndexSwap;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TRewrite;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A reservation of fragment ids, or the commit of a table job. */
public record TableIntent(TTableRequest request) implements Intent {
    private static final String AGAIN = "; run the statement again";

    @Override
    public String invocationId() {
        return request.getInvocation_id();
    }

    @Override
    public Instant deadline() {
        return Instant.ofEpochMilli(request.getDeadline_ms());
    }

    @Override
    public TVersionStamp admitted() {
        return request.getAdmitted();
    }

    /** Requires that it is still right for the latest version. */
    TableChange plan(VersionedDataset dataset, History history) throws IOException, Obstacle {
        CommitChecks.requireSameLine(history, invocationId());
        long base = history.base().number();
        long onto = history.latest().number();
        if (request.getStep().isSetReserve()) {
            return new TableChange(invocationId(), onto, onto, request.getStep().getReserve(), List.of(), List.of());
        }
        List<TRewrite> rewrites = request.getStep().getCommit().getRewrites();
        if (!rewrites.isEmpty()) {
            checkRewrites(dataset, history, rewrites);
        }
        Set<Integer> made = rewrites.stream().map(TRewrite::getNew_fragment_id).collect(Collectors.toSet());
        List<IndexChange> indexes = new ArrayList<>();
        for (TIndexSwap swap : request.getStep().getCommit().getIndexes()) {
            TField column = FieldPath.byId(
                            history.base().schema(),
                            swap.getSegments().get(0).getField_ids().get(0))
                    .orElseThrow()
                    .leaf();
            // The checks are for the fragments that exist already.
            List<TIndexSegment> existing = swap.getSegments().stream()
                    .map(segment -> segment.deepCopy()
                            .setFragment_ids(segment.getFragment_ids().stream()
                                    .filter(id -> !made.contains(id))
                                    .toList()))
                    .toList();
            IndexChange checked = new CommitChecks(
                            dataset,
                            new Mutation(
                                    invocationId(),
                                    deadline(),
                                    TLanceIndexMutationType.REPLACE,
                                    swap.getName(),
                                    false,
                                    admitted(),
                                    Optional.of(SchemaContract.of(column)),
                                    existing,
                                    swap.getKept_segments()),
                            history)
                    .plan()
                    .orElseThrow();
            indexes.add(new IndexChange(
                    invocationId(),
                    base,
                    onto,
                    checked.indexName(),
                    swap.getSegments(),
                    checked.removed(),
                    Optional.empty()));
        }
        return new TableChange(invocationId(), base, onto, 0, rewrites, indexes);
    }

    /** Rows may have been deleted meanwhile, which the write carries over. Nothing else may have happened to them. */
    private static void checkRewrites(VersionedDataset dataset, History history, List<TRewrite> rewrites)
            throws IOException, Obstacle {
        if (history.firstWith(VersionSummary.Reach.RESHAPES).isPresent()
                || !history.base().schema().equals(history.latest().schema())) {
            throw new Obstacle("Another writer compacted the dataset or changed its columns meanwhile" + AGAIN);
        }
        if (!Set.copyOf(history.base().segments())
                .equals(Set.copyOf(history.latest().segments()))) {
            throw new Obstacle("Another writer changed the dataset's indexes meanwhile" + AGAIN);
        }
        Map<Integer, List<String>> admitted = dataset.dataFiles(history.base().number(), VersionedDataset.ANY_FIELD);
        Map<Integer, List<String>> now = dataset.dataFiles(history.latest().number(), VersionedDataset.ANY_FIELD);
        for (TRewrite rewrite : rewrites) {
            Map<Integer, List<String>> before = rewrite.isSetValues_version()
                    ? dataset.dataFiles(rewrite.getValues_version(), VersionedDataset.ANY_FIELD)
                    : admitted;
            for (int id : rewrite.getFragment_ids()) {
                if (!admitted.containsKey(id)
                        || (now.containsKey(id) && !now.get(id).equals(before.get(id)))) {
                    throw new Obstacle("Another writer updated columns of fragment " + id + " meanwhile" + AGAIN);
                }
            }
            if (now.containsKey(rewrite.getNew_fragment_id()) || !dataset.holds(rewrite)) {
                throw new Obstacle(
                        "The rewritten file is missing, perhaps removed by a clean-up, or its fragment id is taken"
                                + AGAIN);
            }
        }
    }
}

package io.squire.fe.index;

import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.state.Built;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.Policy;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TIndexEntry;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * An index that exists, as its dataset and the journal together describe it. The dataset is the truth: another program
 * may have replaced the index since Squire built it.
 *
 * @param own what Squire last committed, if the index is still that
 */
public record Standing(FieldPath column, IndexPlan.Definition definition, Optional<Built> own) {
    /** Takes a table with this index's examination. Throws {@link InvalidIndexException} if Squire could not build it. */
    public static Standing of(TIndexEntry index, TDescribeResult table, Optional<KeptIndex> kept) {

        IndexKind kind = Optional.ofNullable(index.getIndex_type())
                .flatMap(IndexKind::named)
                .orElseThrow(() -> unbuildable(
                        index, "its type is " + Objects.requireNonNullElse(index.getIndex_type(), "unknown")));
        FieldPath column = index.getField_ids().stream()
                .findFirst()
                .flatMap(id -> FieldPath.byId(table.getFields(), id))
                .orElseThrow(() -> unbuildable(index, "its column is gone"));
        Optional<IndexSpec> stored;
        try {
            kind.checkColumn(column);
            stored = Optional.ofNullable(table.getExamination().getProperties_json())
                    .map(json -> IndexSpec.fromWire(kind.name(), json));
        } catch (InvalidIndexException e) {
            throw unbuildable(index, Messages.of(e));
        }
        Optional<Built> own = kept.map(KeptIndex::built)
                .filter(built -> built.resolved().kind() == kind)
                .filter(built -> built.resolved()
                        .properties()
                        .entrySet()
                        .containsAll(stored.map(IndexSpec::properties)
                                .orElse(Map.of())
                                .entrySet()));
        IndexSpec spec = own.map(built -> built.definition().spec())
                .or(() -> stored.filter(found ->
                        !kind.isVector() || found.find(IndexProperty.METRIC).isPresent()))
                .orElseThrow(() -> unbuildable(index, "its definition cannot be read"));
        Policy policy = kept.map(KeptIndex::policy).orElse(Policy.NONE);
        return new Standing(
                column,
                new IndexPlan.Definition(
                        column.names(), spec, kind.isVector() ? policy : new Policy(policy.maxLagSeconds(), null)),
                own);
    }

    static InvalidIndexException unbuildable(TIndexEntry index, String reason) {
        return new InvalidIndexException(
                "Squire cannot build index '%s' as it is (%s); define it anew with CREATE OR REPLACE INDEX"
                        .formatted(index.getName(), reason));
    }
}

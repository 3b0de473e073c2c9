package io.squire.be.build;

import io.squire.common.index.IndexKind;
import java.io.IOException;
import java.util.Optional;
import org.lance.index.Index;
import org.lance.index.IndexType;

/** Builds the scalar indexes. */
final class ScalarBuilder implements IndexBuilder {
    private static final double NANOS_PER_VALUE = 500;
    private static final double NANOS_PER_TOKENISED_TEXT = 20_000;

    @Override
    public Index build(BuildOrder order) throws IOException {
        IndexKind kind = order.spec().kind();
        IndexType type = IndexType.valueOf(kind.name());
        order.progress()
                .whileComputing(
                        "building",
                        0,
                        order.rows() * (kind == IndexKind.NGRAM ? NANOS_PER_TOKENISED_TEXT : NANOS_PER_VALUE));
        boolean commitsAsItBuilds = switch (kind) {
            case BTREE, BITMAP, ZONEMAP -> false;
            case LABEL_LIST, NGRAM, BLOOM_FILTER -> true;
            case INVERTED, IVF_FLAT, IVF_SQ, IVF_PQ, IVF_RQ, IVF_HNSW_SQ, IVF_HNSW_PQ ->
                throw new IllegalArgumentException(kind + " is no scalar index");
        };
        // Lance cannot build or merge a part without rows.
        if (order.rows() == 0 || commitsAsItBuilds) {
            return order.writeFilesThroughClone(type, ScalarParameters.whole(order.spec()));
        }
        Index index = order.writeFiles(type, ScalarParameters.part(order.spec()), order.fragmentIds());
        // So far the files are those of one part of a distributed build. A zone map has only one form.
        if (kind != IndexKind.ZONEMAP) {
            order.snapshot().dataset().mergeIndexMetadata(order.uuid(), type, Optional.empty());
        }
        return index;
    }
}

package io.squire.be.build;

import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.SegmentFormat;
import io.squire.common.index.IndexKind;
import java.io.IOException;
import java.util.Optional;
import org.lance.index.Index;
import org.lance.index.IndexType;

/** Builds the scalar and text indexes. */
final class ScalarBuilder implements IndexBuilder {
    private static final double NANOS_PER_VALUE = 500;
    private static final double NANOS_PER_TOKENISED_TEXT = 20_000;

    @Override
    public Index build(BuildOrder order) throws IOException {
        Optional<RespeltText> text = Optional.of(order)
                .filter(any -> order.spec().kind() == IndexKind.INVERTED && order.rows() > 0)
                .map(RespeltText::new)
                .filter(RespeltText::suitsTokenizer);
        Index index = build(order, text);
        if (text.isPresent()) {
            order.storage().write(IndexEntry.directory(order.uuid()) + "/" + SegmentFormat.Text.MARK, new byte[0]);
        }
        return index;
    }

    private static Index build(BuildOrder order, Optional<RespeltText> text) throws IOException {
        IndexKind kind = order.spec().kind();
        IndexType type = IndexType.valueOf(kind.name());
        boolean tokenised = kind == IndexKind.INVERTED || kind == IndexKind.NGRAM;
        order.progress()
                .whileComputing("building", 0, order.rows() * (tokenised ? NANOS_PER_TOKENISED_TEXT : NANOS_PER_VALUE));
        boolean commitsAsItBuilds = switch (kind) {
            case BTREE, BITMAP, INVERTED, ZONEMAP -> false;
            case LABEL_LIST, NGRAM, BLOOM_FILTER -> true;
            case IVF_FLAT, IVF_SQ, IVF_PQ, IVF_RQ, IVF_HNSW_SQ, IVF_HNSW_PQ ->
                throw new IllegalArgumentException(kind + " is no scalar index");
        };
        // Lance cannot build or merge a part without rows.
        if (order.rows() == 0 || commitsAsItBuilds) {
            return order.writeFilesThroughClone(type, ScalarParameters.whole(order.spec()));
        }
        if (text.isPresent() && text.get().isNeeded()) {
            return order.writeFilesThroughClone(type, ScalarParameters.whole(order.spec()), text.get()::addTo);
        }
        Index index = order.writeFiles(type, ScalarParameters.part(order.spec()), order.fragmentIds());
        // Nor does it write a part for text without a single token.
        if (kind == IndexKind.INVERTED
                && order.storage().sizes(IndexEntry.directory(order.uuid())).isEmpty()) {
            return order.writeFilesThroughClone(type, ScalarParameters.whole(order.spec()));
        }
        // So far the files are those of one part of a distributed build. A zone map has only one form.
        if (kind != IndexKind.ZONEMAP) {
            order.snapshot().dataset().mergeIndexMetadata(order.uuid(), type, Optional.empty());
        }
        return index;
    }
}

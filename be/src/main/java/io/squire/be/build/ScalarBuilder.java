package io.squire.be.build;

import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import org.lance.index.Index;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

/** Builds BTREE and BITMAP. */
final class ScalarBuilder implements IndexBuilder {
    private static final double NANOS_PER_ROW = 500;

    @Override
    public Index build(BuildOrder order) throws IOException {
        IndexType type = IndexType.valueOf(order.spec().kind().name());
        order.progress().whileComputing("building", 0, order.rows() * NANOS_PER_ROW);
        if (order.rows() == 0) {
            // Lance cannot build or merge a part without rows.
            return order.writeFilesThroughClone(type, parameters(type, "{}"));
        }
        String options = type == IndexType.BITMAP ? "{\"shard_id\":0}" : "{}";
        Index index = order.writeFiles(type, parameters(type, options), order.fragmentIds());
        // So far the files are those of one part of a distributed build.
        order.snapshot().dataset().mergeIndexMetadata(order.uuid(), type, Optional.empty());
        return index;
    }

    private static IndexParams parameters(IndexType type, String json) {
        return IndexParams.builder()
                .setScalarIndexParams(ScalarIndexParams.create(type.name().toLowerCase(Locale.ROOT), json))
                .build();
    }
}

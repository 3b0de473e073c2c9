package io.squire.be.segment;

import io.squire.thrift.TIndexSegment;
import java.util.UUID;
import org.lance.index.Index;
import org.lance.index.IndexType;

/** Turns a staged segment into Lance's entry for it. */
public final class StagedSegments {
    private StagedSegments() {}

    public static Index.Builder entry(TIndexSegment segment, String name) {
        return Index.builder()
                .uuid(UUID.fromString(segment.getUuid()))
                .name(name)
                .fields(segment.getField_ids())
                .fragments(segment.getFragment_ids())
                .datasetVersion(segment.getDataset_version())
                .indexVersion(segment.getIndex_version())
                .indexDetails(segment.getIndex_details())
                .indexType(segment.isSetLance_index_type() ? IndexType.valueOf(segment.getLance_index_type()) : null);
    }
}

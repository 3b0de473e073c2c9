package io.squire.be.commit;

import io.squire.common.index.SchemaContract;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TVersionStamp;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What one invocation is to commit.
 *
 * @param indexName the spelling for a new index; an existing one keeps its own
 * @param conditional IF NOT EXISTS for a create, IF EXISTS for a drop
 * @param contract empty for a drop
 * @param kept the UUIDs of the index's segments that stay beside the new ones
 */
public record Mutation(
        String invocationId,
        Instant deadline,
        TLanceIndexMutationType type,
        String indexName,
        boolean conditional,
        TVersionStamp admitted,
        Optional<SchemaContract> contract,
        List<TIndexSegment> segments,
        List<String> kept)
        implements Intent {

    /** Reads a request. One without the admitted version's timestamp gives a stamp that matches no dataset. */
    public static Mutation of(TLanceIndexMutationRequest request) {
        boolean drop = request.getMutation_type() == TLanceIndexMutationType.DROP;
        return new Mutation(
                request.getInvocation_id(),
                Instant.ofEpochMilli(request.getDeadline_ms()),
                request.getMutation_type(),
                request.isSetIndex_display_name() ? request.getIndex_display_name() : request.getIndex_name(),
                drop ? request.isIf_exists() : request.isIf_not_exists(),
                new TVersionStamp(request.getAdmitted_dataset_version(), request.getAdmitted_timestamp_nanos()),
                drop ? Optional.empty() : Optional.of(SchemaContract.parse(request.getSchema_contract_json())),
                drop || !request.isSetStaged_segments() ? List.of() : request.getStaged_segments(),
                request.isSetKept_segments() ? request.getKept_segments() : List.of());
    }
}

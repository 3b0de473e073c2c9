package io.squire.fe.index;

import io.squire.common.index.IndexName;
import io.squire.common.index.SchemaContract;
import io.squire.fe.job.JobRun;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.Job;
import io.squire.fe.state.Operation;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLocation;
import io.squire.thrift.TVersionStamp;

/** Maps a decided plan to the wire. */
final class MutationRequests {
    private MutationRequests() {}

    static TLanceIndexMutationRequest of(JobRun run, Decision.Mutate decision, Invocation invocation) {
        Job job = run.job();
        TLocation dataset = run.services().datasetOf(job);
        IndexPlan plan = decision.plan();
        TVersionStamp admitted = decision.admitted().getStamp();
        TLanceIndexMutationRequest request = new TLanceIndexMutationRequest()
                .setInvocation_id(invocation.id())
                .setJob_id(job.id())
                .setBe_process_epoch(invocation.epoch())
                .setDeadline_ms(job.deadlineMs())
                .setMutation_type(decision.type())
                .setIndex_name(IndexName.normalise(plan.name()))
                .setIndex_display_name(decision.storedName())
                .setColumn_name("")
                .setIndex_type("")
                .setDataset_uri(dataset.getUri())
                .setStorage_options(dataset.getStorage_options())
                .setAdmitted_dataset_version(admitted.getVersion())
                .setAdmitted_timestamp_nanos(admitted.getTimestamp_nanos())
                .setDraft(decision.draft().orElse(null))
                .setSegment_uuid(invocation.segmentUuid());
        if (plan.conditional() && plan.operation() == Operation.DROP) {
            request.setIf_exists(true);
        } else if (plan.conditional()) {
            request.setIf_not_exists(true);
        }
        decision.build()
                .ifPresent(build -> request.setColumn_name(build.column().dotted())
                        .setIndex_type(build.spec().kind().name())
                        .setProperties_json(
                                build.spec().properties().isEmpty()
                                        ? null
                                        : build.spec().propertiesJson())
                        .setSchema_contract_json(
                                SchemaContract.of(build.column().leaf()).toJson()));
        return request;
    }
}

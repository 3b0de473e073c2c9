package io.squire.be.service;

import com.google.common.base.Utf8;
import com.google.common.collect.Lists;
import io.squire.be.error.BackendException;
import io.squire.be.storage.Storage;
import io.squire.be.storage.Storages;
import io.squire.common.index.IndexName;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.SchemaContract;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLocation;
import io.squire.thrift.TRewrite;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TTableStep;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a request must satisfy before anything runs. A breach throws. */
public final class RequestRules {
    static final Duration LONGEST_DEADLINE = Duration.ofDays(30);

    private static final int MAX_OPTIONS = 64;
    private static final int MAX_KEY_BYTES = 256;
    private static final int MAX_VALUE_BYTES = 4096;
    private static final int MAX_SEGMENTS = 4096;
    /** An invocation id becomes part of a file's name. */
    private static final Pattern ID = Pattern.compile("[A-Za-z0-9_-]{1,64}");

    private static final Pattern SEGMENT = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    private final Storages storages = new Storages();
    private final long epoch;
    private final InstantSource clock;
    private final int maxPartitions;
    private final int maxSubVectors;

    public RequestRules(long epoch, InstantSource clock, int maxPartitions, int maxSubVectors) {
        this.epoch = epoch;
        this.clock = clock;
        this.maxPartitions = maxPartitions;
        this.maxSubVectors = maxSubVectors;
    }

    long epoch() {
        return epoch;
    }

    public Storage storage(TLocation location) {
        if (location.isSetStorage_options()) {
            require(
                    location.getStorage_optionsSize() <= MAX_OPTIONS,
                    "There are more than " + MAX_OPTIONS + " storage options; remove some from the catalog");
            location.getStorage_options()
                    .forEach((key, value) -> require(
                            Utf8.encodedLength(key) <= MAX_KEY_BYTES && Utf8.encodedLength(value) <= MAX_VALUE_BYTES,
                            "A storage option is too long: keys may have %d bytes and values %d"
                                    .formatted(MAX_KEY_BYTES, MAX_VALUE_BYTES)));
        }
        return storages.at(location);
    }

    Instant deadline(long millis) {
        long now = clock.millis();
        if (millis <= now) {
            throw new BackendException(
                    TStatusCode.CANCELLED,
                    "The deadline had passed when the request arrived; raise query_timeout, or check the nodes' clocks");
        }
        require(
                millis - now <= LONGEST_DEADLINE.toMillis(),
                "The deadline is more than " + LONGEST_DEADLINE.toDays() + " days away; lower the timeout");
        return Instant.ofEpochMilli(millis);
    }

    void check(TTableRequest request) {
        checkInvocation(
                request.getInvocation_id(),
                request.getBe_process_epoch(),
                request.getDeadline_ms(),
                request.getDataset());
        TTableStep step = request.getStep();
        require(
                !step.isSetReserve() || (step.getReserve() > 0 && step.getReserve() <= MAX_SEGMENTS),
                "A reservation takes 1 to " + MAX_SEGMENTS + " fragments");
        checkSegments(Lists.transform(
                step.isSetRewrite()
                        ? List.of(step.getRewrite())
                        : step.isSetCommit() ? step.getCommit().getRewrites() : List.<TRewrite>of(),
                TRewrite::getUuid));
        if (step.isSetVacuum()) {
            storage(step.getVacuum().getWarehouse());
        }
        if (step.isSetCommit()) {
            step.getCommit()
                    .getIndexes()
                    .forEach(index -> checkSegments(Lists.transform(index.getSegments(), TIndexSegment::getUuid)));
        }
    }

    private void checkInvocation(String id, long meantFor, long deadlineMs, TLocation dataset) {
        checkId("invocation id", id);
        require(
                meantFor == epoch,
                "The request was meant for an earlier start (epoch) of this backend; run the statement again");
        deadline(deadlineMs);
        storage(dataset);
    }

    void check(TLanceIndexMutationRequest request) {
        checkInvocation(
                request.getInvocation_id(),
                request.getBe_process_epoch(),
                request.getDeadline_ms(),
                Storage.locationOf(request));
        require(request.getAdmitted_dataset_version() >= 1, "The admitted dataset version must be at least 1");
        IndexName name = new IndexName(
                request.isSetIndex_display_name() ? request.getIndex_display_name() : request.getIndex_name());
        require(
                name.normalised().equals(IndexName.normalise(request.getIndex_name())),
                "The index name and its display name differ by more than case");
        require(
                !request.isSetKept_segments()
                        || (request.getMutation_type() == TLanceIndexMutationType.REPLACE
                                && request.isSetStaged_segments()),
                "Only a replace with staged segments can keep others");
        if (request.getMutation_type() == TLanceIndexMutationType.DROP) {
            require(request.getStaged_segmentsSize() == 0, "A drop takes no staged segments");
        } else {
            checkBuild(request);
        }
    }

    /** What only the stage call asks for. The worker checks the rest against the dataset. */
    static void checkStage(TLanceIndexStageRequest request) {
        TLanceIndexMutationRequest mutation = request.getMutation();
        require(
                mutation.getMutation_type() != TLanceIndexMutationType.DROP
                        && mutation.isSetStaged_segments() == request.isSetTarget_recall(),
                "Only a create or replace without segments can be staged, and only one with segments can be measured");
        if (request.isSetTraining_segment()) {
            checkSegments(List.of(request.getTraining_segment()));
        }
        require(
                !request.isTrain_only()
                        || !(request.isSetFragment_ids()
                                || (request.isSetTraining() && !request.isSetTraining_share())
                                || mutation.isSetSegment_uuid()),
                "A request to train only takes no fragments, training or segment UUID");
        require(
                !request.isWith_neighbours() || request.isSetFragment_ids(),
                "Neighbours are found only in named fragments");
        if (request.isSetFragment_ids()) {
            List<Integer> fragments = request.getFragment_ids();
            require(!fragments.isEmpty(), "The list of fragments is empty");
            require(Set.copyOf(fragments).size() == fragments.size(), "A fragment is named twice");
        }
    }

    static boolean isId(@Nullable String id) {
        return id != null && ID.matcher(id).matches();
    }

    static void checkId(String what, @Nullable String id) {
        require(isId(id), "The " + what + " must be 1 to 64 letters, digits, hyphens or underscores");
    }

    static void checkSegments(List<String> uuids) {
        require(uuids.size() <= MAX_SEGMENTS, "A request may name at most " + MAX_SEGMENTS + " segments");
        require(uuids.stream().allMatch(SEGMENT.asMatchPredicate()), "A segment must be named by a lower-case UUID");
        require(Set.copyOf(uuids).size() == uuids.size(), "A segment is named twice");
    }

    private void checkBuild(TLanceIndexMutationRequest request) {
        require(request.isSetSchema_contract_json(), "A build needs a schema contract");
        SchemaContract.parse(request.getSchema_contract_json());
        IndexSpec spec = IndexSpec.fromWire(request.getIndex_type(), request.getProperties_json());
        checkAtMost(spec, IndexProperty.NUM_PARTITIONS, maxPartitions);
        checkAtMost(spec, IndexProperty.NUM_SUB_VECTORS, maxSubVectors);
        if (request.isSetSegment_uuid()) {
            checkSegments(List.of(request.getSegment_uuid()));
        }
        if (request.isSetStaged_segments()) {
            require(request.getStaged_segmentsSize() > 0, "The list of staged segments is empty");
            checkSegments(request.getStaged_segments().stream()
                    .map(TIndexSegment::getUuid)
                    .toList());
            List<Integer> fragments = request.getStaged_segments().stream()
                    .flatMap(segment -> segment.getFragment_ids().stream())
                    .toList();
            require(Set.copyOf(fragments).size() == fragments.size(), "The staged segments cover a fragment twice");
        }
    }

    private static void checkAtMost(IndexSpec spec, IndexProperty<Integer> property, int most) {
        require(
                spec.find(property).orElse(0) <= most,
                "%s may be at most %d on this backend; lower it, or raise lance_index_max_%s in be.conf"
                        .formatted(property.key(), most, property.key()));
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw BackendException.invalid(complaint);
        }
    }
}

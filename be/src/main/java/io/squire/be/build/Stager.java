package io.squire.be.build;

import io.squire.be.dataset.IndexDetails;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.be.train.LanceKMeans;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexName;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.SchemaContract;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.ReadOptions;
import org.lance.index.Index;

/** Builds the index of one request at its admitted version, and commits nothing. */
public final class Stager {
    private final TLanceIndexMutationRequest request;
    private final BufferAllocator allocator;
    private final Storage storage;
    private final Versions versions;
    private final Manifest manifest;

    public Stager(TLanceIndexMutationRequest request, BufferAllocator allocator) throws IOException {
        this.request = request;
        this.allocator = allocator;
        storage = Storage.at(Storage.locationOf(request));
        versions = new Versions(storage);
        manifest = versions.read(request.getAdmitted_dataset_version())
                .filter(found -> !request.isSetAdmitted_timestamp_nanos()
                        || found.stamp().getTimestamp_nanos() == request.getAdmitted_timestamp_nanos())
                .orElseThrow(Stager::gone);
    }

    public TVersionStamp admitted() {
        return manifest.stamp();
    }

    /** The latest version, provided that it belongs to the admitted dataset. */
    public TVersionStamp latest() throws IOException {
        checkIdentity();
        TVersionStamp latest = versions.latest().stamp();
        checkIdentity();
        return latest;
    }

    /**
     * Whether a plain create finds its name taken, so that there is nothing to build. Throws if IF NOT EXISTS meets
     * an index of another definition.
     */
    public boolean alreadyExists() throws IOException {
        Optional<String> taken = manifest.indexes().stream()
                .map(IndexEntry::name)
                .filter(name -> IndexName.normalise(name).equals(IndexName.normalise(request.getIndex_name())))
                .findFirst();
        if (request.getMutation_type() != TLanceIndexMutationType.CREATE || taken.isEmpty()) {
            return false;
        }
        try (Snapshot snapshot = open()) {
            if (request.isIf_not_exists()
                    && !IndexDetails.of(snapshot, taken.get()).satisfies(spec())) {
                throw BackendException.invalid("Index '" + taken.get()
                        + "' exists with another definition; use CREATE OR REPLACE or another name");
            }
        }
        return true;
    }

    public TIndexSegment build(Progress progress) throws IOException {
        SchemaContract contract = SchemaContract.parse(request.getSchema_contract_json());
        FieldPath column = FieldPath.byId(manifest.schema(), contract.fieldId())
                .filter(found -> SchemaContract.of(found.leaf()).equals(contract))
                .orElseThrow(() -> new BackendException(
                        TStatusCode.STALE_SNAPSHOT,
                        "Column " + request.getColumn_name()
                                + " is not as the statement saw it; run the statement again"));
        String directory = IndexEntry.directory(request.getSegment_uuid());
        // Lance would write into it, even if it holds a live index.
        if (storage.isDirectory(directory)) {
            throw BackendException.invalid(
                    "Segment " + request.getSegment_uuid() + " exists; each build needs a new UUID");
        }
        try (Snapshot snapshot = open()) {
            long rows = snapshot.dataset().countRows();
            IndexSpec spec = spec().resolve(column, rows);
            Index built = builder(spec.kind())
                    .build(new BuildOrder(storage, snapshot, column, spec, rows, request.getSegment_uuid(), progress));
            storage.flush(directory);
            progress.at("staged", Progress.BUILT);
            return segment(built).setFiles(storage.sizes(directory));
        } catch (Exception e) {
            // A dataset that vanished is a better explanation than whichever of its files Lance missed.
            checkIdentity();
            throw e;
        }
    }

    private IndexBuilder builder(IndexKind kind) {
        return switch (kind) {
            case BTREE, BITMAP, INVERTED, LABEL_LIST, NGRAM, ZONEMAP, BLOOM_FILTER -> new ScalarBuilder();
            case IVF_FLAT, IVF_SQ, IVF_PQ, IVF_RQ, IVF_HNSW_SQ, IVF_HNSW_PQ ->
                new IvfPqBuilder(new LanceKMeans(allocator));
        };
    }

    private IndexSpec spec() {
        return IndexSpec.fromWire(request.getIndex_type(), request.getProperties_json());
    }

    private Snapshot open() {
        return Snapshot.open(storage, manifest, allocator, new ReadOptions.Builder())
                .orElseThrow(Stager::gone);
    }

    private void checkIdentity() throws IOException {
        if (!versions.holds(admitted())) {
            throw gone();
        }
    }

    private TIndexSegment segment(Index index) {
        TIndexSegment segment = new TIndexSegment(
                        index.uuid().toString(),
                        index.fields(),
                        index.fragments().orElseThrow(),
                        admitted().getVersion(),
                        index.indexVersion())
                .setLance_index_type(index.indexType().name());
        index.indexDetails().ifPresent(segment::setIndex_details);
        return segment;
    }

    private static BackendException gone() {
        return new BackendException(
                TStatusCode.STALE_SNAPSHOT,
                "The dataset was deleted or recreated, or the version that the statement saw was cleaned up; run the statement again");
    }
}

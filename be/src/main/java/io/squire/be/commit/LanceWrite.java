package io.squire.be.commit;

import com.google.common.collect.Maps;
import io.squire.be.error.Failures;
import io.squire.be.manifest.TransactionEntry;
import io.squire.be.segment.StagedSegments;
import io.squire.be.storage.Storage;
import io.squire.thrift.TIndexSegment;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Transaction;
import org.lance.index.Index;
import org.lance.operation.CreateIndex;

/** One attempt to write a version: Lance drafts the manifest, and a {@link CommitHook} publishes it. */
final class LanceWrite {
    private static final List<String> TABLE = List.of("dataset");

    private final Storage storage;
    private final BufferAllocator allocator;
    private final Instant now;
    private final IndexChange change;
    private final CommitHook hook;

    LanceWrite(
            Storage storage, BufferAllocator allocator, Instant now, IndexChange change, VersionedDataset.Gate gate) {
        this.now = now;
        this.storage = storage;
        this.allocator = allocator;
        this.change = change;
        this.hook = new CommitHook(storage, change, gate);
    }

    /** What Lance returns or throws proves nothing. Only the hook writes, so only the hook knows. */
    WriteResult run() throws IOException {
        String complaint = "it did not offer a manifest";
        try {
            commit();
        } catch (Exception e) {
            complaint = Failures.scrub(Failures.explain(e), storage.options());
        }
        Optional<WriteResult> result = hook.result();
        return result.isPresent() ? result.get() : new WriteResult.Refused("Lance refused the commit: " + complaint);
    }

    private void commit() {
        // With a handle opened by URI, Lance would pass the hook by.
        try (Dataset dataset = Dataset.open()
                        .allocator(allocator)
                        .namespaceClient(hook)
                        .tableId(TABLE)
                        .readOptions(new ReadOptions.Builder()
                                .setStorageOptions(storage.options())
                                .build())
                        .build();
                Transaction transaction = transaction(dataset)) {
            new CommitBuilder(dataset)
                    .namespaceClient(hook)
                    .tableId(TABLE)
                    .namespaceClientManagedVersioning(true)
                    .writeParams(storage.options())
                    .useStableRowIds(dataset.hasStableRowIds())
                    .maxRetries(1)
                    .skipAutoCleanup(true)
                    .execute(transaction)
                    .close();
        }
    }

    private Transaction transaction(Dataset dataset) {
        Map<String, Index> known =
                Maps.uniqueIndex(dataset.getIndexes(), index -> index.uuid().toString());
        CreateIndex operation = CreateIndex.builder()
                .withNewIndices(change.added().stream().map(this::index).toList())
                .withRemovedIndices(change.removed().stream()
                        .map(segment -> known.getOrDefault(segment.uuid(), unread(segment)))
                        .toList())
                .build();
        return new Transaction.Builder()
                .uuid(change.transactionId())
                .readVersion(change.readVersion())
                .operation(operation)
                .transactionProperties(change.sealed()
                        .map(invocation -> Map.of(LanceVersionedDataset.SEAL, invocation))
                        .orElse(Map.of(TransactionEntry.BY_SQUIRE, "index")))
                .build();
    }

    /** Lance hides an index of a later format, but the transaction still has to name it. */
    private Index unread(VersionSummary.Segment segment) {
        return Index.builder()
                .uuid(UUID.fromString(segment.uuid()))
                .name(segment.name())
                .fields(segment.fieldIds())
                .datasetVersion(change.readVersion())
                .build();
    }

    private Index index(TIndexSegment segment) {
        return StagedSegments.entry(segment, change.indexName()).createdAt(now).build();
    }
}

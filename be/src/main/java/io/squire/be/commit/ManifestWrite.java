package io.squire.be.commit;

import io.squire.be.error.Failures;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Rewrites;
import io.squire.be.manifest.TransactionEntry;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.FragmentPb;
import io.squire.be.proto.IndexPb;
import io.squire.be.proto.TransactionPb;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/** One attempt to write a version whose manifest Squire makes itself. */
final class ManifestWrite {
    private final Storage storage;
    private final Instant now;
    private final List<String> written = new ArrayList<>();

    /**
     * What a version holds.
     *
     * @param fragments in the order of their ids
     * @param files new files that it names, by path
     */
    record Content(
            TransactionPb.Builder transaction,
            List<FragmentPb> fragments,
            List<IndexPb> indexes,
            Map<String, byte[]> files) {}

    /** Makes the version that follows another. */
    interface Author {
        Content after(Manifest latest) throws IOException, Obstacle;
    }

    ManifestWrite(Storage storage, Instant now) {
        this.storage = storage;
        this.now = now;
    }

    WriteResult run(Transaction change, Author author, VersionedDataset.Gate gate) throws IOException {
        Optional<Versions.Located> before = new Versions(storage).locate(change.onto());
        if (before.isEmpty()) {
            return new WriteResult.Taken();
        }
        Manifest latest = before.get().manifest();
        String path = Versions.path(change.onto() + 1, before.get().path());
        String draft = path + "-" + UUID.randomUUID();
        Optional<WriteResult> objection = latest.objectionToWriting().map(WriteResult.Refused::new);
        try {
            if (objection.isEmpty()) {
                writeDraft(draft, change, latest, author.after(latest));
                storage.checkPublishing(draft);
                objection = gate.check();
            }
        } catch (IOException | Obstacle | RuntimeException e) {
            objection = Optional.of(new WriteResult.Refused(Obstacle.reason(e)));
        }
        try {
            WriteResult result = objection.isPresent()
                    ? objection.get()
                    : storage.publish(draft, path) ? new WriteResult.Written() : new WriteResult.Taken();
            if (!(result instanceof WriteResult.Written)) {
                written.forEach(this::discard);
            }
            return result;
        } catch (RuntimeException e) {
            throw new IOException(Failures.explain(e), e);
        } finally {
            discard(draft);
        }
    }

    private void writeDraft(String draft, Transaction change, Manifest latest, Content content) throws IOException {
        TransactionPb transaction = content.transaction()
                .setUuid(change.transactionId())
                .putProperties(
                        TransactionEntry.BY_SQUIRE, change instanceof GuardChange ? TransactionEntry.GUARD : "table")
                .build();
        for (Map.Entry<String, byte[]> file : content.files().entrySet()) {
            write(file.getKey(), file.getValue());
        }
        write("_transactions/" + TransactionEntry.fileName(transaction), transaction.toByteArray());
        storage.write(
                draft,
                Rewrites.next(latest, transaction, content.fragments(), content.indexes(), now)
                        .toByteArray());
    }

    /** An earlier attempt that was in doubt may have left the same name. */
    private void write(String path, byte[] content) throws IOException {
        written.add(path);
        storage.delete(path);
        storage.write(path, content);
    }

    private void discard(String path) {
        try {
            storage.delete(path);
        } catch (IOException | RuntimeException e) {
            // No version names it, and this must not change the outcome.
            LoggerFactory.getLogger(ManifestWrite.class)
                    .warn("Cannot delete {}: {}", path, Failures.scrub(Failures.explain(e), storage.options()));
        }
    }
}

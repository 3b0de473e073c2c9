package io.squire.be.commit;

import io.squire.be.error.Failures;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Rewrites;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.lance.namespace.model.CreateTableVersionResponse;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DescribeTableResponse;
import org.lance.namespace.model.DescribeTableVersionRequest;
import org.lance.namespace.model.DescribeTableVersionResponse;
import org.lance.namespace.model.ListTableVersionsRequest;
import org.lance.namespace.model.ListTableVersionsResponse;
import org.lance.namespace.model.TableVersion;
import org.slf4j.LoggerFactory;

/**
 * A namespace of one table, through which Lance must publish its manifest. Left alone, Lance rebases over other
 * writers; this allows exactly the expected version, once.
 */
final class CommitHook implements LanceNamespace {
    private static final String SUFFIX = ".manifest";

    private final Storage storage;
    private final Versions versions;
    private final IndexChange change;
    private final VersionedDataset.Gate gate;
    private @Nullable WriteResult result;
    private @Nullable IOException ineligibility;

    CommitHook(Storage storage, IndexChange change, VersionedDataset.Gate gate) {
        this.storage = storage;
        this.versions = new Versions(storage);
        this.change = change;
        this.gate = gate;
    }

    /**
     * Empty if Lance never came to publish.
     *
     * @throws IOException if the manifest may have been published
     */
    synchronized Optional<WriteResult> result() throws IOException {
        if (ineligibility != null) {
            throw ineligibility;
        }
        return Optional.ofNullable(result);
    }

    @Override
    public void initialize(Map<String, String> properties, BufferAllocator allocator) {}

    @Override
    public String namespaceId() {
        return "squire:" + storage.uri();
    }

    @Override
    public DescribeTableResponse describeTable(DescribeTableRequest request) {
        return new DescribeTableResponse().location(storage.lanceUri()).managedVersioning(true);
    }

    @Override
    public ListTableVersionsResponse listTableVersions(ListTableVersionsRequest request) {
        return new ListTableVersionsResponse().versions(List.of(locate(change.onto())));
    }

    @Override
    public DescribeTableVersionResponse describeTableVersion(DescribeTableVersionRequest request) {
        return new DescribeTableVersionResponse().version(locate(request.getVersion()));
    }

    @Override
    public synchronized CreateTableVersionResponse createTableVersion(CreateTableVersionRequest request) {
        String offered = request.getManifestPath();
        String draft = Versions.DIRECTORY + offered.substring(offered.lastIndexOf('/'));
        String path = draft.substring(0, draft.lastIndexOf(SUFFIX) + SUFFIX.length());
        boolean first = result == null && ineligibility == null;
        if (first) {
            result = objection(request.getVersion(), draft).orElse(null);
            if (result == null) {
                publish(draft, path);
            }
        }
        discard(draft);
        if (!first || !(result instanceof WriteResult.Written)) {
            throw new IllegalStateException("The manifest was not published");
        }
        return new CreateTableVersionResponse()
                .version(new TableVersion()
                        .version(request.getVersion())
                        .manifestPath(storage.objectKey(path))
                        .manifestSize(request.getManifestSize()));
    }

    private Optional<WriteResult> objection(long version, String draft) {
        if (version != change.onto() + 1) {
            return Optional.of(new WriteResult.Taken());
        }
        try {
            Optional<Manifest> before = versions.read(change.onto());
            Optional<Manifest> after = Manifest.read(storage, draft);
            if (before.isEmpty() || after.isEmpty()) {
                return Optional.of(new WriteResult.Taken());
            }
            Optional<WriteResult> corruption = before.get()
                    .objectionToWriting()
                    .<WriteResult>map(WriteResult.Refused::new)
                    .or(() -> corruption(after.get()));
            if (corruption.isPresent()) {
                return corruption;
            }
            restoreLostIndexes(before.get(), after.get(), draft);
            storage.checkPublishing(draft);
            return gate.check();
        } catch (IOException | RuntimeException e) {
            return Optional.of(new WriteResult.Refused(Obstacle.reason(e)));
        }
    }

    private Optional<WriteResult> corruption(Manifest after) {
        return after.indexes().stream()
                .filter(this::isRemoved)
                .findFirst()
                .map(index -> new WriteResult.Refused(
                        "The commit would keep index '" + index.name() + "'; drop it with the program that built it"));
    }

    /** Lance leaves out of a new manifest the indexes that it cannot read, so their entries are put back as they were. */
    private void restoreLostIndexes(Manifest before, Manifest after, String draft) throws IOException {
        Set<String> kept = after.indexes().stream().map(IndexEntry::uuid).collect(Collectors.toSet());
        List<IndexEntry> lost = before.indexes().stream()
                .filter(index -> !kept.contains(index.uuid()) && !isRemoved(index))
                .toList();
        if (lost.isEmpty()) {
            return;
        }
        storage.delete(draft);
        storage.write(
                draft,
                Rewrites.withIndexes(
                                after,
                                Stream.concat(lost.stream(), after.indexes().stream())
                                        .toList())
                        .toByteArray());
    }

    private boolean isRemoved(IndexEntry index) {
        return change.removed().stream().anyMatch(segment -> segment.uuid().equals(index.uuid()));
    }

    private void publish(String draft, String path) {
        try {
            result = storage.publish(draft, path) ? new WriteResult.Written() : new WriteResult.Taken();
        } catch (IOException | RuntimeException e) {
            ineligibility = new IOException(Failures.explain(e), e);
        }
    }

    private void discard(String draft) {
        try {
            storage.delete(draft);
        } catch (IOException e) {
            // Readers ignore a draft, and this must not change the outcome.
            LoggerFactory.getLogger(CommitHook.class).warn("Cannot delete {}: {}", draft, Failures.explain(e));
        }
    }

    private TableVersion locate(long version) {
        try {
            Versions.Located found =
                    versions.locate(version).orElseThrow(() -> new IOException("version " + version + " is gone"));
            return new TableVersion()
                    .version(version)
                    .manifestPath(storage.objectKey(found.path()))
                    .manifestSize(found.manifest().size());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

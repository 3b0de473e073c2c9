package io.squire.be.commit;

import com.google.common.collect.Lists;
import io.squire.be.commit.VersionSummary.Reach;
import io.squire.be.error.Failures;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.TransactionEntry;
import io.squire.be.manifest.VersionHint;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.common.DebugPoints;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TRewrite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Lance dataset in storage. */
public final class LanceVersionedDataset implements VersionedDataset {
    /** The transaction property by which a seal names its invocation. */
    static final String SEAL = "squire.seal";

    private static final Logger LOG = LoggerFactory.getLogger(LanceVersionedDataset.class);

    private final Storage storage;
    private final Versions versions;
    private final BufferAllocator allocator;
    private final InstantSource clock;
    private final DebugPoints points;

    public LanceVersionedDataset(Storage storage, BufferAllocator allocator, InstantSource clock, DebugPoints points) {
        this.points = points;
        this.clock = clock;
        this.storage = storage;
        this.versions = new Versions(storage);
        this.allocator = allocator;
    }

    @Override
    public long latestVersion() throws IOException {
        return versions.latestNumber();
    }

    @Override
    public Optional<VersionSummary> read(long version) throws IOException {
        try {
            return versions.read(version).map(LanceVersionedDataset::describe);
        } catch (UncheckedIOException e) {
            throw new IOException(Failures.explain(e), e);
        }
    }

    @Override
    public Map<Integer, List<String>> dataFiles(long version, int fieldId) throws IOException {
        Manifest manifest =
                versions.read(version).orElseThrow(() -> new IOException("version " + version + " was cleaned up"));
        Set<Integer> ids = manifest.fieldsUnder(fieldId);
        return manifest.fragments().stream()
                .collect(Collectors.toMap(
                        FragmentEntry::id,
                        fragment -> fragment.filesWith(field -> fieldId == ANY_FIELD || ids.contains(field))));
    }

    @Override
    public boolean holds(TIndexSegment segment) throws IOException {
        Map<String, Long> found = storage.sizes(IndexEntry.directory(segment.getUuid()));
        return !found.isEmpty()
                && (!segment.isSetFiles()
                        || found.entrySet().containsAll(segment.getFiles().entrySet()));
    }

    @Override
    public boolean holds(TRewrite rewrite) throws IOException {
        return storage.exists(FragmentEntry.path(rewrite.getUuid()));
    }

    @Override
    public WriteResult write(Transaction change, Gate gate) throws IOException {
        VersionHint hint = new VersionHint(storage);
        WriteResult result = publish(change, () -> {
            Optional<WriteResult> objection = gate.check();
            if (objection.isEmpty()) {
                hint.remove();
            }
            return objection;
        });
        if (result instanceof WriteResult.Written) {
            points.reach("worker.commit.published");
            try {
                if (hint.advance(change.onto() + 1) && change instanceof WriteChange) {
                    return new WriteResult.WrittenLatest();
                }
            } catch (IOException | RuntimeException e) {
                // The hint is missing, which is safe, and this must not change the outcome.
                LOG.warn("Cannot write the version hint: {}", Failures.scrub(Failures.explain(e), storage.options()));
            }
        }
        return result;
    }

    private WriteResult publish(Transaction given, Gate gate) throws IOException {
        if (given instanceof WriteChange write) {
            return publishWhole(write, gate);
        }
        if (!(given instanceof IndexChange change)) {
            Instant now = clock.instant();
            return new ManifestWrite(storage, now)
                    .run(
                            given,
                            given instanceof TableChange table
                                    ? new TableWrite(storage, allocator, now, table)
                                    : latest -> unchanged(latest, ((GuardChange) given).guard()),
                            gate);
        }
        if (change.added().isEmpty()
                || versions.read(change.onto())
                        .filter(Manifest::isFromEarlyLance)
                        .isEmpty()) {
            return new LanceWrite(storage, allocator, clock.instant(), change, gate).run();
        }
        // Lance cannot add an index in the commit that upgrades such a manifest, so an empty one takes this version.
        IndexChange upgrade = new IndexChange(
                UUID.randomUUID().toString(), change.onto(), change.onto(), "", List.of(), List.of(), Optional.empty());
        WriteResult result = new LanceWrite(storage, allocator, clock.instant(), upgrade, gate).run();
        return result instanceof WriteResult.Written ? new WriteResult.Taken() : result;
    }

    private WriteResult publishWhole(WriteChange change, Gate gate) throws IOException {
        try {
            Optional<WriteResult> objection = gate.check();
            if (objection.isPresent()) {
                return objection.get();
            }
        } catch (IOException | RuntimeException e) {
            return new WriteResult.Refused(Obstacle.reason(e));
        }
        try {
            return storage.create(change.path(), change.file().toByteArray())
                    ? new WriteResult.Written()
                    : new WriteResult.Taken();
        } catch (IOException | RuntimeException e) {
            // An object that can be read is durable. On a disk, the failure may have been that of the flush.
            if (!(storage instanceof LocalStorage)
                    && versions.read(change.onto() + 1)
                            .filter(found -> found.transaction().uuid().equals(change.transactionId()))
                            .isPresent()) {
                return new WriteResult.Written();
            }
            throw new IOException(Failures.explain(e), e);
        }
    }

    private static ManifestWrite.Content unchanged(Manifest latest, Guard guard) {
        return new ManifestWrite.Content(
                guard.operation().apply(latest).setReadVersion(latest.stamp().getVersion()),
                Lists.transform(latest.fragments(), FragmentEntry::message),
                Lists.transform(latest.indexes(), IndexEntry::message),
                Map.of());
    }

    private static VersionSummary describe(Manifest manifest) {
        TransactionEntry transaction = manifest.transaction();
        Reach reach = transaction.isGuard()
                ? Reach.CONTAINED
                : switch (transaction.operation()) {
                    case APPEND, DELETE, UPDATE, CREATE_INDEX, RESERVE_FRAGMENTS, UPDATE_CONFIG -> Reach.CONTAINED;
                    case OVERWRITE, RESTORE -> Reach.REPLACES;
                    case REWRITE, MERGE, PROJECT, DATA_REPLACEMENT, OPERATION_NOT_SET -> Reach.RESHAPES;
                };
        return new VersionSummary(
                manifest.stamp(),
                manifest.schema(),
                manifest.indexes().stream()
                        .map(index -> new VersionSummary.Segment(index.uuid(), index.name(), index.fieldIds()))
                        .toList(),
                new VersionSummary.Origin(
                        transaction.uuid(),
                        Optional.ofNullable(transaction.properties().get(SEAL)),
                        reach,
                        transaction.indexNames()));
    }
}

package io.squire.be.lance;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.squire.be.error.Failures;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.RowIds;
import io.squire.be.segment.DataPages;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.storage.Storage;
import io.squire.common.Messages;
import io.squire.thrift.TField;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One version of one dataset, and Lance's handles on it, which are opened when first used. Thread-safe until it is closed. */
public final class Snapshot implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Snapshot.class);

    /** For so long a query takes an index's files to be as they were. If they are not, its read fails and it scans. */
    private static final Duration FILES_UNCHANGED = Duration.ofSeconds(5);

    private final Facts facts;
    private final WarmDataset caches;
    private final Datasets datasets;
    private final Closeable afterwards;
    private final Map<Handles.View, Handles.Handle> borrowed = new ConcurrentHashMap<>();
    private boolean closed;

    private record Sequence(List<FragmentEntry.DataFile> files, RowIds.Source source)
            implements DerivedCache.Key<RowIds> {}

    /** It holds for as long as the index's files have these formats. */
    private record Decision(List<SegmentFormat> formats, IndexEligibility eligibility) {}

    /** What is worked out once for all snapshots of a version. Thread-safe. */
    static final class Facts {
        private static final long UNCOUNTED = -1;

        final Layout layout;
        private final NestedColumns nested;
        private final String fingerprint;
        private final Map<String, Decision> decisions = new ConcurrentHashMap<>();
        private final Map<String, IndexDetails> details = new ConcurrentHashMap<>();
        private volatile long rows = UNCOUNTED;

        Facts(Storage storage, Manifest manifest, DataPages pages) throws IOException {
            manifest.checkReadable();
            this.layout = new Layout(storage, manifest);
            this.nested = new NestedColumns(layout, pages);
            Hasher hasher = Hashing.sha256().newHasher();
            hash(layout.schema(), hasher);
            this.fingerprint = hasher.hash().toString();
        }
    }

    Snapshot(Facts facts, WarmDataset caches, Datasets datasets, Closeable afterwards) {
        this.facts = facts;
        this.caches = caches;
        this.datasets = datasets;
        this.afterwards = afterwards;
    }

    public Layout layout() {
        return facts.layout;
    }

    public NestedColumns nested() {
        return facts.nested;
    }

    /** The dataset's directory, or that of its branch. */
    public Storage storage() {
        return layout().storage();
    }

    public Manifest manifest() {
        return layout().manifest();
    }

    public List<TField> schema() {
        return layout().schema();
    }

    /** The version as it is stored. Lance then uses any index it finds, so a query asks {@link #eligibility} first. */
    public Dataset dataset() {
        return handle(new Handles.Stored(layout().stamp()));
    }

    /** Its rows without any index. A row's id is its address, also where the dataset has stable ones. */
    public Dataset unindexed() {
        return handle(new Handles.Unindexed(layout().stamp()));
    }

    /** The same with the deleted rows. */
    public Dataset undeleted() {
        return handle(new Handles.Undeleted(layout().stamp()));
    }

    /** Opens the version again, for work that outlasts this snapshot; empty if the dataset was recreated. */
    public Callable<Optional<Snapshot>> opener() {
        return () -> datasets.open(storage(), manifest(), () -> {});
    }

    /** True only if all that was read certainly is of this version: Lance has read nothing, or it is still the latest. */
    public boolean isCertain() throws IOException {
        return borrowed.isEmpty() || datasets.latest().isUnchanged(storage(), layout().stamp());
    }

    /** An index by itself. A search gives its entries as they are: deleted, moved and doubled ones too. */
    public Dataset only(IndexEligibility index) {
        return handle(
                new Handles.OnlyIndex(index.segments(), facts.fingerprint, layout().isReadInPlace(index.format())));
    }

    public BufferAllocator allocator() {
        return datasets.allocator();
    }

    public DerivedCache derived() {
        return datasets.derived();
    }

    /** Apart from the rest, since every search adds to it. */
    public DerivedCache pageOrders() {
        return datasets.pageOrders();
    }

    /** Of a fragment, in a table that has stable ones. */
    public RowIds rowIds(int id) throws IOException {
        FragmentEntry fragment = layout().fragment(id).orElseThrow();
        return derived()
                .get(
                        new Sequence(fragment.files(), fragment.rowIds()),
                        () -> RowIds.read(storage(), fragment.rowIds()),
                        ids -> ids.bytes() + fragment.rowIds().inline().size());
    }

    /** Changes whenever a field's id, name, type or nullability does. */
    public String fingerprint() {
        return facts.fingerprint;
    }

    public long rows() {
        if (facts.rows == Facts.UNCOUNTED) {
            facts.rows = layout().fragments().stream().mapToLong(this::rowsOf).sum();
        }
        return facts.rows;
    }

    /** The indexes whose first segment passes a test, by name. */
    public List<IndexEligibility> eligibility(Predicate<IndexEntry> wanted) throws IOException {
        List<IndexEligibility> found = new ArrayList<>();
        for (List<IndexEntry> segments : layout().indexes()) {
            if (wanted.test(segments.get(0))) {
                List<SegmentFormat> formats = layout().formats(segments, datasets.formats(), FILES_UNCHANGED);
                found.add(facts.decisions
                        .compute(
                                segments.get(0).name(),
                                (name, last) -> last != null && last.formats().equals(formats)
                                        ? last
                                        : new Decision(formats, IndexEligibility.decide(layout(), segments, formats)))
                        .eligibility());
            }
        }
        return found;
    }

    public IndexDetails index(String name) {
        IndexDetails details = facts.details.get(name);
        if (details == null) {
            details = IndexDetails.of(this, name);
            // A failure to read them may pass.
            if (details.type().isPresent()) {
                facts.details.put(name, details);
            }
        }
        return details;
    }

    /** After a failed read: Lance may have cached what it saw of a file that is then put right. */
    public void dropCaches() {
        caches.retire();
    }

    /** Logs why an index could not be read, and drops what Lance has cached of it. */
    public void indexFailed(Exception cause) {
        LOG.warn(
                "A query failed in an index: {}",
                Messages.clean(Failures.scrub(Failures.explain(cause), storage().options())));
        dropCaches();
    }

    /** Without the deleted ones. Asking Lance for the metadata of a fragment that lacks a count would abort the process. */
    public long rowsOf(FragmentEntry fragment) {
        return fragment.rows()
                .orElseGet(
                        () -> new Fragment(unindexed(), new FragmentMetadata(fragment.id(), List.of(), 0L, null, null))
                                .countRows());
    }

    @Override
    public void close() throws IOException {
        if (!closed) {
            closed = true;
            caches.leave(borrowed.values());
            afterwards.close();
        }
    }

    private Dataset handle(Handles.View view) {
        return borrowed.computeIfAbsent(view, first -> {
                    try {
                        return caches.borrow(layout(), view);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                })
                .dataset();
    }

    private static void hash(List<TField> fields, Hasher hasher) {
        hasher.putInt(fields.size());
        for (TField field : fields) {
            hasher.putInt(field.getId()).putBoolean(field.isNullable()).putInt(field.getDimension());
            for (String text : List.of(field.getName(), field.getSql_type(), field.getNative_type())) {
                hasher.putInt(text.length()).putUnencodedChars(text);
            }
            hash(field.isSetChildren() ? field.getChildren() : List.of(), hasher);
        }
    }
}

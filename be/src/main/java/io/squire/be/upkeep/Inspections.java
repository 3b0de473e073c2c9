package io.squire.be.upkeep;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.squire.be.dataset.Descriptions;
import io.squire.be.error.Failures;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.Layout;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.Refs;
import io.squire.be.manifest.TransactionEntry;
import io.squire.be.manifest.VersionHint;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.ColumnPb;
import io.squire.be.proto.ManifestPb;
import io.squire.be.segment.DataPages;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.storage.Storage;
import io.squire.common.Statuses;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TIndexEntry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds to the answer of {@code lance_describe} what keeping a table and its indexes takes. Thread-safe. */
public final class Inspections {
    private static final Logger LOG = LoggerFactory.getLogger(Inspections.class);

    /** Watching looks at a table many times a second, but at its indexes' files only so often. */
    private static final Duration FILES_WATCHED = Duration.ofSeconds(5);

    private static final String COMPACTION_KEYS = "lance.compaction.";

    private final SegmentFormats formats;
    private final Shapes shapes;

    public Inspections(SegmentFormats formats, DataPages pages) {
        this.shapes = new Shapes(pages);
        this.formats = formats;
    }

    /** Opens no Lance handle, so that watching many tables evicts no cache. */
    private TDescribeResult ofLatest(Storage dataset, TDescribeRequest request) throws IOException {
        Layout latest = new Layout(dataset, new Versions(dataset).latest());
        return add(
                new TDescribeResult(Statuses.ok())
                        .setStamp(latest.stamp())
                        .setFields(request.isWith_fields() ? latest.schema() : null),
                latest,
                request);
    }

    private TDescribeResult add(TDescribeResult result, Snapshot snapshot, TDescribeRequest request)
            throws IOException {
        if (request.isSetExamine()) {
            Examiner.examine(snapshot, formats, request.getExamine()).ifPresent(result::setExamination);
        }
        if (request.isExamine_all()) {
            for (TIndexEntry index : result.getIndexes()) {
                Examiner.examine(snapshot, formats, index.getName())
                        .ifPresent(found -> result.putToExaminations(index.getName(), found));
            }
        }
        return add(result, snapshot.layout(), request);
    }

    private TDescribeResult add(TDescribeResult result, Layout table, TDescribeRequest request) throws IOException {
        repairHint(table);
        result.setStable_row_ids(table.hasStableRowIds())
                .setOldest_file_format(table.manifest().hasOldestFileFormat());
        table.manifest().body().getConfigMap().forEach((key, value) -> {
            if (key.startsWith(COMPACTION_KEYS)) {
                result.putToCompaction_config(key.substring(COMPACTION_KEYS.length()), value);
            }
        });
        if (request.isWith_health()) {
            result.setHealth(new Healths(table)
                    .all(formats, request.isManifest_only() ? FILES_WATCHED : Duration.ZERO, request.isWith_sizes()));
        }
        if (request.isSetExpected()) {
            new Absences(table.storage(), table.manifest()).explain(request.getExpected(), result);
        }
        if (request.isWith_shape()) {
            shapes.add(result, table, request.isWith_sizes());
        }
        if (request.isWith_metadata()) {
            addMetadata(result, table.manifest().body());
        }
        if (request.isWith_tags()) {
            result.setTags(Refs.allTags(table.storage())).setBranches(Refs.allBranches(table.storage()));
        }
        return request.isWith_versions() ? result.setVersions(Shapes.history(table.storage())) : result;
    }

    /** Release 0.2.0 left the hint behind its commits. A table that another program wrote last is only read. */
    private static void repairHint(Layout table) {
        try {
            if (table.manifest().transaction().properties().containsKey(TransactionEntry.BY_SQUIRE)) {
                new VersionHint(table.storage()).repair(table.stamp().getVersion());
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.warn(
                    "Cannot repair the version hint of {}: {}",
                    table.storage().uri(),
                    Failures.scrub(Failures.explain(e), table.storage().options()));
        }
    }

    private static void addMetadata(TDescribeResult result, ManifestPb manifest) {
        result.setSchema_metadata(Maps.transformValues(manifest.getSchemaMetadataMap(), ByteString::toStringUtf8));
        for (ColumnPb column : manifest.getColumnsList()) {
            if (column.getMetadataCount() > 0) {
                result.putToField_metadata(
                        column.getId(), Maps.transformValues(column.getMetadataMap(), ByteString::toStringUtf8));
            }
        }
    }

    @CanIgnoreReturnValue
    public TDescribeResult describe(Datasets datasets, Storage dataset, TDescribeRequest request) throws IOException {
        if (request.isManifest_only()) {
            return ofLatest(dataset, request);
        }
        try (Snapshot snapshot = datasets.open(dataset, request.getVersion())) {
            return add(Descriptions.of(snapshot, request.isWith_indexes()), snapshot, request);
        }
    }
}

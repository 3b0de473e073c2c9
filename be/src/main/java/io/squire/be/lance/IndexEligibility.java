package io.squire.be.lance;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableSet;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.text.TextSettings;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * What one index may answer at one version. This is the only place that decides it, whoever built the index. It goes by
 * what the tests have shown Lance 7 to read rightly, and anything else is scanned.
 *
 * @param format that of its first segment
 * @param covered the table's fragments whose rows it holds
 * @param ineligibility why no query may use it, as a clause
 * @param corruption what only a whole build mends, as a clause
 */
public record IndexEligibility(
        List<IndexEntry> segments,
        SegmentFormat format,
        RoaringBitmap covered,
        Optional<String> ineligibility,
        Optional<String> corruption) {
    static final String LATER_FORMAT = "it is in a format that Lance 7 does not read";

    /** A later Lance changes what codes mean without a new version, and says so only in a further key. */
    private static final ImmutableSet<String> QUANTISER_KEYS = ImmutableSet.of(
            "dim",
            "dimension",
            "nbits",
            "num_bits",
            "num_sub_vectors",
            "codebook_position",
            "codebook_tensor",
            "transposed",
            "bounds",
            "code_dim",
            "packed",
            "rotate_mat_position",
            "fast_rotation_signs",
            "rotation_type");

    /** Takes all segments of one index, and the format of each. */
    static IndexEligibility decide(Layout table, List<IndexEntry> segments, List<SegmentFormat> formats) {
        RoaringBitmap covered = new RoaringBitmap();
        boolean moved = false;
        for (IndexEntry segment : segments) {
            covered.or(table.coveredBy(segment));
            moved |= table.wasMovedPast(segment);
        }
        Optional<String> corruption = corruption(segments, formats);
        Optional<String> ineligibility = corruption;
        for (int i = 0; i < segments.size() && ineligibility.isEmpty(); i++) {
            ineligibility = ineligibility(table, segments.get(i), formats.get(i));
        }
        if (ineligibility.isEmpty()
                && formats.stream().map(IndexEligibility::shared).distinct().count() > 1) {
            ineligibility = Optional.of("its segments were built with different settings");
        }
        // A search leaves the moved rows to a scan, but Lance's filters cannot be kept from following them.
        if (ineligibility.isEmpty() && moved && formats.get(0) instanceof SegmentFormat.Scalar) {
            ineligibility = Optional.of("a compaction has put off remapping it");
        }
        return new IndexEligibility(segments, formats.get(0), covered, ineligibility, corruption);
    }

    public String name() {
        return segments.get(0).name();
    }

    /** For a vector index whose files could be read. */
    public SegmentFormat.Vector vectorFormat() {
        return (SegmentFormat.Vector) format;
    }

    public boolean hasGraph() {
        return vectorFormat().kind().properties().contains(IndexProperty.HNSW_M);
    }

    /** Empty if the table no longer has it. */
    public Optional<FieldPath> column(Layout table) {
        return table.columnOf(segments.get(0));
    }

    /** For a query that would have used it. */
    public Optional<String> warning() {
        return ineligibility.map(this::scanned);
    }

    /** For a query in which it failed. Lance's own words would tell a user nothing. */
    public String failureWarning() {
        return Messages.clean("Index '" + name() + "' could not be read, so the rows were scanned; run CHECK INDEX");
    }

    private String scanned(String reason) {
        return Messages.clean("Index '%s' was not used, so the rows were scanned: %s; %s"
                .formatted(
                        name(),
                        reason,
                        corruption.isPresent()
                                ? "run BUILD INDEX"
                                : "to use an index, define it anew with CREATE OR REPLACE INDEX"));
    }

    private static Optional<String> corruption(List<IndexEntry> segments, List<SegmentFormat> formats) {
        for (SegmentFormat format : formats) {
            if (format instanceof SegmentFormat.Broken broken) {
                return Optional.of(broken.reason());
            }
        }
        for (int i = 0; i < segments.size(); i++) {
            if (formats.get(i) instanceof SegmentFormat.Text text
                    && new TextIndexEligibility(segments.get(i), text.tokenizer()).isOutdated()) {
                return Optional.of("it holds the terms of an earlier Lance or Squire, so LanceDB misses rows in it");
            }
        }
        return segments.size() > 1
                        && formats.get(0) instanceof SegmentFormat.Scalar scalar
                        && scalar.kind().segments() == IndexKind.Segments.ONE_FOR_SAFETY
                ? Optional.of(
                        "it is in several segments, so another program may find and delete rows by their old values")
                : Optional.empty();
    }

    private static Optional<String> ineligibility(Layout table, IndexEntry segment, SegmentFormat format) {
        if (segment.message().getFragments().isEmpty()) {
            return Optional.of("it does not record which rows it covers");
        }
        Optional<FieldPath> column = segment.fieldIds().size() == 1
                ? FieldPath.byId(table.schema(), segment.fieldIds().get(0))
                : Optional.empty();
        if (column.isEmpty()) {
            return Optional.of("it is not on exactly one of the table's columns");
        }
        if (format instanceof SegmentFormat.Scalar scalar) {
            return tooNew(scalar.kind(), segment)
                    .or(() -> scalarDoubt(table, scalar.kind(), column.get().leaf()));
        } else if (format instanceof SegmentFormat.Text text) {
            return tooNew(IndexKind.INVERTED, segment)
                    .or(() -> new TextIndexEligibility(segment, text.tokenizer()).ineligibility());
        } else if (format instanceof SegmentFormat.Vector vector) {
            return table.isHidden(segment, vector)
                    ? Optional.of(
                            "on an object store, and for IVF_RQ, Lance 7 searches only the first index of a vector column")
                    : tooNew(vector.kind(), segment).or(() -> vectorDoubt(vector));
        }
        return Optional.of("its type or format is not one that Squire knows");
    }

    private static Optional<String> tooNew(IndexKind kind, IndexEntry segment) {
        return Optional.of(LATER_FORMAT).filter(reason -> segment.message().getFormatVersion() > kind.formatVersion());
    }

    private static Optional<String> scalarDoubt(Layout table, IndexKind kind, TField column) {
        // It caches each value's rows under the value's text, which leaves out the time of day and all but the first
        // bytes.
        TField key = column.isSetChildren() && kind == IndexKind.LABEL_LIST
                ? column.getChildren().get(0)
                : column;
        if ((kind == IndexKind.BITMAP || kind == IndexKind.LABEL_LIST)
                && (key.getKind() == TTypeKind.VARBINARY
                        || (key.getKind() == TTypeKind.DATE
                                && !key.getNative_type().equals("date<day>")))) {
            return Optional.of("Lance 7 confuses similar values of this type in a " + kind);
        }
        if (kind.isInexact() && table.manifest().hasOldestFileFormat()) {
            return Optional.of("Lance crashes on a " + kind + " in the legacy file format");
        }
        return table.hasStableRowIds() && kind.rowIds() == IndexKind.RowIds.ADDRESSES
                ? Optional.of("Lance 7 loses rows in a " + kind + " under stable row ids")
                : Optional.empty();
    }

    private static Optional<String> vectorDoubt(SegmentFormat.Vector vector) {
        for (Map.Entry<String, JsonNode> property : vector.quantiser().properties()) {
            boolean asInLance7 = property.getKey().equals("query_estimator")
                    && property.getValue().asText().equals("residual_query");
            if (!asInLance7 && !QUANTISER_KEYS.contains(property.getKey())) {
                return Optional.of(LATER_FORMAT);
            }
        }
        boolean dot = vector.metric().equals("dot");
        boolean misranked = switch (vector.kind()) {
            case IVF_RQ -> vector.quantiser().path("num_bits").asInt() != 1;
            case IVF_SQ, IVF_HNSW_SQ -> dot;
            case IVF_PQ -> dot && vector.quantiser().path("nbits").asInt() != Byte.SIZE;
            default -> false;
        };
        return Optional.of("Lance 7 ranks its codes wrongly").filter(reason -> misranked);
    }

    /** What the segments of an index must agree in. */
    private static Object shared(SegmentFormat format) {
        if (format instanceof SegmentFormat.Text text) {
            return new TextSettings(text.tokenizer());
        }
        return format instanceof SegmentFormat.Vector vector ? List.of(vector.kind(), vector.metric()) : format;
    }
}

package io.squire.be.search;

import com.fasterxml.jackson.databind.JsonNode;
import io.squire.be.error.BackendException;
import io.squire.be.lance.DerivedCache;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.text.Scripts;
import io.squire.be.text.TextSettings;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.thrift.TTextSearch;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * How the text searches of a column are served.
 *
 * @param eligibility its index, if it has one
 * @param searched the fragments in which rows are to be found
 * @param onlyCovered whether the user asked to skip the others
 */
record TextIndex(
        FieldPath column,
        Optional<IndexEligibility> eligibility,
        TextSettings settings,
        boolean isSigned,
        RoaringBitmap searched,
        boolean onlyCovered) {
    private static final long ANALYSIS_BYTES = 16 << 10;

    private record AnalysisKey(String segment, boolean fromFiles) implements DerivedCache.Key<Analysis> {}

    private record Analysis(TextSettings settings, boolean signed) {
        static Analysis of(JsonNode stored) {
            return new Analysis(new TextSettings(stored), TextSettings.isSigned(stored));
        }
    }

    /** Of several, the first by name, so that a rebuild does not change which. */
    static TextIndex of(Snapshot snapshot, FieldPath column, TTextSearch asked) throws IOException {
        IndexEligibility eligibility =
                snapshot.eligibility(index -> columnOf(snapshot, index).equals(Optional.of(column))).stream()
                        .findFirst()
                        .orElse(null);
        if (eligibility == null) {
            if (!asked.isScan_unindexed()) {
                throw lacking("Column " + column.dotted(), "");
            }
            return new TextIndex(
                    column,
                    Optional.empty(),
                    TextSettings.ofDefaultIndex(),
                    true,
                    asked.isIndex_only()
                            ? new RoaringBitmap()
                            : snapshot.layout().fragmentsBeside(new RoaringBitmap()),
                    asked.isIndex_only());
        }
        Analysis analysis = snapshot.derived()
                .get(
                        new AnalysisKey(
                                eligibility.segments().get(0).uuid(),
                                eligibility.format() instanceof SegmentFormat.Text),
                        () -> Analysis.of(
                                SegmentFormats.tokenizer(eligibility.segments().get(0), eligibility.format())),
                        known -> ANALYSIS_BYTES);
        TextSettings settings = analysis.settings();
        settings.unsupported().ifPresent(what -> {
            throw BackendException.invalid(
                    "Index '%s' uses %s, which Squire does not have; search with the program that built it, or define it anew with CREATE OR REPLACE INDEX"
                            .formatted(eligibility.name(), what));
        });
        RoaringBitmap unindexed = snapshot.layout().fragmentsBeside(eligibility.covered());
        if (!unindexed.isEmpty() && !asked.isIndex_only() && !asked.isScan_unindexed()) {
            throw BackendException.invalid(
                    "Index '%s' leaves %d of the table's fragments unindexed; run BUILD INDEX, or leave out coverage_mode to have them scanned"
                            .formatted(eligibility.name(), unindexed.getCardinality()));
        }
        return new TextIndex(
                column,
                Optional.of(eligibility),
                settings,
                analysis.signed(),
                asked.isIndex_only() ? eligibility.covered() : RoaringBitmap.or(eligibility.covered(), unindexed),
                asked.isIndex_only());
    }

    /** LanceDB's ICU finds other words than Squire's wherever a dictionary decides, so Squire could miss rows. */
    void requireReadable(String query) {
        if (settings.usesIcu() && Scripts.needsDictionary(query)) {
            throw BackendException.invalid(
                    ("Index '%s' uses the tokenizer %s, whose words in Chinese, Japanese, Thai and other scripts without spaces Squire cannot reproduce;"
                                    + " define it anew with CREATE OR REPLACE INDEX, after which Squire finds such words, or search with the program that built it")
                            .formatted(eligibility.orElseThrow().name(), settings.tokenizer()));
        }
    }

    /** All that have one. */
    static List<FieldPath> columns(Snapshot snapshot) {
        List<FieldPath> columns = snapshot.layout().indexes().stream()
                .flatMap(segments -> columnOf(snapshot, segments.get(0)).stream())
                .distinct()
                .toList();
        if (columns.isEmpty()) {
            throw lacking("The table", "name a column to search, or ");
        }
        return columns;
    }

    private static Optional<FieldPath> columnOf(Snapshot snapshot, IndexEntry index) {
        boolean text = (index.type().isEmpty() ? snapshot.index(index.name()).type() : Optional.of(index.type()))
                .flatMap(IndexKind::named)
                .equals(Optional.of(IndexKind.INVERTED));
        return snapshot.layout().columnOf(index).filter(column -> text);
    }

    private static BackendException lacking(String subject, String alternative) {
        return BackendException.invalid(subject + " has no full-text index in this version; " + alternative
                + "make one with CREATE INDEX ... USING INVERTED");
    }
}

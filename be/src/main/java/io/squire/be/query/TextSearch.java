package io.squire.be.query;

import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Coverage;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.thrift.TTextSearch;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.ScanOptions;

/** A checked full-text search. It needs an index, although Lance would search without one, by other rules. */
final class TextSearch implements Ranking {
    private static final int MAX_EXPANSIONS = 50;

    private final Snapshot snapshot;
    private final TTextSearch asked;
    private final FieldPath column;
    private final String index;
    private final Coverage coverage;

    TextSearch(Snapshot snapshot, TTextSearch asked, FieldPath column) {
        this.snapshot = snapshot;
        this.asked = asked;
        this.column = column;
        checkSettings();
        this.index = index(snapshot, column);
        this.coverage = snapshot.coverage(index);
        if (asked.isSetPhrase_slop()
                && !snapshot.index(index).json().path("with_position").asBoolean(true)) {
            throw BackendException.invalid("Index '" + index
                    + "' holds no word positions, which a phrase needs; rebuild it with \"with_position\"=\"true\"");
        }
        if (!coverage.missing().isEmpty() && !asked.isIndex_only()) {
            throw BackendException.invalid(
                    "Index '%s' leaves %d of the table's fragments unindexed; run BUILD INDEX, or skip them with \"coverage_mode\"=\"index_only\""
                            .formatted(index, coverage.missing().size()));
        }
        boolean narrowed = (asked.isSetFilter() && asked.isPrefilter())
                || !coverage.missing().isEmpty();
        if (narrowed && snapshot.manifest().segmentsOf(index).size() > 1) {
            throw BackendException.invalid(
                    "Index '" + index
                            + "' has several segments, and Lance 7 would lose the rows of all but one under a filter or index_only; rebuild it with CREATE OR REPLACE INDEX");
        }
    }

    @Override
    public String rankColumn() {
        return Columns.SCORE;
    }

    @Override
    public boolean isOrdered() {
        return true;
    }

    @Override
    public long mostHits() {
        return Math.min(asked.getTop_k(), snapshot.rows());
    }

    @Override
    public Batches hits(List<String> columns) throws IOException {
        ScanOptions.Builder options =
                new ScanOptions.Builder().batchSize(QueryPlan.BATCH_ROWS).columns(columns);
        // Lance sizes its heap by the limit.
        options.fullTextQuery(query()).limit(Math.max(1, mostHits()));
        if (asked.getOffset() > 0) {
            options.offset(Math.min(asked.getOffset(), snapshot.rows()));
        }
        if (asked.isSetFilter() && asked.isPrefilter()) {
            options.filter(asked.getFilter()).prefilter(true);
        }
        if (!coverage.missing().isEmpty()) {
            options.fragmentIds(coverage.covered()).prefilter(true);
        }
        return Batches.scan(snapshot.dataset(), options);
    }

    @Override
    public Stream<String> conditions() {
        return Stream.ofNullable(asked.isPrefilter() ? null : asked.getFilter());
    }

    @Override
    public String describe() {
        return "Full-text search (index=%s): column=%s, query_type=%s, top_k=%d, offset=%d%s"
                .formatted(
                        index,
                        column.dotted(),
                        asked.isSetPhrase_slop() ? "phrase" : "match",
                        asked.getTop_k(),
                        asked.getOffset(),
                        coverage.missing().isEmpty()
                                ? ""
                                : ", skipped_fragments=" + coverage.missing().size());
    }

    @Override
    public Optional<String> warning() {
        return Optional.empty();
    }

    private FullTextQuery query() {
        if (asked.isSetPhrase_slop()) {
            return FullTextQuery.phrase(asked.getQuery(), column.dotted(), asked.getPhrase_slop());
        }
        FullTextQuery.Operator operator = asked.isAll_words() ? FullTextQuery.Operator.AND : FullTextQuery.Operator.OR;
        // Without a stated fuzziness, Lance chooses one from the length of each word.
        return FullTextQuery.match(asked.getQuery(), column.dotted(), 1, Optional.of(0), MAX_EXPANSIONS, operator, 0);
    }

    private void checkSettings() {
        Filters.check(asked.getFilter());
        if (asked.getQuery().isBlank() || asked.getTop_k() < 1 || asked.getOffset() < 0 || asked.getPhrase_slop() < 0) {
            throw BackendException.invalid(
                    "A search needs a query, a top_k of at least 1, and no negative offset or slop");
        }
        if (mostHits() + Math.min(asked.getOffset(), snapshot.rows()) > MAX_CANDIDATES) {
            throw BackendException.invalid(
                    "The search would rank more than " + MAX_CANDIDATES + " rows; lower top_k or offset");
        }
    }

    private static String index(Snapshot snapshot, FieldPath column) {
        List<String> names = snapshot.indexesOn(column.leaf().getId()).stream()
                .filter(name ->
                        snapshot.index(name).type().flatMap(IndexKind::named).equals(Optional.of(IndexKind.INVERTED)))
                .toList();
        if (names.isEmpty()) {
            throw BackendException.invalid("Column " + column.dotted()
                    + " has no full-text index in this version; make one with CREATE INDEX ... USING INVERTED");
        }
        if (names.size() > 1) {
            throw BackendException.invalid(
                    "Column " + column.dotted() + " has several full-text indexes, " + names + "; drop all but one");
        }
        return names.get(0);
    }
}

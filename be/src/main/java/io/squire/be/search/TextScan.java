package io.squire.be.search;

import io.squire.be.arrow.MemberBatch;
import io.squire.be.lance.Batches;
import io.squire.be.lance.DerivedCache;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.RowAddress;
import io.squire.be.proto.DeletionsPb;
import io.squire.be.text.Analyzer;
import io.squire.be.text.Documents;
import io.squire.be.text.TextSettings;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.arrow.vector.UInt8Vector;
import org.roaringbitmap.RoaringBitmap;

/** Reads a column's texts as terms. It keeps those of small fragments, so that new rows are analysed once and not at each search. */
public final class TextScan {
    private static final int BATCH_ROWS = 2048;

    private final Snapshot snapshot;
    private final FieldPath column;
    private final Analyzer analyzer;
    private final Runnable check;

    /** Is given some rows after the other, and returns whether it wants more. */
    interface Sink {
        boolean accept(Documents rows) throws IOException;
    }

    private record Analysed(
            int id, List<FragmentEntry.DataFile> files, DeletionsPb deletions, int field, TextSettings settings)
            implements DerivedCache.Key<List<Documents>> {}

    /** @param check throws if the query is no longer wanted */
    public TextScan(Snapshot snapshot, FieldPath column, Analyzer analyzer, Runnable check) {

        this.snapshot = snapshot;
        this.column = column;
        this.analyzer = analyzer;
        this.check = check;
    }

    /** The live ones among at least one row, in the given order. */
    public Documents rows(long[] addresses) throws IOException {
        return all(Batches.take(snapshot, addresses, List.of(column)));
    }

    void fragments(RoaringBitmap fragments, Sink sink) throws IOException {
        RoaringBitmap unread = new RoaringBitmap();
        for (int id : fragments) {
            Optional<List<Documents>> kept = snapshot.derived().find(key(id));
            if (kept.isEmpty()) {
                unread.add(id);
            }
            for (Documents rows : kept.orElse(List.of())) {
                if (!sink.accept(rows)) {
                    return;
                }
            }
        }
        if (!unread.isEmpty()) {
            read(unread, sink);
        }
    }

    private void read(RoaringBitmap fragments, Sink sink) throws IOException {
        Keeper keeper = new Keeper();
        try (Batches batches = LanceScan.of(column)
                .withAddresses(true)
                .inFragments(fragments)
                .batchRows(BATCH_ROWS)
                .open(snapshot)) {
            while (batches.next()) {
                UInt8Vector addresses = batches.addresses();
                for (int start = 0, end = 0; start < batches.rows(); start = end) {
                    int fragment = RowAddress.fragment(addresses.get(start));
                    while (end < batches.rows() && RowAddress.fragment(addresses.get(end)) == fragment) {
                        end++;
                    }
                    Documents.Builder some = new Documents.Builder(analyzer);
                    add(batches, start, end, some);
                    Documents rows = some.build();
                    keeper.add(fragment, rows, end - start);
                    if (!sink.accept(rows)) {
                        return;
                    }
                }
            }
        }
    }

    private Documents all(Batches read) throws IOException {
        Documents.Builder rows = new Documents.Builder(analyzer);
        try (Batches batches = read) {
            while (batches.next()) {
                add(batches, 0, batches.rows(), rows);
            }
        }
        return rows.build();
    }

    private void add(Batches batch, int from, int to, Documents.Builder into) throws IOException {
        check.run();
        MemberBatch texts = new MemberBatch(batch.column(0));
        UInt8Vector addresses = batch.addresses();
        for (int row = from; row < to; row++) {
            into.add(addresses.get(row), texts.texts(row));
        }
    }

    private Analysed key(int id) {
        FragmentEntry fragment = snapshot.layout().fragment(id).orElseThrow();
        return new Analysed(
                id,
                fragment.files(),
                fragment.message().getDeletions(),
                column.leaf().getId(),
                analyzer.settings());
    }

    /** Gathers one fragment after the other, and keeps each that is whole and small enough. */
    private final class Keeper {
        private final List<Documents> parts = new ArrayList<>();
        private int fragment = -1;
        private long rows;
        private long bytes;

        void add(int id, Documents part, int rowsRead) {
            if (id != fragment) {
                fragment = id;
                parts.clear();
                rows = 0;
                bytes = 0;
            }
            rows += rowsRead;
            bytes += part.bytes();
            if (bytes > snapshot.derived().maxValueBytes()) {
                parts.clear();
                return;
            }
            parts.add(part);
            if (snapshot.layout().fragment(id).orElseThrow().rows().equals(OptionalLong.of(rows))) {
                snapshot.derived().put(key(id), List.copyOf(parts), bytes);
            }
        }
    }
}

package io.squire.be.build;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Ordering;
import com.google.common.primitives.Longs;
import io.squire.be.arrow.MemberBatch;
import io.squire.be.lance.Batches;
import io.squire.be.lance.Widths;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.proto.DetailsPb;
import io.squire.be.proto.TextDetailsPb;
import io.squire.be.text.IndexedText;
import io.squire.be.text.TextSettings;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.index.Index;
import org.lance.index.IndexType;

/**
 * Builds an INVERTED index with the terms that LanceDB would write. A segment consists of parts, and reuses those of
 * the segment that it replaces, so only new rows are analysed.
 */
final class TextBuilder implements IndexBuilder {
    private static final long BATCH_BYTES = 8 << 20;
    private static final int MAX_BATCH_ROWS = 8192;

    /** Each thread builds parts of its own, and every part slows a search a little. */
    private static final int ROWS_A_THREAD = 250_000;

    private static final int MAX_THREADS = 8;

    /** A new part takes in each old one that is at most so many times as large as what it has gathered, so parts stay few. */
    private static final int RATIO = 4;

    /** Parts are built in at most this share of the heap. */
    private static final int HEAP_SHARE = 4;

    private static final long MAX_PART_BYTES = 1 << 30;

    /** Parts of so many rows are left as they are. Merging them would cost much, and might not give fewer. */
    private static final int LARGE_PART_ROWS = 1 << 20;

    private static final String DETAILS_TYPE = "/lance.table.InvertedIndexDetails";

    @Override
    public Index build(BuildOrder order) throws IOException {
        order.progress().at("building", 0);
        ObjectNode stored = TextSettings.toStore(ScalarParameters.options(order.spec()));
        TextSettings settings = new TextSettings(stored);
        TextSegment files = new TextSegment(
                order.home(), order.uuid(), stored, order.snapshot().allocator());
        List<IndexEntry> earlier = order.replaced().segments();
        Optional<List<TextSegment.Stored>> parts =
                earlier.size() == 1 ? files.partsOf(earlier.get(0).uuid()) : Optional.empty();
        PendingRows pending = parts.isEmpty() ? PendingRows.all(order) : adopt(order, parts.get(), files);
        order.replaced().noteRead(analyse(order, pending, settings, files));
        files.finish();
        return Index.builder()
                .uuid(UUID.fromString(order.uuid()))
                .name(order.uuid())
                .fields(List.of(order.column().leaf().getId()))
                .fragments(order.fragmentIds())
                .indexType(IndexType.INVERTED)
                .indexVersion(TextSegment.INDEX_VERSION)
                .indexDetails(DetailsPb.newBuilder()
                        .setType(DETAILS_TYPE)
                        .setContent(details(settings).toByteString())
                        .build()
                        .toByteArray())
                .build();
    }

    /** Reuses the parts that are worth keeping and hold no row that is gone. Returns the rows that those lack. */
    private static PendingRows adopt(BuildOrder order, List<TextSegment.Stored> parts, TextSegment files)
            throws IOException {
        ReplacedSegments.Moves moves =
                order.replaced().moves(order, order.replaced().segments());
        for (TextSegment.Stored part :
                Ordering.<Integer>natural().onResultOf(TextSegment.Stored::rows).sortedCopy(parts)) {
            boolean absorbed = part.rows() < LARGE_PART_ROWS && part.rows() <= RATIO * moves.pending.size();
            if (!absorbed && moves.changesNothing()) {
                files.adopt(part, Optional.empty());
                continue;
            }
            LongStream.Builder read = LongStream.builder();
            part.forEachRowId(order.snapshot().allocator(), read);
            long[] ids = read.build().toArray();
            long[] newIds = LongStream.of(ids)
                    .map(moves::newId)
                    .filter(id -> id != ReplacedSegments.GONE)
                    .toArray();
            if (absorbed || newIds.length < ids.length) {
                moves.readAgain(newIds);
            } else {
                files.adopt(part, Arrays.equals(ids, newIds) ? Optional.empty() : Optional.of(moves::newId));
            }
        }
        return moves.pending;
    }

    /** Returns how many rows there were. */
    private static long analyse(BuildOrder order, PendingRows pending, TextSettings settings, TextSegment files)
            throws IOException {
        int threads = (int) Longs.constrainToRange(
                pending.size() / ROWS_A_THREAD,
                1,
                Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors()));
        long mostHeap = Math.min(MAX_PART_BYTES, Runtime.getRuntime().maxMemory() / HEAP_SHARE / threads);
        boolean lists = order.column().leaf().isSetChildren();
        List<IndexedText> parts =
                Stream.generate(() -> new IndexedText(settings)).limit(threads).toList();
        long rows = 0;
        try (Batches batches = pending.scan(order, batchRows(order))) {
            while (batches.next()) {
                MemberBatch texts = new MemberBatch(batches.column(0));
                UInt8Vector ids = batches.rowIds();
                UInt8Vector addresses = batches.addresses();
                int[] wanted = IntStream.range(0, batches.rows())
                        .filter(row -> pending.contains(addresses.get(row)))
                        .toArray();
                IntStream.range(0, threads).parallel().forEach(thread -> {
                    for (int at = thread * wanted.length / threads; at < (thread + 1) * wanted.length / threads; at++) {
                        // LanceDB takes a NULL list for an empty text, which the raw tokenizer indexes.
                        if (lists || !texts.isNull(wanted[at])) {
                            parts.get(thread).add(ids.get(wanted[at]), texts.texts(wanted[at]));
                        }
                    }
                });
                for (IndexedText part : parts) {
                    if (part.heapBytes() > mostHeap) {
                        files.add(part.finish());
                    }
                }
                rows += wanted.length;
                order.progress().at("building", Progress.BUILT * (double) rows / (double) pending.size());
            }
        }
        for (IndexedText part : parts) {
            files.add(part.finish());
        }
        return rows;
    }

    /** A part's size is looked at between batches, so those must be small beside the heap. */
    private static int batchRows(BuildOrder order) {
        long width = Widths.atMost(
                order.snapshot().layout(), List.of(order.column().fields().get(0)));
        return (int) Longs.constrainToRange(BATCH_BYTES / (1 + width), 1, MAX_BATCH_ROWS);
    }

    /** What the manifest keeps of a text index's settings. */
    private static TextDetailsPb details(TextSettings settings) {
        return TextDetailsPb.newBuilder()
                .setTokenizer(settings.tokenizer())
                .setLanguage('"' + settings.language() + '"')
                .setWithPosition(settings.withPositions())
                .setMaxTokenLength(settings.maxLength())
                .setLowerCase(settings.lowerCase())
                .setStem(settings.stem())
                .setRemoveStopWords(settings.dropsStopWords())
                .setAsciiFolding(settings.asciiFolding())
                .setMinNgramLength(settings.minNgram())
                .setMaxNgramLength(settings.maxNgram())
                .setPrefixOnly(settings.prefixOnly())
                .build();
    }
}

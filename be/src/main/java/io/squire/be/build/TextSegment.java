package io.squire.be.build;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Protos;
import io.squire.be.segment.IndexFile;
import io.squire.be.segment.SegmentFiles;
import io.squire.be.storage.Storage;
import io.squire.be.text.PostingBlocks;
import io.squire.be.text.TextPart;
import io.squire.be.text.TextSettings;
import io.squire.be.text.VocabularyWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.UInt4Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IntsRef;
import org.lance.file.LanceFileWriter;
import org.roaringbitmap.RoaringBitmap;

/** Writes the files of an INVERTED segment. Each part has three: its rows, its terms and their postings. */
final class TextSegment {
    static final int INDEX_VERSION = 2;

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String FILE_FORMAT = "2.0";
    private static final String METADATA = "metadata.lance";
    private static final String ROWS = "docs";
    private static final String TERMS = "tokens";
    private static final String POSTINGS = "invert";
    private static final String PARTS = "partitions";
    private static final String SETTINGS = "params";

    /** Holds the segment's own UUID, so it is wrong or gone once another program has rewritten the segment. */
    private static final String SIGNATURE = "squire_segment";

    private static final int BATCH_BYTES = 2 << 20;
    private static final int BATCH_ROWS = 1 << 16;
    private static final ArrowType UINT32 = new ArrowType.Int(Integer.SIZE, false);
    private static final ArrowType UINT64 = new ArrowType.Int(Long.SIZE, false);
    private static final ImmutableList<Field> ROW_FIELDS =
            ImmutableList.of(Field.notNullable("_rowid", UINT64), Field.notNullable("_num_tokens", UINT32));

    private final Storage dataset;
    private final String segment;
    private final ObjectNode settings;
    private final boolean withPositions;
    private final BufferAllocator allocator;
    private final List<Integer> parts = new ArrayList<>();
    private boolean regular = true;

    /** A part of a committed segment. */
    record Stored(SegmentFiles files, int number, int rows) {
        void forEachRowId(BufferAllocator allocator, LongConsumer each) throws IOException {
            files.read(name(number, ROWS), allocator, batch -> {
                UInt8Vector ids = (UInt8Vector) batch.getVector(0);
                for (int row = 0; row < batch.getRowCount(); row++) {
                    each.accept(ids.get(row));
                }
            });
        }
    }

    /** @param settings in Lance's spelling */
    TextSegment(Storage dataset, String segment, ObjectNode settings, BufferAllocator allocator) {
        this.dataset = dataset;
        this.segment = segment;
        this.settings = settings;
        this.withPositions = new TextSettings(settings).withPositions();
        this.allocator = allocator;
    }

    /** Empty unless this class wrote that segment, with the same settings. */
    Optional<List<Stored>> partsOf(String other) throws IOException {
        SegmentFiles files = new SegmentFiles(dataset, other);
        Map<String, String> metadata = files.metadata(METADATA);
        if (!other.equals(metadata.get(SIGNATURE)) || !settings.toString().equals(metadata.get(SETTINGS))) {
            return Optional.empty();
        }
        List<Stored> stored = new ArrayList<>();
        for (int number : JSON.readValue(metadata.get(PARTS), int[].class)) {
            stored.add(new Stored(files, number, files.rows(name(number, ROWS), allocator)));
        }
        return Optional.of(stored);
    }

    /** Reuses a part as it is, or with the new ids of its rows. */
    void adopt(Stored part, Optional<LongUnaryOperator> newIds) throws IOException {
        regular = regular && part.files().hasOnlyRegularWords();
        int number = next();
        for (String kind : newIds.isEmpty() ? List.of(ROWS, TERMS, POSTINGS) : List.of(TERMS, POSTINGS)) {
            dataset.link(part.files().path(name(part.number(), kind)), path(name(number, kind)));
        }
        if (newIds.isPresent()) {
            file(name(number, ROWS))
                    .write(
                            ROW_FIELDS,
                            Map.of(),
                            (writer, unused) -> part.files().read(name(part.number(), ROWS), allocator, batch -> {
                                UInt8Vector ids = (UInt8Vector) batch.getVector(0);
                                for (int row = 0; row < batch.getRowCount(); row++) {
                                    ids.set(row, newIds.get().applyAsLong(ids.get(row)));
                                }
                                writer.write(batch);
                            }));
        }
    }

    void add(TextPart part) throws IOException {
        regular &= part.isRegular();
        if (part.rows() > 0) {
            int number = next();
            writeRows(number, part);
            writeTerms(number, writePostings(number, part));
        }
    }

    void finish() throws IOException {
        Map<String, String> metadata = new HashMap<>(codecs());
        metadata.putAll(Map.of(
                PARTS,
                JSON.writeValueAsString(parts),
                SETTINGS,
                settings.toString(),
                "token_set_format",
                "fst",
                SIGNATURE,
                segment));
        if (regular) {
            metadata.put(SegmentFiles.ONLY_REGULAR_WORDS, segment);
        }
        file(METADATA)
                .write(
                        List.of(Field.notNullable("deleted_fragments", ArrowType.Binary.INSTANCE)),
                        metadata,
                        (writer, batch) -> {
                            ((VarBinaryVector) batch.getVector(0))
                                    .setSafe(
                                            0, Protos.bytes(new RoaringBitmap()).toByteArray());
                            batch.setRowCount(1);
                            writer.write(batch);
                        });
    }

    private void writeRows(int number, TextPart part) throws IOException {
        file(name(number, ROWS)).write(ROW_FIELDS, Map.of(), (writer, batch) -> {
            for (int first = 0; first < part.rows(); first += BATCH_ROWS) {
                int count = Math.min(BATCH_ROWS, part.rows() - first);
                UInt8Vector ids = (UInt8Vector) batch.getVector(0);
                UInt4Vector lengths = (UInt4Vector) batch.getVector(1);
                ids.allocateNew(count);
                lengths.allocateNew(count);
                for (int row = 0; row < count; row++) {
                    ids.set(row, part.rowId(first + row));
                    lengths.set(row, part.length(first + row));
                }
                batch.setRowCount(count);
                writer.write(batch);
            }
        });
    }

    private void writeTerms(int number, List<BytesRef> terms) throws IOException {
        List<Field> fields = List.of(
                Field.notNullable("_token_fst_bytes", ArrowType.LargeBinary.INSTANCE),
                Field.notNullable("_token_next_id", UINT32),
                Field.notNullable("_token_total_length", UINT64));
        file(name(number, TERMS)).write(fields, Map.of(), (writer, batch) -> {
            ((LargeVarBinaryVector) batch.getVector(0)).setSafe(0, VocabularyWriter.write(terms));
            ((UInt4Vector) batch.getVector(1)).setSafe(0, terms.size());
            ((UInt8Vector) batch.getVector(2))
                    .setSafe(0, terms.stream().mapToLong(term -> term.length).sum());
            batch.setRowCount(1);
            writer.write(batch);
        });
    }

    /** Returns the terms, in the order of their postings. */
    private List<BytesRef> writePostings(int number, TextPart part) throws IOException {
        List<Field> fields = new ArrayList<>(List.of(
                list("_posting", ArrowType.LargeBinary.INSTANCE),
                Field.notNullable("_max_score", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)),
                Field.notNullable("_length", UINT32)));
        if (withPositions) {
            fields.add(Field.notNullable("_compressed_position", ArrowType.LargeBinary.INSTANCE));
            fields.add(list("_position_block_offset", UINT32));
        }
        List<BytesRef> terms = new ArrayList<>();
        file(name(number, POSTINGS)).write(fields, codecs(), (writer, batch) -> {
            PostingBatches batches = new PostingBatches(writer, batch);
            terms.addAll(part.drain(batches));
            batches.flush();
        });
        return terms;
    }

    /** Has a row for each term. */
    private final class PostingBatches implements TextPart.Sink {
        private final LanceFileWriter writer;
        private final VectorSchemaRoot batch;
        private int row;
        private long bytes;

        PostingBatches(LanceFileWriter writer, VectorSchemaRoot batch) {
            this.writer = writer;
            this.batch = batch;
        }

        @Override
        public void accept(PostingBlocks postings) throws IOException {
            if (row == 0) {
                batch.allocateNew();
            }
            BytesRef blocks = postings.blocks();
            IntsRef starts = postings.blockStarts();
            ListVector lists = (ListVector) batch.getVector(0);
            for (int first = lists.startNewValue(row), i = 0; i < starts.length; i++) {
                int end = i + 1 < starts.length ? starts.ints[i + 1] : blocks.length;
                ((LargeVarBinaryVector) lists.getDataVector())
                        .setSafe(first + i, blocks.bytes, starts.ints[i], end - starts.ints[i]);
            }
            lists.endValue(row, starts.length);
            ((Float4Vector) batch.getVector(1)).setSafe(row, postings.bestScore());
            ((UInt4Vector) batch.getVector(2)).setSafe(row, postings.rows());
            if (withPositions) {
                ((LargeVarBinaryVector) batch.getVector(3))
                        .setSafe(row, postings.positions().bytes, 0, postings.positions().length);
                ListVector offsets = (ListVector) batch.getVector(4);
                for (int first = offsets.startNewValue(row), i = 0; i < starts.length; i++) {
                    ((UInt4Vector) offsets.getDataVector()).setSafe(first + i, postings.positionStarts().ints[i]);
                }
                offsets.endValue(row, starts.length);
            }
            bytes += blocks.length + postings.positions().length;
            if (++row == BATCH_ROWS || bytes >= BATCH_BYTES) {
                flush();
            }
        }

        void flush() throws IOException {
            if (row > 0) {
                batch.setRowCount(row);
                writer.write(batch);
            }
            row = 0;
            bytes = 0;
        }
    }

    private Map<String, String> codecs() {
        Map<String, String> codecs = new HashMap<>(Map.of("posting_tail_codec", "varint_delta_v1"));
        if (withPositions) {
            codecs.putAll(Map.of("positions_layout", "shared_stream_v2", "positions_codec", "packed_delta_v1"));
        }
        return codecs;
    }

    private int next() {
        parts.add(parts.size());
        return parts.size() - 1;
    }

    private static Field list(String name, ArrowType item) {
        return new Field(name, FieldType.notNullable(ArrowType.List.INSTANCE), List.of(Field.nullable("item", item)));
    }

    private static String name(int part, String kind) {
        return "part_" + part + "_" + kind + ".lance";
    }

    private String path(String name) {
        return IndexEntry.directory(segment) + "/" + name;
    }

    private IndexFile file(String name) {
        return new IndexFile(dataset.lanceUri() + "/" + path(name), dataset.options(), FILE_FORMAT, allocator);
    }
}

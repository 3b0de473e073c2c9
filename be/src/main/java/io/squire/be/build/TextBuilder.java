package io.squire.be.build;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.squire.be.arrow.MemberBatch;
import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.proto.DetailsPb;
import io.squire.be.proto.TextDetailsPb;
import io.squire.be.segment.SegmentFiles;
import io.squire.be.storage.Storage;
import io.squire.be.text.IndexedText;
import io.squire.be.text.TextSettings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.IndexType;

/**
 * Builds an INVERTED index with the terms that LanceDB would write. Squire analyses the rows into a scratch dataset, and
 * Lance 7 indexes that. The files then get the table's row ids and the index's true settings.
 */
final class TextBuilder implements IndexBuilder {
    private static final double NANOS_PER_TEXT = 20_000;
    private static final int BATCH_ROWS = 2048;
    private static final String TEXT = "text";
    private static final String ROW_ID = "row_id";

    @Override
    public Index build(BuildOrder order) throws IOException {
        order.progress().whileComputing("building", 0, order.rows() * NANOS_PER_TEXT);
        ObjectNode settings = TextSettings.toStore(ScalarParameters.options(order.spec()));
        IndexedText analysis = new IndexedText(settings);
        BufferAllocator allocator = order.snapshot().allocator();
        String directory = IndexEntry.directory(order.uuid());
        // Under the segment's own directory, it is discarded with a killed build.
        Storage scratch = order.storage().workspace(directory + "/text");
        try (Batches rows = LanceScan.of(order.column())
                        .withRowIds(true)
                        .inFragments(order.fragmentIds())
                        .batchRows(BATCH_ROWS)
                        .open(order.snapshot().dataset());
                Dataset analysed = Dataset.write()
                        .allocator(allocator)
                        .reader(new AnalysedRows(rows, order.column().leaf().isSetChildren(), analysis, allocator))
                        .uri(scratch.lanceUri())
                        .storageOptions(scratch.options())
                        .dataStorageVersion(SegmentFiles.FORMAT)
                        // In one fragment, a row's address is its position.
                        .maxRowsPerFile(Integer.MAX_VALUE)
                        .maxBytesPerFile(Long.MAX_VALUE)
                        .execute()) {
            Index built = analysed.createIndex(
                    order.options(TEXT, IndexType.INVERTED, ScalarParameters.of(order.spec(), analysis.buildSettings()))
                            .build());
            SegmentFiles files = new SegmentFiles(scratch, order.uuid());
            for (String file : files.sizes().keySet()) {
                if (file.endsWith("docs.lance")) {
                    files.rewrite(file, allocator, Map.of(), batch -> restoreRowIds(batch, analysed));
                }
            }
            files.rewrite("metadata.lance", allocator, Map.of("params", settings.toString()), batch -> {});
            order.storage().copyFrom(scratch, directory);
            return Index.builder()
                    .uuid(built.uuid())
                    .name(built.name())
                    .fields(List.of(order.column().leaf().getId()))
                    .fragments(order.fragmentIds())
                    .indexType(built.indexType())
                    .indexVersion(built.indexVersion())
                    .indexDetails(DetailsPb.parseFrom(built.indexDetails().orElseThrow()).toBuilder()
                            .setContent(details(new TextSettings(settings)).toByteString())
                            .build()
                            .toByteArray())
                    .build();
        } finally {
            scratch.delete("");
        }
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

    private static void restoreRowIds(VectorSchemaRoot documents, Dataset analysed) throws IOException {
        UInt8Vector ids = (UInt8Vector) documents.getVector("_rowid");
        List<Long> positions =
                IntStream.range(0, documents.getRowCount()).mapToObj(ids::get).toList();
        try (ArrowReader taken = analysed.take(positions, List.of(ROW_ID))) {
            for (int row = 0; taken.loadNextBatch(); ) {
                UInt8Vector original = (UInt8Vector) taken.getVectorSchemaRoot().getVector(0);
                for (int i = 0; i < original.getValueCount(); i++) {
                    ids.set(row++, original.get(i));
                }
            }
        }
    }

    /** Ends with a row of NULLs, since Lance writes no index files for a dataset without rows. */
    private static final class AnalysedRows extends ArrowReader {
        private final Batches source;
        private final IndexedText analysis;
        private final boolean lists;
        private boolean ended;

        AnalysedRows(Batches source, boolean lists, IndexedText analysis, BufferAllocator allocator) {
            super(allocator);
            this.source = source;
            this.lists = lists;
            this.analysis = analysis;
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            if (ended) {
                return false;
            }
            VectorSchemaRoot batch = getVectorSchemaRoot();
            batch.allocateNew();
            ended = !source.next();
            if (!ended) {
                fill((LargeVarCharVector) batch.getVector(TEXT), (UInt8Vector) batch.getVector(ROW_ID));
            }
            batch.setRowCount(ended ? 1 : source.rows());
            return true;
        }

        private void fill(LargeVarCharVector analysed, UInt8Vector ids) throws IOException {
            MemberBatch texts = new MemberBatch(source.column(0));
            UInt8Vector sourceIds = source.rowIds();
            for (int row = 0; row < source.rows(); row++) {
                ids.setSafe(row, sourceIds.get(row));
                // LanceDB takes a NULL list for an empty text, which the raw tokenizer indexes.
                Optional<String> text = texts.isNull(row) && !lists ? Optional.empty() : analysis.of(texts.texts(row));
                if (text.isPresent()) {
                    analysed.setSafe(row, text.get().getBytes(StandardCharsets.UTF_8));
                }
            }
        }

        @Override
        public long bytesRead() {
            return 0;
        }

        @Override
        protected Schema readSchema() {
            return new Schema(List.of(
                    Field.nullable(TEXT, ArrowType.LargeUtf8.INSTANCE),
                    Field.nullable(ROW_ID, new ArrowType.Int(Long.SIZE, false))));
        }

        @Override
        protected void closeReadSource() {}
    }
}

package io.squire.be.text;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.BytesTermAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.index.FieldInvertState;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.util.BytesRef;

/** Builds one Lucene segment on the heap, as {@link LuceneFields} describes. It holds nothing but heap. Used by one thread. */
public final class LuceneWriter {
    private final Directory files = new ByteBuffersDirectory();
    private final IndexWriter writer;
    private final Tokens terms = new Tokens();
    private final Tokens words = new Tokens();
    private final List<Field> document;
    private int rows;

    public LuceneWriter() throws IOException {
        writer = new IndexWriter(
                files,
                new IndexWriterConfig()
                        .setSimilarity(new ExactLengths())
                        .setMaxBufferedDocs(Integer.MAX_VALUE)
                        .setRAMBufferSizeMB(IndexWriterConfig.DISABLE_AUTO_FLUSH)
                        .setMergePolicy(NoMergePolicy.INSTANCE)
                        .setUseCompoundFile(false));
        FieldType withPositions = new FieldType();
        withPositions.setIndexOptions(IndexOptions.DOCS_AND_FREQS_AND_POSITIONS);
        FieldType counted = new FieldType();
        counted.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
        counted.setOmitNorms(true);
        document = List.of(
                new Field(LuceneFields.TERMS, terms, withPositions), new Field(LuceneFields.WORDS, words, counted));
    }

    /** Appends so many rows. The address of each of the documents is its place among them. */
    public void add(Documents some, int count) throws IOException {
        terms.use(some, word -> LuceneFields.term(word.term()));
        // No prefix finds a word that an index would lack.
        words.use(some, word -> LuceneFields.word(Analyzer.isIndexed(word.term()) ? word.plain() : "", word.term()));
        for (int row = 0, next = 0; row < count; row++) {
            if (next < some.size() && some.address(next) == row) {
                terms.select(next);
                words.select(next++);
                writer.addDocument(document);
            } else {
                writer.addDocument(List.of());
            }
        }
        rows += count;
    }

    public int rows() {
        return rows;
    }

    public long heapBytes() {
        return writer.ramBytesUsed();
    }

    /** The segment's files by name. At least one row must have been added. */
    public Map<String, byte[]> finish() throws IOException {
        writer.close();
        Map<String, byte[]> all = new TreeMap<>();
        for (String name : files.listAll()) {
            try (IndexInput in = files.openInput(name, IOContext.READONCE)) {
                byte[] content = new byte[Math.toIntExact(in.length())];
                in.readBytes(content, 0, content.length);
                all.put(name, content);
            }
        }
        return all;
    }

    /** The tokens of one row, which are analysed already. */
    private static final class Tokens extends TokenStream {
        private final BytesTermAttribute term = addAttribute(BytesTermAttribute.class);
        private final PositionIncrementAttribute step = addAttribute(PositionIncrementAttribute.class);
        private BytesRef[] spellings = {};
        private int[] starts = {};
        private int[] tokens = {};
        private int[] positions = {};
        private int at;
        private int end;
        private int position;

        void use(Documents rows, Function<Documents.Word, BytesRef> spelling) {
            spellings = rows.words.stream().map(spelling).toArray(BytesRef[]::new);
            starts = rows.starts;
            tokens = rows.tokens;
            positions = rows.positions;
        }

        void select(int row) {
            at = starts[row];
            end = starts[row + 1];
            position = -1;
        }

        @Override
        public boolean incrementToken() {
            if (at == end) {
                return false;
            }
            term.setBytesRef(spellings[tokens[at]]);
            step.setPositionIncrement(positions[at] - position);
            position = positions[at++];
            return true;
        }
    }

    /** Lucene's own similarities round a length to one byte, which would give other scores than a scan. */
    private static final class ExactLengths extends Similarity {
        @Override
        public long computeNorm(FieldInvertState state) {
            return state.getLength();
        }

        @Override
        public SimScorer scorer(float boost, CollectionStatistics collection, TermStatistics... terms) {
            throw new UnsupportedOperationException("A search brings its own scorer");
        }
    }
}

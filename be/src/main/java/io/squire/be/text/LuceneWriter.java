package io.squire.be.text;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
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
import org.jspecify.annotations.Nullable;

/** Builds one Lucene segment on the heap, as {@link LuceneFields} describes. It holds nothing but heap. Used by one thread. */
public final class LuceneWriter {
    private final Directory files = new ByteBuffersDirectory();
    private final IndexWriter writer;
    private final Tokens terms = new Tokens();
    private final Tokens words = new Tokens();
    private final Tokens aliases = new Tokens();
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
        FieldType located = new FieldType(withPositions);
        located.setOmitNorms(true);
        document = List.of(
                new Field(LuceneFields.TERMS, terms, withPositions),
                new Field(LuceneFields.WORDS, words, counted),
                new Field(LuceneFields.ALIASES, aliases, located));
    }

    /** Appends so many rows. The address of each of the documents is its place among them. */
    public void add(Documents some, int count) throws IOException {
        use(some, word -> true, word -> true);
        for (int row = 0, next = 0; row < count; row++) {
            if (next < some.size() && some.address(next) == row) {
                append(next++);
            } else {
                writer.addDocument(List.of());
                rows++;
            }
        }
    }

    /** Appends the chosen ones of the documents, with only what an index of Lance's lacks of them. */
    void addIrregular(Documents some, int[] chosen) throws IOException {
        use(some, word -> word.cut() != Words.Cut.BOTH, word -> !word.isRegular());
        for (int row : chosen) {
            append(row);
        }
    }

    private void use(Documents some, Predicate<Documents.Word> withTerm, Predicate<Documents.Word> withWord) {
        terms.use(some, withTerm, word -> LuceneFields.term(word.term()));
        words.use(some, withWord, LuceneFields::word);
        aliases.use(some, Documents.Word::hasAlias, LuceneFields::alias);
    }

    private void append(int row) throws IOException {
        terms.select(row);
        words.select(row);
        aliases.select(row);
        writer.addDocument(document);
        rows++;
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
        /** By the number of each word; null for one that is left out. */
        private @Nullable BytesRef[] spellings = {};

        private int[] starts = {};
        private int[] tokens = {};
        private int[] positions = {};
        private int at;
        private int end;
        private int position;

        void use(Documents rows, Predicate<Documents.Word> wanted, Function<Documents.Word, BytesRef> spelling) {
            spellings = new BytesRef[rows.words.size()];
            for (int number = 0; number < spellings.length; number++) {
                if (wanted.test(rows.words.get(number))) {
                    spellings[number] = spelling.apply(rows.words.get(number));
                }
            }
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
            while (at < end && spellings[tokens[at]] == null) {
                at++;
            }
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

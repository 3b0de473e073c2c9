package io.squire.be.text;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.store.ByteBuffersDataInput;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.ByteBuffersIndexInput;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;

/** What a {@link LuceneWriter} has built, read in place from buffers that its owner keeps. Thread-safe. */
public final class LuceneSegment {
    final IndexSearcher searcher;
    final LeafReaderContext leaf;

    public LuceneSegment(Map<String, ByteBuffer> files) throws IOException {
        DirectoryReader reader = DirectoryReader.open(new Buffers(files));
        this.leaf = requireNonNull(Iterables.getOnlyElement(reader.leaves()));
        this.searcher = new IndexSearcher(reader);
        searcher.setQueryCache(null);
    }

    public int rows() {
        return leaf.reader().maxDoc();
    }

    private static final class Buffers extends FilterDirectory {
        private final Map<String, ByteBuffer> files;

        Buffers(Map<String, ByteBuffer> files) {
            super(new ByteBuffersDirectory());
            this.files = files;
        }

        @Override
        public String[] listAll() {
            return files.keySet().stream().sorted().toArray(String[]::new);
        }

        @Override
        public IndexInput openInput(String name, IOContext context) throws IOException {
            ByteBuffer content = files.get(name);
            if (content == null) {
                throw new NoSuchFileException(name);
            }
            return new ByteBuffersIndexInput(new ByteBuffersDataInput(List.of(content)), name);
        }
    }
}

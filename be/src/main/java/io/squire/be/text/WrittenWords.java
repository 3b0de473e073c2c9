package io.squire.be.text;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.lucene.util.ByteBlockPool;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;
import org.apache.lucene.util.BytesRefHash;
import org.apache.lucene.util.Counter;

/** The words of some rows that differ from their stems. An index has only the stems, which hide a typo in an ending. Immutable. */
public final class WrittenWords {
    /** A longer word is no variant of any. */
    private static final int MAX_CHARS = 256;

    private final Vocabulary words;

    private WrittenWords(Vocabulary words) {
        this.words = words;
    }

    public long bytes() {
        return words.size();
    }

    /** The terms of the words that are near. */
    public Set<String> terms(Variants typos, Analyzer analyzer) {
        Set<String> near = new HashSet<>();
        words.collect(typos.candidates().runAutomaton, typos::admitsWritten, Integer.MAX_VALUE, near);
        return near.stream()
                .flatMap(word -> analyzer.indexedTerm(word).stream())
                .collect(Collectors.toSet());
    }

    /** Used by one thread. */
    public static final class Builder {
        private final Analyzer analyzer;
        private final Counter bytes = Counter.newCounter();
        private final BytesRefHash seen = new BytesRefHash(
                new ByteBlockPool(new ByteBlockPool.DirectTrackingAllocator(bytes)),
                BytesRefHash.DEFAULT_CAPACITY,
                new BytesRefHash.DirectBytesStartArray(BytesRefHash.DEFAULT_CAPACITY, bytes));
        private final BytesRefBuilder scratch = new BytesRefBuilder();
        private final Set<BytesRef> stemmed = new TreeSet<>();

        public Builder(Analyzer analyzer) {
            this.analyzer = analyzer;
        }

        public void add(String text) {
            Words.ofLance(text, analyzer.settings(), (word, start, position, cut) -> {
                scratch.copyChars(word);
                if (word.length() <= MAX_CHARS && seen.add(scratch.get()) >= 0) {
                    String plain = analyzer.plain(word);
                    if (analyzer.indexedTerm(word)
                            .filter(term -> !term.equals(plain))
                            .isPresent()) {
                        stemmed.add(new BytesRef(plain));
                    }
                }
            });
        }

        public long heapBytes() {
            return bytes.get() + 96L * stemmed.size();
        }

        public WrittenWords build() {
            return new WrittenWords(
                    Vocabulary.of(VocabularyWriter.write(List.copyOf(stemmed))).orElseThrow());
        }
    }
}

package io.squire.be.text;

import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import org.apache.lucene.index.ImpactsEnum;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.SlowImpactsEnum;
import org.apache.lucene.index.TermState;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IntsRefBuilder;
import org.apache.lucene.util.LSBRadixSorter;
import org.apache.lucene.util.StringHelper;
import org.apache.lucene.util.packed.PackedInts;
import org.jspecify.annotations.Nullable;

/** The rows of a Lucene segment that count for one slot of a query, and how often. */
sealed interface SlotPostings {
    /** The flags are those of {@link PostingsEnum}. */
    PostingsEnum open(int flags) throws IOException;

    /** The same with the bounds by which a search skips rows. */
    ImpactsEnum openWithImpacts() throws IOException;

    int rows();

    /**
     * Empty if no row does.
     *
     * @param terms over {@link LuceneFields#TERMS}; the slots of one search share it
     */
    static Optional<SlotPostings> of(TextQuery.Slot slot, LeafReader reader, TermsEnum terms) throws IOException {
        BytesRef own = LuceneFields.term(slot.word().term());
        boolean occurs = terms.seekExact(own);
        Optional<SlotPostings> alone =
                occurs ? Optional.of(new OfTerm(terms, own, terms.termState(), terms.docFreq())) : Optional.empty();
        if (slot.variants().isEmpty()) {
            return alone;
        }
        Variants variants = slot.variants().get();
        Merger merger = new Merger();
        if (variants.prefix().isPresent()) {
            BytesRef prefix = new BytesRef(variants.prefix().get());
            BytesRef ofOwnTerm = LuceneFields.word("", slot.word().term());
            TermsEnum words = Terms.getTerms(reader, LuceneFields.WORDS).iterator();
            for (BytesRef word = words.seekCeil(prefix) == TermsEnum.SeekStatus.END ? null : words.term();
                    word != null && StringHelper.startsWith(word, prefix);
                    word = words.next()) {
                if (!StringHelper.endsWith(word, ofOwnTerm)) {
                    merger.add(words);
                }
            }
        } else {
            TermsEnum near = variants.terms().getTermsEnum(Terms.getTerms(reader, LuceneFields.TERMS));
            for (BytesRef term = near.next(); term != null; term = near.next()) {
                String text = term.utf8ToString();
                if (!term.equals(own)
                        && Analyzer.isIndexed(text)
                        && variants.isMeant().test(text)) {
                    merger.add(near);
                }
            }
        }
        if (merger.tokens.length() == 0) {
            return alone;
        }
        if (occurs) {
            merger.add(terms);
        }
        return Optional.of(merger.finish(reader.maxDoc()));
    }

    record OfTerm(TermsEnum terms, BytesRef term, TermState state, int rows) implements SlotPostings {
        @Override
        public PostingsEnum open(int flags) throws IOException {
            terms.seekExact(term, state);
            return terms.postings(null, flags);
        }

        @Override
        public ImpactsEnum openWithImpacts() throws IOException {
            terms.seekExact(term, state);
            return terms.impacts(PostingsEnum.FREQS);
        }
    }

    /** The postings of several terms, added up. They have no positions. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Merged(int[] documents, int[] counts, int rows) implements SlotPostings {
        @Override
        public PostingsEnum open(int flags) {
            return new PostingsEnum() {
                private int at = -1;

                @Override
                public int docID() {
                    return at < 0 ? -1 : at < rows ? documents[at] : NO_MORE_DOCS;
                }

                @Override
                public int nextDoc() {
                    at++;
                    return docID();
                }

                @Override
                public int advance(int target) {
                    int found = Arrays.binarySearch(documents, Math.min(at + 1, rows), rows, target);
                    at = found < 0 ? -found - 1 : found;
                    return docID();
                }

                @Override
                public long cost() {
                    return rows;
                }

                @Override
                public int freq() {
                    return counts[at];
                }

                @Override
                public int nextPosition() {
                    return -1;
                }

                @Override
                public int startOffset() {
                    return -1;
                }

                @Override
                public int endOffset() {
                    return -1;
                }

                @Override
                public @Nullable BytesRef getPayload() {
                    return null;
                }
            };
        }

        @Override
        public ImpactsEnum openWithImpacts() {
            return new SlowImpactsEnum(open(PostingsEnum.FREQS));
        }
    }

    /** Reads one term at a time, so that a prefix of many words needs no reader for each. */
    final class Merger {
        /** The row of each. */
        private final IntsRefBuilder tokens = new IntsRefBuilder();

        private @Nullable PostingsEnum reused;

        private void add(TermsEnum term) throws IOException {
            PostingsEnum postings = term.postings(reused, PostingsEnum.FREQS);
            reused = postings;
            for (int row = postings.nextDoc(); row != DocIdSetIterator.NO_MORE_DOCS; row = postings.nextDoc()) {
                for (int count = postings.freq(); count > 0; count--) {
                    tokens.append(row);
                }
            }
        }

        private Merged finish(int segmentRows) {
            int[] documents = tokens.ints();
            new LSBRadixSorter().sort(PackedInts.bitsRequired(segmentRows), documents, tokens.length());
            int[] counts = new int[tokens.length()];
            int rows = 0;
            for (int at = 0; at < counts.length; at++) {
                if (rows == 0 || documents[rows - 1] != documents[at]) {
                    documents[rows++] = documents[at];
                }
                counts[rows - 1]++;
            }
            return new Merged(documents, counts, rows);
        }
    }
}

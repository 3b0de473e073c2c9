package io.squire.be.text;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.lucene.index.ImpactsEnum;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.SlowImpactsEnum;
import org.apache.lucene.index.TermState;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.MultiPhraseQuery;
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
        // A word counts once: by its term, or else by its alias, or else by the way it is written.
        Set<BytesRef> own = slot.terms().stream().map(LuceneFields::term).collect(Collectors.toSet());
        Merger merger = new Merger();
        Set<BytesRef> nearTerms = Set.of();
        if (slot.variants().isPresent()) {
            Variants variants = slot.variants().get();
            if (variants.prefix().isPresent()) {
                merger.addPrefixed(new BytesRef(variants.prefix().get()), own, reader);
            } else {
                nearTerms = merger.addNearTerms(variants, own, reader);
                merger.addNearWords(variants, own, nearTerms, reader);
            }
        }
        List<OfTerm> exact = new ArrayList<>();
        TermsEnum aliases = Terms.getTerms(reader, LuceneFields.ALIASES).iterator();
        for (BytesRef term : own) {
            if (terms.seekExact(term)) {
                exact.add(OfTerm.at(terms));
            }
            BytesRef start = LuceneFields.joined(term, new BytesRef());
            for (BytesRef entry = first(aliases, start); startsWith(entry, start); entry = aliases.next()) {
                BytesRef ofWord = LuceneFields.parts(requireNonNull(entry)).get(1);
                if (!own.contains(ofWord) && !nearTerms.contains(ofWord)) {
                    exact.add(OfTerm.at(aliases));
                }
            }
        }
        if (merger.tokens.length() == 0 && exact.size() <= 1) {
            return exact.stream().findFirst().map(SlotPostings.class::cast);
        }
        for (OfTerm term : exact) {
            merger.add(term.open(PostingsEnum.FREQS));
        }
        return Optional.of(merger.finish(reader.maxDoc(), exact));
    }

    private static @Nullable BytesRef first(TermsEnum entries, BytesRef least) throws IOException {
        return entries.seekCeil(least) == TermsEnum.SeekStatus.END ? null : entries.term();
    }

    private static boolean startsWith(@Nullable BytesRef entry, BytesRef start) {
        return entry != null && StringHelper.startsWith(entry, start);
    }

    record OfTerm(TermsEnum terms, BytesRef term, TermState state, int rows) implements SlotPostings {
        static OfTerm at(TermsEnum terms) throws IOException {
            return new OfTerm(terms, BytesRef.deepCopyOf(terms.term()), terms.termState(), terms.docFreq());
        }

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

    /**
     * The postings of several terms, added up.
     *
     * @param exact those that give the positions. A phrase has no variants, so they are then all
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Merged(int[] documents, int[] counts, int rows, List<OfTerm> exact) implements SlotPostings {
        @Override
        public PostingsEnum open(int flags) throws IOException {
            if (PostingsEnum.featureRequested(flags, PostingsEnum.POSITIONS)) {
                List<PostingsEnum> each = new ArrayList<>();
                for (OfTerm term : exact) {
                    each.add(term.open(flags));
                }
                return new MultiPhraseQuery.UnionPostingsEnum(each);
            }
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
        public ImpactsEnum openWithImpacts() throws IOException {
            return new SlowImpactsEnum(open(PostingsEnum.FREQS));
        }
    }

    /** Reads one term at a time, so that a prefix of many words needs no reader for each. */
    final class Merger {
        /** The row of each. */
        private final IntsRefBuilder tokens = new IntsRefBuilder();

        private @Nullable PostingsEnum reused;

        /** Adds the words that begin so, unless one of their terms counts already. */
        private void addPrefixed(BytesRef start, Set<BytesRef> own, LeafReader reader) throws IOException {
            TermsEnum words = Terms.getTerms(reader, LuceneFields.WORDS).iterator();
            for (BytesRef entry = first(words, start); startsWith(entry, start); entry = words.next()) {
                List<BytesRef> parts = LuceneFields.parts(requireNonNull(entry));
                if (!own.contains(parts.get(1)) && !own.contains(Iterables.getLast(parts))) {
                    add(words);
                }
            }
        }

        /** Adds the terms that are near, and returns them. */
        private Set<BytesRef> addNearTerms(Variants variants, Set<BytesRef> own, LeafReader reader) throws IOException {
            Set<BytesRef> added = new HashSet<>();
            TermsEnum near = variants.candidates().getTermsEnum(Terms.getTerms(reader, LuceneFields.TERMS));
            for (BytesRef term = near.next(); term != null; term = near.next()) {
                String text = term.utf8ToString();
                if (!own.contains(term) && Analyzer.isIndexed(text) && variants.admitsTerm(text)) {
                    added.add(BytesRef.deepCopyOf(term));
                    add(near);
                }
            }
            return added;
        }

        /** Adds the words that are near as written, unless one of their terms counts already. */
        private void addNearWords(Variants variants, Set<BytesRef> own, Set<BytesRef> nearTerms, LeafReader reader)
                throws IOException {
            TermsEnum words = variants.candidates().getTermsEnum(Terms.getTerms(reader, LuceneFields.WORDS));
            for (BytesRef entry = words.next(); entry != null; entry = words.next()) {
                List<BytesRef> parts = LuceneFields.parts(entry);
                if (parts.get(0).length > 0
                        && !own.contains(parts.get(1))
                        && !own.contains(Iterables.getLast(parts))
                        && !nearTerms.contains(parts.get(1))
                        && variants.admitsWritten(parts.get(0).utf8ToString())) {
                    add(words);
                }
            }
        }

        private void add(TermsEnum term) throws IOException {
            reused = term.postings(reused, PostingsEnum.FREQS);
            add(reused);
        }

        private void add(PostingsEnum postings) throws IOException {
            for (int row = postings.nextDoc(); row != DocIdSetIterator.NO_MORE_DOCS; row = postings.nextDoc()) {
                for (int count = postings.freq(); count > 0; count--) {
                    tokens.append(row);
                }
            }
        }

        private Merged finish(int segmentRows, List<OfTerm> exact) {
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
            return new Merged(documents, counts, rows, exact);
        }
    }
}

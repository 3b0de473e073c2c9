package io.squire.be.lance;

import com.google.common.primitives.ImmutableIntArray;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.SegmentFiles;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.text.Bm25;
import io.squire.be.text.Vocabulary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.lucene.util.automaton.CompiledAutomaton;

/** Finds terms in a text index, and how many rows hold them. */
public final class IndexTerms {
    private static final String TERMS = "tokens.lance";
    private static final String COLUMN = "_token_fst_bytes";

    private final Snapshot snapshot;
    private final IndexEligibility index;

    private record Parts(IndexEntry segment) implements DerivedCache.Key<List<Part>> {}

    /** @param documentFrequency by the number of each term */
    private record Part(Vocabulary vocabulary, ImmutableIntArray documentFrequency, double rows, double tokens) {
        double holdersOf(String term) {
            return vocabulary.number(term).stream().map(documentFrequency::get).sum();
        }

        long bytes() {
            return vocabulary.size() + (long) Integer.BYTES * documentFrequency.length();
        }
    }

    private record Regular(IndexEntry segment) implements DerivedCache.Key<Boolean> {}

    public IndexTerms(Snapshot snapshot, IndexEligibility index) {
        this.snapshot = snapshot;
        this.index = index;
    }

    /** Whether Squire has built every segment, and found no {@link io.squire.be.text.IrregularWords} in its rows. */
    public boolean isRegular() {
        try {
            for (IndexEntry segment : index.segments()) {
                if (!snapshot.derived()
                        .get(new Regular(segment), () -> files(segment).hasOnlyRegularWords(), any -> 0)) {
                    return false;
                }
            }
            return true;
        } catch (IOException | RuntimeException e) {
            return false;
        }
    }

    /** True also if the terms cannot be read. */
    boolean mayHold(String term) {
        try {
            return parts().stream().anyMatch(part -> part.holdersOf(term) > 0);
        } catch (IOException | RuntimeException e) {
            return true;
        }
    }

    /** Empty if there are more, or the index keeps its terms in a form that cannot be read. */
    Optional<Set<String>> accepted(CompiledAutomaton wanted, Predicate<String> test, int most) {
        Set<String> terms = new TreeSet<>();
        try {
            for (Part part : parts()) {
                part.vocabulary().collect(wanted.runAutomaton, test, most, terms);
            }
        } catch (IOException | RuntimeException e) {
            // The rows are scanned, and show whether storage is at fault.
            return Optional.empty();
        }
        return Optional.of(terms).filter(found -> found.size() <= most);
    }

    /**
     * The statistics of each part of the index, by which Lance scores. Empty if they cannot be read.
     *
     * @param terms for each slot of a query, those that count for it
     */
    public Optional<List<Bm25>> statistics(List<Set<String>> terms) {
        try {
            return Optional.of(parts().stream()
                    .map(part -> new Bm25(
                            part.rows(),
                            part.tokens(),
                            terms.stream()
                                    .mapToDouble(any -> Math.min(
                                            part.rows(),
                                            any.stream()
                                                    .mapToDouble(part::holdersOf)
                                                    .sum()))
                                    .toArray()))
                    .toList());
        } catch (IOException | RuntimeException e) {
            return Optional.empty();
        }
    }

    private List<Part> parts() throws IOException {
        List<Part> all = new ArrayList<>();
        for (IndexEntry segment : index.segments()) {
            all.addAll(snapshot.derived()
                    .get(
                            new Parts(segment),
                            () -> read(segment),
                            parts -> parts.stream().mapToLong(Part::bytes).sum()));
        }
        return all;
    }

    private SegmentFiles files(IndexEntry segment) throws IOException {
        return new SegmentFiles(
                SegmentFormats.home(snapshot.storage(), snapshot.manifest(), segment)
                        .orElseThrow(),
                segment.uuid());
    }

    private List<Part> read(IndexEntry segment) throws IOException {
        SegmentFiles files = files(segment);
        List<Part> parts = new ArrayList<>();
        for (String file : new TreeSet<>(files.sizes().keySet())) {
            if (file.endsWith(TERMS)) {
                parts.add(read(files, file.substring(0, file.length() - TERMS.length())));
            }
        }
        return parts;
    }

    private Part read(SegmentFiles files, String part) throws IOException {
        List<Vocabulary> terms = new ArrayList<>();
        files.read(
                part + TERMS,
                snapshot.allocator(),
                batch -> terms.add(Optional.ofNullable(batch.getVector(COLUMN))
                        .flatMap(column -> Vocabulary.of((byte[]) column.getObject(0)))
                        .orElseThrow(() -> new IOException(part + TERMS + " is damaged, or of another form"))));
        ImmutableIntArray.Builder documentFrequency = ImmutableIntArray.builder();
        files.readCounts(part + "invert.lance", "_length", snapshot.allocator(), documentFrequency::add);
        IntSummaryStatistics lengths = new IntSummaryStatistics();
        files.readCounts(part + "docs.lance", "_num_tokens", snapshot.allocator(), lengths);
        return new Part(terms.get(0), documentFrequency.build().trimmed(), (double) lengths.getCount(), (double)
                lengths.getSum());
    }
}

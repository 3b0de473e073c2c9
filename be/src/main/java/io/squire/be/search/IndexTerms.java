package io.squire.be.search;

import io.squire.be.dataset.Derived;
import io.squire.be.dataset.Snapshot;
import io.squire.be.dataset.Trust;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.SegmentFiles;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.text.Cjk;
import io.squire.be.text.Vocabulary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.ByteRunAutomaton;
import org.apache.lucene.util.automaton.CompiledAutomaton;
import org.apache.lucene.util.automaton.Operations;

/** Finds terms in a text index. */
final class IndexTerms {
    private static final String COLUMN = "_token_fst_bytes";

    private final Snapshot snapshot;
    private final Trust index;

    private record Parts(IndexEntry segment) implements Derived.Key<List<Vocabulary>> {}

    private record HoldsCjk(List<IndexEntry> segments) implements Derived.Key<Boolean> {}

    IndexTerms(Snapshot snapshot, Trust index) {
        this.snapshot = snapshot;
        this.index = index;
    }

    boolean mayHoldCjk() throws IOException {
        return snapshot.derived()
                .get(
                        new HoldsCjk(index.segments()),
                        () -> accepted(Cjk.terms(), 0).isEmpty(),
                        known -> 0);
    }

    /** Empty if there are more, or the index keeps its terms in a form that cannot be read. */
    Optional<Set<String>> accepted(Automaton wanted, int most) {
        ByteRunAutomaton bytes =
                new CompiledAutomaton(Operations.determinize(wanted, Integer.MAX_VALUE), false, false).runAutomaton;
        Set<String> terms = new TreeSet<>();
        try {
            for (IndexEntry segment : index.segments()) {
                for (Vocabulary part : snapshot.derived()
                        .get(
                                new Parts(segment),
                                () -> read(segment),
                                parts -> parts.stream()
                                        .mapToLong(Vocabulary::size)
                                        .sum())) {
                    part.collect(bytes, most, terms);
                }
            }
        } catch (IOException | RuntimeException e) {
            // The rows are scanned, and show whether storage is at fault.
            return Optional.empty();
        }
        return Optional.of(terms).filter(found -> found.size() <= most);
    }

    private List<Vocabulary> read(IndexEntry segment) throws IOException {
        SegmentFiles files = new SegmentFiles(
                SegmentFormats.home(snapshot.storage(), snapshot.manifest(), segment)
                        .orElseThrow(),
                segment.uuid());
        List<Vocabulary> parts = new ArrayList<>();
        for (String file : files.sizes().keySet()) {
            if (file.endsWith("tokens.lance")) {
                files.read(
                        file,
                        snapshot.allocator(),
                        batch -> parts.add(Optional.ofNullable(batch.getVector(COLUMN))
                                .flatMap(column -> Vocabulary.of((byte[]) column.getObject(0)))
                                .orElseThrow(() -> new IOException(file + " is damaged, or of another form"))));
            }
        }
        if (parts.isEmpty()) {
            throw new IOException("The index has no terms");
        }
        return parts;
    }
}

package io.squire.be.check;

import com.google.common.primitives.Longs;
import io.squire.be.arrow.MemberBatch;
import io.squire.be.lance.Batches;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Snapshot;
import io.squire.be.search.IndexReach;
import io.squire.be.search.TextScan;
import io.squire.be.text.Analyzer;
import io.squire.be.text.Documents;
import io.squire.be.text.TextQuery;
import io.squire.be.text.TextSettings;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TIndexVerdict;
import io.squire.thrift.TTextMatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;

/** Checks an INVERTED index on a sample of rows: for words from it, the index must propose the rows that a scan finds. */
final class TextCheck {
    private static final int SAMPLE = 300;
    private static final int WORDS = 24;
    private static final int HITS_PER_WORD = 10;
    private static final int MAX_CHARS = 32 << 20;
    private static final Pattern WORD = Pattern.compile("\\S{1,64}");

    private final Snapshot snapshot;
    private final FieldPath column;
    private final IndexEligibility index;
    private final Analyzer analyzer;

    TextCheck(Snapshot snapshot, FieldPath column, IndexEligibility index, TextSettings settings) {
        this.snapshot = snapshot;
        this.column = column;
        this.index = index;
        this.analyzer = Analyzer.ofIndexedTerms(settings);
    }

    TIndexCheckResult run() throws IOException {
        if (column.leaf().isSetChildren() && !analyzer.settings().findsWords()) {
            return Findings.of(
                    TIndexVerdict.UNCHECKED,
                    "Its files exist, but Squire's queries scan instead, because it joins the texts of each list");
        }
        Map<Long, List<String>> sample = sample();
        List<String> words =
                words(sample.values().stream().flatMap(List::stream).toList());
        if (words.isEmpty()) {
            return Findings.of(TIndexVerdict.UNCHECKED, "Its files exist, but no sampled row has a word to look up");
        }
        Documents.Builder sampled = new Documents.Builder(analyzer);
        sample.forEach(sampled::add);
        Documents rows = sampled.build();
        for (String word : words) {
            check(word, rows);
        }
        return Findings.of(
                TIndexVerdict.OK,
                "%d words find the right rows among %d sampled ones".formatted(words.size(), sample.size()));
    }

    private void check(String word, Documents sampled) throws IOException {
        TextQuery query = query(word);
        IndexReach.Found found =
                Findings.throughIndex(() -> new IndexReach(snapshot, index, column).holding(query, word, analyzer));
        Set<Long> proposed = Set.copyOf(found.addresses());
        List<Documents> checked = new ArrayList<>(List.of(sampled));
        // The index's own best hits are checked too, so that a row found by a word that it no longer holds shows.
        if (!proposed.isEmpty()) {
            checked.add(new TextScan(snapshot, column, analyzer, () -> {})
                    .rows(Longs.toArray(found.addresses().subList(0, Math.min(HITS_PER_WORD, proposed.size())))));
        }
        for (Documents rows : checked) {
            BitSet matching = new BitSet();
            query.visit(rows, (row, counts, length, matches) -> matching.set(row));
            for (int row = 0; row < rows.size(); row++) {
                boolean listed = proposed.contains(rows.address(row));
                if (listed ? !matching.get(row) : matching.get(row) && found.whole()) {
                    throw new Findings.Damage("The word %s %s"
                            .formatted(
                                    Literals.quoted(word),
                                    listed ? "finds a row that does not hold it" : "misses a row that holds it"));
                }
            }
        }
    }

    private TextQuery query(String word) {
        return new TextQuery(new TTextMatch(word), analyzer);
    }

    private List<String> words(Collection<String> sampled) {
        Random random = new Random(snapshot.layout().stamp().getVersion());
        List<String> texts = new ArrayList<>(sampled);
        Collections.shuffle(texts, random);
        return texts.stream()
                .map(text -> WORD.matcher(text).results().limit(SAMPLE).toList())
                .filter(words -> !words.isEmpty())
                .map(words -> words.get(random.nextInt(words.size())).group())
                .distinct()
                .filter(word -> !query(word).words().isEmpty() && query(word).isServedByIndex())
                .limit(WORDS)
                .toList();
    }

    private Map<Long, List<String>> sample() throws IOException {
        Map<Long, List<String>> sample = new LinkedHashMap<>();
        long chars = 0;
        try (Batches batches = RowSample.of(snapshot, column, index.covered(), SAMPLE)) {
            while (batches.next()) {
                MemberBatch texts = new MemberBatch(batches.column(0));
                for (int row = 0; row < batches.rows() && chars < MAX_CHARS; row++) {
                    List<String> own = texts.texts(row);
                    sample.put(batches.addresses().get(row), own);
                    chars += own.stream().mapToLong(String::length).sum();
                }
            }
        }
        return sample;
    }
}

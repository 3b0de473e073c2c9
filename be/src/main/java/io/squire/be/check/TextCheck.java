package io.squire.be.check;

import com.google.common.base.Joiner;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.MemoryDatasets;
import io.squire.be.dataset.Snapshot;
import io.squire.be.segment.SegmentFiles;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TIndexVerdict;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.lance.Dataset;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.ScanOptions;

/**
 * Checks an INVERTED index on a sample of rows. A scan tokenizes by other rules, so the sample is indexed afresh in memory
 * with the index's own tokenizer, and both must find the same rows for words from it.
 */
final class TextCheck {
    private static final int SAMPLE = 300;
    private static final int WORDS = 24;
    private static final int HITS_PER_WORD = 10;
    private static final int MAX_CHARS = 32 << 20;
    private static final String TEXT = "text";
    private static final Pattern WORD = Pattern.compile("\\S{1,64}");

    private final Snapshot snapshot;
    private final FieldPath column;
    private final List<Integer> covered;
    private final Map<Long, String> sample = new LinkedHashMap<>();
    private long chars;

    TextCheck(Snapshot snapshot, FieldPath column, List<Integer> covered) {
        this.snapshot = snapshot;
        this.column = column;
        this.covered = covered;
    }

    TIndexCheckResult run(SegmentFiles files) throws IOException {
        collect(RowSample.of(snapshot, column, covered, SAMPLE));
        List<String> words = words();
        if (words.isEmpty()) {
            return Findings.of(TIndexVerdict.UNCHECKED, "Its files exist, but no sampled row has a word to look up");
        }
        String tokenizer = Findings.throughIndex(files::tokenizer).toString();
        // The index's own best hits join the sample, so that a row found by a word that it no longer holds shows.
        for (String word : words) {
            Findings.throughIndex(
                    () -> collect(inTable(word, HITS_PER_WORD).columns(List.of(column.dotted(), "_score"))));
        }
        List<Long> ids = List.copyOf(sample.keySet());
        String sampled = "_rowid IN (" + Joiner.on(',').join(ids) + ")";
        try (Dataset reference = reference(tokenizer)) {
            for (String word : words) {
                Set<Long> expected = hits(reference, search(word, TEXT, ids.size())).stream()
                        .map(position -> ids.get(position.intValue()))
                        .collect(Collectors.toSet());
                Set<Long> found = Findings.throughIndex(
                        () -> hits(snapshot.dataset(), inTable(word, ids.size()).filter(sampled)));
                if (!found.equals(expected)) {
                    throw new Findings.Damage(
                            "Of %d sampled rows, the index finds others (%d) than hold the word %s (%d)"
                                    .formatted(ids.size(), found.size(), Literals.quoted(word), expected.size()));
                }
            }
        }
        return Findings.of(
                TIndexVerdict.OK,
                "%d words find the right rows among %d sampled ones".formatted(words.size(), ids.size()));
    }

    private List<String> words() {
        Random random = new Random(snapshot.manifest().stamp().getVersion());
        List<String> texts = new ArrayList<>(sample.values());
        Collections.shuffle(texts, random);
        return texts.stream()
                .map(text -> WORD.matcher(text).results().limit(SAMPLE).toList())
                .filter(words -> !words.isEmpty())
                .map(words -> words.get(random.nextInt(words.size())).group())
                .distinct()
                .limit(WORDS)
                .toList();
    }

    /** Adds a scan's rows to the sample, and returns its size. */
    @CanIgnoreReturnValue
    private int collect(ScanOptions.Builder options) throws IOException {
        try (Batches batches = Batches.scan(snapshot.dataset(), options)) {
            while (batches.next()) {
                ValueVector texts = Literals.leaf(batches.column(0));
                for (int row = 0; row < batches.rows() && chars < MAX_CHARS; row++) {
                    String text = Literals.text(texts, row).orElse("");
                    sample.put(batches.rowIds().get(row), text);
                    chars += text.length();
                }
            }
        }
        return sample.size();
    }

    private ScanOptions.Builder inTable(String word, int limit) {
        return search(word, column.dotted(), limit).fragmentIds(covered).prefilter(true);
    }

    private static ScanOptions.Builder search(String word, String column, int limit) {
        return new ScanOptions.Builder()
                .fullTextQuery(FullTextQuery.match(word, column, 1, Optional.of(0), 1, FullTextQuery.Operator.OR, 0))
                .columns(List.of("_score"))
                .withRowId(true)
                .limit(limit);
    }

    private static Set<Long> hits(Dataset dataset, ScanOptions.Builder search) throws IOException {
        Set<Long> hits = new HashSet<>();
        try (Batches batches = Batches.scan(dataset, search)) {
            while (batches.next()) {
                for (int row = 0; row < batches.rows(); row++) {
                    hits.add(batches.rowIds().get(row));
                }
            }
        }
        return hits;
    }

    /** A row's id in it is its position in the sample. */
    private Dataset reference(String tokenizer) throws IOException {
        BufferAllocator allocator = snapshot.dataset().allocator();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (VarCharVector texts = new VarCharVector(TEXT, allocator);
                VectorSchemaRoot batch = VectorSchemaRoot.of(texts);
                ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, bytes)) {
            int row = 0;
            for (String text : sample.values()) {
                texts.setSafe(row++, text.getBytes(StandardCharsets.UTF_8));
            }
            batch.setRowCount(row);
            writer.writeBatch();
        }
        Dataset reference = MemoryDatasets.of(
                new ArrowStreamReader(new ByteArrayInputStream(bytes.toByteArray()), allocator), allocator);
        try {
            IndexParams parameters = IndexParams.builder()
                    .setScalarIndexParams(ScalarIndexParams.create("inverted", tokenizer))
                    .build();
            reference.createIndex(IndexOptions.builder(List.of(TEXT), IndexType.INVERTED, parameters)
                    .build());
            return reference;
        } catch (RuntimeException e) {
            reference.close();
            throw e;
        }
    }
}

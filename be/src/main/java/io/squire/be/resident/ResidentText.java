package io.squire.be.resident;

import static com.google.common.base.Preconditions.checkState;

import io.squire.be.arrow.MemberBatch;
import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.text.Analyzer;
import io.squire.be.text.Documents;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.OutOfMemoryException;

/** The terms of one fragment's texts, with its deleted rows. An address holds only the row's place in the fragment. */
record ResidentText(List<Documents> parts, long bytes) implements Part {
    private static final int ROWS_A_PART = 1 << 14;

    /** @param charge how many bytes of the budget one of the heap counts for */
    static ResidentText read(
            Snapshot snapshot, FragmentEntry fragment, FieldPath column, Analyzer analyzer, double charge)
            throws IOException {
        List<Documents> parts = new ArrayList<>();
        Documents.Builder part = new Documents.Builder(analyzer);
        int row = 0;
        long heap = 0;
        try (Batches batches = LanceScan.of(column)
                .inFragments(List.of(fragment.id()))
                .batchRows(256)
                .open(snapshot.undeleted())) {
            while (batches.next()) {
                MemberBatch texts = new MemberBatch(batches.column(0));
                for (int i = 0; i < batches.rows(); i++) {
                    List<String> own = texts.texts(i);
                    heap += 4L * own.stream().mapToInt(String::length).sum();
                    if (heap > Runtime.getRuntime().maxMemory() / 8) {
                        throw new OutOfMemoryException("The terms of one fragment would crowd the heap");
                    }
                    part.add(row++, own);
                    if (row % ROWS_A_PART == 0 || row == fragment.physicalRows()) {
                        parts.add(part.build());
                        part = new Documents.Builder(analyzer);
                    }
                }
            }
        }
        checkState(row == fragment.physicalRows(), "Lance did not return every row");
        return new ResidentText(List.copyOf(parts), (long)
                (charge * parts.stream().mapToLong(Documents::bytes).sum()));
    }

    @Override
    public void close() {}
}

package io.squire.be.build;

import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Member;
import io.squire.be.text.Analyzer;
import io.squire.be.text.TextSettings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.ipc.ScanOptions;

/** A text column as {@link Analyzer#respelt} gives it, so that every reader finds every word in the index. A list becomes one text. */
final class RespeltText {
    private static final int BATCH_ROWS = 2048;

    private final BuildOrder order;
    private final Analyzer analyzer;

    RespeltText(BuildOrder order) {
        this.order = order;
        this.analyzer = new Analyzer(new TextSettings(ScalarParameters.options(order.spec())));
    }

    boolean suitsTokenizer() {
        return analyzer.settings().cutsAtSpaces();
    }

    /** Reads up to the first text that differs. */
    boolean isNeeded() throws IOException {
        if (order.column().leaf().isSetChildren()) {
            return true;
        }
        try (Batches batches = scan()) {
            while (batches.next()) {
                Member texts = new Member(batches.column(0));
                for (int row = 0; row < batches.rows(); row++) {
                    String text = String.join(" ", texts.texts(row));
                    if (!analyzer.respelt(text).equals(text)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** Adds it to a clone that has just the fragments to be covered, and returns its name there. */
    String addTo(Dataset clone) throws IOException {
        String name = "respelt_" + order.uuid().replace('-', '_');
        try (Batches batches = scan();
                ArrowArrayStream stream = ArrowArrayStream.allocateNew(clone.allocator())) {
            Data.exportArrayStream(clone.allocator(), new Reader(batches, name, clone.allocator()), stream);
            clone.addColumns(stream, Optional.empty());
        }
        return name;
    }

    private Batches scan() throws IOException {
        return Batches.scan(
                order.snapshot().dataset(),
                new ScanOptions.Builder()
                        .columns(List.of(order.column().dotted()))
                        .fragmentIds(order.fragmentIds())
                        .batchSize(BATCH_ROWS));
    }

    private final class Reader extends ArrowReader {
        private final Batches source;
        private final String name;

        Reader(Batches source, String name, BufferAllocator allocator) {
            super(allocator);
            this.source = source;
            this.name = name;
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            if (!source.next()) {
                return false;
            }
            Member texts = new Member(source.column(0));
            VectorSchemaRoot batch = getVectorSchemaRoot();
            batch.allocateNew();
            LargeVarCharVector respelt = (LargeVarCharVector) batch.getVector(0);
            for (int row = 0; row < source.rows(); row++) {
                if (!texts.isNull(row)) {
                    respelt.setSafe(
                            row,
                            analyzer.respelt(String.join(" ", texts.texts(row))).getBytes(StandardCharsets.UTF_8));
                }
            }
            batch.setRowCount(source.rows());
            return true;
        }

        @Override
        public long bytesRead() {
            return 0;
        }

        @Override
        protected Schema readSchema() {
            return new Schema(List.of(Field.nullable(name, ArrowType.LargeUtf8.INSTANCE)));
        }

        @Override
        protected void closeReadSource() {}
    }
}

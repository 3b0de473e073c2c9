package io.squire.regression.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.squire.regression.lancedb.Timed;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Faiss in the Python that the property {@code squire.faiss} names. Without that, it takes no part. */
final class Faiss {
    private Faiss() {}

    /** @param built the seconds of its build */
    record Run(String label, double built, Timed timed) {}

    /** The task is {@code search} or {@code build}, as in {@code faiss/peer.py}. */
    static List<Run> run(String task, Corpus corpus, List<float[]> queries, int subVectors, Path scratch)
            throws IOException {
        String python = System.getProperty("squire.faiss", "");
        if (python.isEmpty()) {
            return List.of();
        }
        Path rows = scratch.resolve("rows.f32");
        long count = corpus.export(rows);
        ByteBuffer bytes = ByteBuffer.allocate(queries.size() * queries.get(0).length * Float.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        queries.forEach(bytes.asFloatBuffer()::put);
        String lines = Programs.run(
                python,
                "faiss/peer.py",
                task,
                String.valueOf(queries.get(0).length),
                String.valueOf(Math.round(Math.sqrt((double) count))),
                rows.toString(),
                Files.write(scratch.resolve("queries.f32"), bytes.array()).toString(),
                String.valueOf(subVectors));
        return new ObjectMapper().readerFor(Run.class).<Run>readValues(lines).readAll();
    }
}

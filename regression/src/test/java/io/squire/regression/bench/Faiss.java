package io.squire.regression.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.squire.common.plan.PackedFloats;
import io.squire.regression.lancedb.Timed;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An index of Faiss in another process. The property {@code squire.faiss} names a Python that has Faiss. */
final class Faiss implements AutoCloseable {
    final double buildMillis;

    private final Process process;

    /** @param task see {@code faiss/peer.py} */
    Faiss(String task, List<float[]> rows, List<float[]> queries, int partitions, Path scratch) throws IOException {
        process = new ProcessBuilder(
                        requireNonNull(System.getProperty("squire.faiss"), "Give -Dsquire.faiss=PYTHON"),
                        "faiss/peer.py",
                        task,
                        String.valueOf(rows.get(0).length),
                        String.valueOf(partitions),
                        write(rows, scratch.resolve("rows.f32")),
                        write(queries, scratch.resolve("queries.f32")))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        buildMillis = 1000 * Double.parseDouble(answer());
    }

    Timed search(int probes, int rerankFactor) throws IOException {
        process.outputWriter(UTF_8).append(probes + " " + rerankFactor + "\n").flush();
        return new ObjectMapper().readValue(answer(), Timed.class);
    }

    @Override
    public void close() {
        process.destroy();
    }

    private String answer() throws IOException {
        return requireNonNull(process.inputReader(UTF_8).readLine(), "Faiss has ended");
    }

    private static String write(List<float[]> vectors, Path file) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            for (float[] vector : vectors) {
                out.write(PackedFloats.pack(vector).array());
            }
        }
        return file.toString();
    }
}

package io.squire.be.worker;

import com.google.common.base.Ascii;
import com.google.common.collect.EvictingQueue;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Pattern;

/** The end of a worker's stderr, which tells why it died. Thread-safe. */
final class StderrTail {
    private static final int LINES = 60;
    private static final int LINE_LENGTH = 500;
    private static final Pattern OUT_OF_MEMORY = Pattern.compile(
            "memory allocation of \\d+ bytes failed|Cannot allocate memory|insufficient memory|OutOfMemoryError"
                    + "|Not enough space|failed to spawn thread|can't spawn worker thread|failed to allocate"
                    + "|failed to map segment|Failed to start thread|Resources exhausted|out of memory",
            Pattern.CASE_INSENSITIVE);

    private final EvictingQueue<String> lines = EvictingQueue.create(LINES);

    static boolean meansOutOfMemory(String text) {
        return OUT_OF_MEMORY.matcher(text).find();
    }

    /** Reads until the stream ends. */
    void listen(InputStream stderr) {
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(stderr, StandardCharsets.UTF_8))) {
            reader.lines().forEach(this::add);
        } catch (IOException | UncheckedIOException e) {
            add("(stderr broke off)");
        }
    }

    synchronized void clear() {
        lines.clear();
    }

    synchronized String text() {
        return String.join("\n", lines);
    }

    /** The message of the first Rust panic, which is on the line after its place. */
    synchronized Optional<String> panic() {
        return lines.stream()
                .dropWhile(line -> !line.contains("panicked at"))
                .skip(1)
                .findFirst();
    }

    private synchronized void add(String line) {
        lines.add(Ascii.truncate(line, LINE_LENGTH, "..."));
    }
}

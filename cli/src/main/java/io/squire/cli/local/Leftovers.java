package io.squire.cli.local;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Nodes of a killed launcher stop by themselves, but may hold their ports and the journal for a moment. */
final class Leftovers {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private Leftovers() {}

    static void awaitGone(ClusterDir dir) throws IOException {
        try (DirectoryStream<Path> pidFiles = Files.newDirectoryStream(dir.run(""), "*.pid")) {
            for (Path pidFile : pidFiles) {
                Long pid = Longs.tryParse(
                        Files.readString(pidFile, StandardCharsets.ISO_8859_1).strip());
                if (pid != null) {
                    awaitGone(dir, pid);
                }
                Files.delete(pidFile);
            }
        }
    }

    private static void awaitGone(ClusterDir dir, long pid) throws ClusterException {
        if (!Polling.until(PATIENCE, () -> !isNodeOf(dir, pid))) {
            throw new ClusterException(
                    "process " + pid + " of an earlier cluster in " + dir.root() + " still runs; end it and try again");
        }
    }

    /** Process ids are reused, so the command line decides. */
    private static boolean isNodeOf(ClusterDir dir, long pid) {
        return ProcessHandle.of(pid)
                .flatMap(process -> process.info().commandLine())
                .filter(line -> line.contains("--supervised --conf " + dir.run("")))
                .isPresent();
    }
}

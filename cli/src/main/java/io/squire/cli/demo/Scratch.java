package io.squire.cli.demo;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.LocalOptions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A temporary folder with a cluster on it. Closing it, also from a shutdown hook, leaves nothing. */
final class Scratch implements Closeable {
    private final Path dir;
    private @Nullable LocalCluster cluster;
    private boolean keep;

    Scratch() throws IOException {
        dir = Files.createTempDirectory("squire-demo");
    }

    /** Returns the SQL port. */
    synchronized int start() throws IOException {
        Path warehouse = Files.createDirectories(dir.resolve("warehouse"));

        try {
            cluster = LocalCluster.start(LocalOptions.in(dir.resolve("cluster")).warehouse(warehouse.toString()));
        } catch (IOException e) {
            keep = true;
            throw e;
        }
        return cluster.queryPort();
    }

    /** Spares the folder, and returns where its logs are. */
    synchronized Path keepLogs() {
        keep = true;
        return dir.resolve("cluster").resolve("log");
    }

    @Override
    public synchronized void close() throws IOException {
        if (cluster != null) {
            cluster.close();
            cluster = null;
        }
        if (!keep && Files.exists(dir)) {
            MoreFiles.deleteRecursively(dir, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}

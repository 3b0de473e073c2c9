package io.squire.regression.bench;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.LocalOptions;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A cluster as {@code squire local} starts it, without the tests' JVM options and debug points. */
@State(Scope.Benchmark)
public class RunningCluster {
    static final int ROWS = 4096;

    private Path root;
    private LocalCluster cluster;
    private int tables;

    @Setup
    @Initializer
    public void start() throws IOException {
        root = Files.createTempDirectory("squire-bench");
        cluster = LocalCluster.start(LocalOptions.in(root.resolve("cluster"))
                .warehouse(Files.createDirectory(warehouse()).toString()));
    }

    @TearDown
    public void stop() throws IOException {
        cluster.close();
        MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    LocalCluster nodes() {
        return cluster;
    }

    Path root() {
        return root;
    }

    Path warehouse() {
        return root.resolve("warehouse");
    }

    Path dataset(String table) {
        return warehouse().resolve(table + ".lance");
    }

    /** Writes a table with the BTREE i on x, and gives its name. */
    String newTable() throws IOException {
        String table = "t" + ++tables;
        Table.numbers().create(dataset(table), ROWS).createIndex("i", "x");
        return table;
    }
}

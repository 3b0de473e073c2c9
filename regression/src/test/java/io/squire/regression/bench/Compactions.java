package io.squire.regression.bench;

import static com.google.common.base.Verify.verify;

import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** OPTIMIZE beside LanceDB's optimize() on copies of one table. Each side starts in new processes. Needs Linux. */
final class Compactions {
    private static final int FRAGMENT_ROWS = 100;
    private static final int WIDE_FLOATS = 1536;

    private Compactions() {}

    private static Path prepare(Path root) throws IOException {
        Files.writeString(
                Files.createDirectories(root.resolve("cluster/conf")).resolve("be.conf"),
                "lance_index_worker_memory_limit = 1G\n");
        System.out.println("| Table | Side | Seconds | Peak MB | MB written |\n|---|---|---|---|---|");
        return Files.createDirectory(root.resolve("warehouse"));
    }

    static void smallFragments(Path root, int fragments) throws Exception {
        Path warehouse = prepare(root);
        for (int count : List.of(fragments, 10 * fragments)) {
            Path source = warehouse.resolve("f" + count + ".lance");

            Table shape = Table.numbers()
                    .with(Column.vector("v", 128))
                    .with(Column.text("t", row -> "w" + row % 997 + " w" + row % 89 + " w" + row % 13))
                    .inFragmentsOf(FRAGMENT_ROWS);
            OutsideWriter writer = shape.create(source, 2L * count * FRAGMENT_ROWS / 3);
            try (LanceDbDriver driver = new LanceDbDriver()) {
                LanceDbTable table = driver.open(source);
                table.createIndex("v", "v", "ivfPq", Map.of("maxIterations", 5));
                table.createIndex("t", "t", "fts", Map.of());
                table.createIndex("x", "x", "btree", Map.of());
            }
            writer.append(2L * count * FRAGMENT_ROWS / 3, (long) count * FRAGMENT_ROWS);
            race(root, source, count + " fragments, three indexes");
        }
    }

    static void wideRows(Path root, int wideRows) throws Exception {
        Path wide = prepare(root).resolve("wide.lance");
        Table.of(Column.bigint("id", row -> row), Column.vector("v", WIDE_FLOATS))
                .inFragmentsOf(wideRows / 100)
                .create(wide, wideRows);
        race(root, wide, "Wide rows");
    }

    private static void race(Path root, Path source, String label) throws Exception {
        Path copy = source.resolveSibling("copy.lance");
        Copies.linked(source, copy);
        try (LanceDbDriver driver = new LanceDbDriver()) {
            LanceDbTable table = driver.open(copy);
            verify(table.version() > 0);
            measure(label + " | LanceDB", () -> Stream.of(driver.process()), () -> table.call("optimize"));
        }
        MoreFiles.deleteRecursively(copy, RecursiveDeleteOption.ALLOW_INSECURE);
        Copies.linked(source, copy);
        try (LocalProcess squire = LocalProcess.start(
                        Optional.empty(), root.resolve("cluster"), root.resolve("warehouse"), 1, "");
                Sql sql = squire.connect()) {
            // A service is up before its first job comes.
            Thread.sleep(Duration.ofSeconds(6).toMillis());
            Supplier<Stream<ProcessHandle>> workers = () -> squire.process()
                    .descendants()
                    .filter(process -> process.info().commandLine().orElse("").contains("WorkerMain"));
            measure(label + " | Squire, first job", workers, () -> sql.row("OPTIMIZE lance.default.copy"));
            MoreFiles.deleteRecursively(copy, RecursiveDeleteOption.ALLOW_INSECURE);
            measure(
                    label + " | Squire, second",
                    workers,
                    () -> sql.row("OPTIMIZE lance.default." + MoreFiles.getNameWithoutExtension(source)));
        }
    }

    private static void measure(String label, Supplier<Stream<ProcessHandle>> processes, Callable<?> work)
            throws Exception {
        long before = sum(processes, "io", "wchar:");
        Stopwatch watch = Stopwatch.createStarted();
        work.call();
        System.out.printf(
                Locale.ROOT,
                "| %s | %.1f | %d | %d |%n",
                label,
                watch.elapsed().toMillis() / 1e3,
                sum(processes, "status", "VmHWM:") / 1000,
                (sum(processes, "io", "wchar:") - before) / 1_000_000);
    }

    private static long sum(Supplier<Stream<ProcessHandle>> processes, String file, String key) throws IOException {
        long sum = 0;
        for (ProcessHandle process : processes.get().toList()) {
            sum += Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), file)).stream()
                    .filter(line -> line.startsWith(key))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        }
        return sum;
    }
}

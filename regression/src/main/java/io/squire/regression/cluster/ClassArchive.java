package io.squire.regression.cluster;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Archives the classes that nodes and workers load, which halves the cost of starting one. It writes the file {@code
 * options}, which a JVM takes after an @.
 */
final class ClassArchive {
    private static final ImmutableList<String> STATEMENTS = ImmutableList.of(
            "CREATE INDEX ON t (x)",
            "CREATE INDEX ON t (v)",
            "CREATE INDEX ON t (words) USING INVERTED",
            "SELECT * FROM t WHERE x > 1 ORDER BY v <-> [1, 2, 3, 4] LIMIT 3",
            "SELECT * FROM full_text_search('table'='t', 'column'='words', 'query'='some')",
            "SELECT x, count(*) FROM t GROUP BY x",
            "SELECT * FROM information_schema.lance_indexes",
            "OPTIMIZE t");

    private ClassArchive() {}

    /** Takes a folder. SQUIRE_WORKER_JAVA_OPTS must name the file {@code options} in it, which at first asks for lists of classes. */
    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[0]).toAbsolutePath();
        if (Files.exists(folder)) {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        Path lists = Files.createDirectories(folder.resolve("lists"));
        Path options = folder.resolve("options");
        write(options, "-XX:DumpLoadedClassList=" + lists.resolve("%p"));
        try (Cluster cluster = Cluster.start(folder, local -> local.jvm(List.of("@" + options)));
                Sql sql = cluster.connect()) {
            Table.numbers()
                    .with(Column.vector("v", 4))
                    .with(Column.text("words", row -> "some " + row))
                    .inFragmentsOf(200)
                    .create(cluster.dataset("t"), 400);
            for (String statement : STATEMENTS) {
                sql.run(statement);
            }
        }
        Path classes = Files.write(folder.resolve("classes"), merge(lists));
        write(options, "-XX:SharedArchiveFile=" + folder.resolve("classes.jsa"));
        Path log = folder.resolve("dump.log");
        Process dump = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@" + options,
                        "-Xshare:dump",
                        "-XX:SharedClassListFile=" + classes)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        if (dump.waitFor() != 0) {
            throw new IOException("The archive could not be written; see " + log);
        }
    }

    /** An archive serves only a class path that starts with its own, and that cannot hold a directory. */
    private static void write(Path options, String option) throws IOException {
        String jars = Splitter.on(File.pathSeparatorChar)
                .splitToStream(System.getProperty("java.class.path"))
                .filter(entry -> !Path.of(entry).endsWith("regression/target/classes"))
                .collect(Collectors.joining(File.pathSeparator));
        Files.writeString(options, "-cp \"%s\" \"%s\"%n".formatted(jars, option));
    }

    /** Each list numbers its classes in its own way. */
    private static Set<String> merge(Path lists) throws IOException {
        Set<String> lines = new LinkedHashSet<>();
        for (Path list : MoreFiles.listFiles(lists)) {
            Files.readAllLines(list).forEach(line -> lines.add(line.replaceFirst(" id: .*", "")));
        }
        return lines;
    }
}

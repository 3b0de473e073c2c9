package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.squire.cli.local.LocalNode;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table whose vectors are many times the memory for resident indexes is searched from segments on the backend's disk. */
class SegmentsTest {
    private static final int DIMENSION = 64;
    private static final int FRAGMENT_ROWS = 4000;
    private static final String SEARCH =
            "SELECT id, _distance, v FROM vector_search('table'='t', 'query_vector'='%s', %s)";

    @TempDir
    Path root;

    @Test
    void segmentsOutliveAKillAndAreBuiltAgainWhenTheyAreDamaged() throws Exception {
        try (Cluster cluster = Cluster.start(root, options -> options.be("resident_memory_limit", "300K"));
                Sql sql = cluster.connect()) {
            OutsideWriter writer = Table.numbers()
                    .with(Column.vector("v", DIMENSION))
                    .inFragmentsOf(FRAGMENT_ROWS)
                    .create(cluster.dataset("t"), 3 * FRAGMENT_ROWS);
            sql.run("CREATE INDEX i ON t (v) USING IVF_FLAT PROPERTIES ('num_partitions'='8')");
            List<List<Row>> exact = search(sql, "'use_index'='false'");
            sql.run("WARM UP INDEX i ON t");
            assertResidentAnswers(sql, exact);
            Waiting.forThe("heartbeat").untilAsserted(() -> {
                Row index = sql.row("SELECT * FROM information_schema.lance_indexes");
                assertThat(index.number("RESIDENT_BYTES")).isLessThanOrEqualTo(gauge(cluster, "resident_bytes"));
                assertThat(index.number("RESIDENT_SEGMENT_BYTES"))
                        .isBetween(3L * FRAGMENT_ROWS * DIMENSION * Float.BYTES, gauge(cluster, "segment_bytes"));
            });
            Map<Path, Object> first = segments();
            // Each fragment has vectors and codes. Columns follow as far as memory is short.
            assertThat(first).hasSizeGreaterThanOrEqualTo(6);
            Path directory = first.keySet().iterator().next().getParent();
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)))
                    .isEqualTo("rwx------");

            // Nothing becomes resident by itself on this cluster, unless it is stored.
            restart(cluster);
            assertResidentAnswers(sql, exact);
            assertThat(segments()).containsAllEntriesOf(first);

            Map<Path, byte[]> intact = new HashMap<>();
            for (Path file : first.keySet()) {
                intact.put(file, Files.readAllBytes(file));
                try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                    channel.write(ByteBuffer.allocate(2000), channel.size() / 2);
                }
            }
            restart(cluster);
            assertResidentAnswers(sql, exact);
            intact.forEach((file, content) -> assertThat(file).hasBinaryContent(content));

            writer.delete("id % 2 = 0");
            assertResidentAnswers(sql, search(sql, "'use_index'='false'"));
            sql.run("OPTIMIZE t");
            sql.run("VACUUM t RETAIN 0 HOURS FORCE");
            Waiting.forThe("segments of the new files alone").until(() -> {
                Set<Path> now = segments().keySet();
                return !now.isEmpty() && Collections.disjoint(now, first.keySet());
            });
            assertResidentAnswers(sql, search(sql, "'use_index'='false'"));
            sql.run("REFRESH TABLE t");
            assertThat(directory).isEmptyDirectory();

            // Without its disk, the backend still answers.
            Files.delete(directory);
            sql.run("WARM UP INDEX i ON t");
            assertThat(sql.rows("SHOW WARNINGS").toString()).contains("not resident", "cache_disk_limit");
            assertThat(search(sql, "'nprobes'='8'")).isEqualTo(search(sql, "'use_index'='false'"));
        }
    }

    private static long gauge(Cluster cluster, String name) throws IOException {
        String line = Resources.toString(
                        URI.create(cluster.console() + "metrics").toURL(), StandardCharsets.UTF_8)
                .lines()
                .filter(found -> found.startsWith("squire_backend_" + name + "{"))
                .findFirst()
                .orElseThrow();
        return (long) Double.parseDouble(line.substring(line.indexOf(' ')));
    }

    private static void assertResidentAnswers(Sql sql, List<List<Row>> expected) throws SQLException {
        assertThat(search(sql, "'nprobes'='8'")).isEqualTo(expected);
        assertThat(sql.rows("EXPLAIN " + statement(0, "'nprobes'='8'")).toString())
                .contains("index=i, resident");
    }

    private static List<List<Row>> search(Sql sql, String options) throws SQLException {
        List<List<Row>> answers = new ArrayList<>();
        for (int query = 0; query < 6; query++) {
            answers.add(sql.rows(statement(query, options + (query % 2 == 0 ? "" : ", 'filter'='y < 3'"))));
        }
        assertThat(answers).allMatch(rows -> rows.size() == 10);
        return answers;
    }

    private static String statement(int query, String options) {
        return SEARCH.formatted(Arrays.toString(Column.vectorAt(-1L - query, DIMENSION)), options);
    }

    private static void restart(Cluster cluster) {
        LocalNode backend = cluster.backends().get(0);
        ProcessHandle killed = backend.process();
        killed.destroyForcibly();
        Waiting.forThe("next backend").until(() -> backend.process().pid() != killed.pid());
        Waiting.forThe("first answer")
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(() -> {
                    try (Sql sql = cluster.connect()) {
                        return !sql.rows("SELECT id FROM t LIMIT 1").isEmpty();
                    }
                });
    }

    /** Each file with its identity, which changes when it is written again. */
    private Map<Path, Object> segments() throws IOException {
        Map<Path, Object> files = new HashMap<>();
        try (Stream<Path> all = Files.find(
                root.resolve("cluster"),
                3,
                (file, attributes) -> file.toString().endsWith(".segment"))) {
            for (Path file : all.toList()) {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                files.put(file, attributes.fileKey());
            }
        }
        return files;
    }
}

package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Jobs;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real failures inside a worker, with a query open on the same backend. */
class WorkerDeathTest {
    private static final int OTHER_ROWS = 200_000;

    @TempDir
    static Path root;

    private static Cluster cluster;

    @BeforeAll
    static void start() throws IOException {
        cluster = Cluster.start(root, options -> options.be("lance_index_worker_memory_limit", "256M"));
        Table.numbers().create(cluster.dataset("small"), 100);
        // Too large for socket buffers, so that a scan of it is still open on the backend while its client waits.
        Table.of(Column.bigint("id", row -> row), Column.text("padding", row -> "x".repeat(200)))
                .create(cluster.dataset("other"), OTHER_ROWS);
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @Test
    void runningOutOfMemoryNamesTheLimit() throws Exception {
        Table.of(Column.vector("v", 4096)).create(cluster.dataset("wide"), 4096);

        Answer answer =
                failBesideAQuery("wide", "(v) USING ANN PROPERTIES ('index_type'='IVF_PQ', 'num_partitions'='4096')");

        assertThat(answer.message()).contains("lance_index_worker_memory_limit", "256 MiB");
    }

    @Test
    void aPanicThatAbortsTheWorkerIsAProvenFailure() throws Exception {
        Table.numbers().create(cluster.dataset("doomed"), 1000);
        // Lance believes a file's footer, and panics at the noise that this one points to.
        try (Stream<Path> files = Files.list(cluster.dataset("doomed").resolve("data"))) {
            Path file = files.findFirst().orElseThrow();
            byte[] noise = Files.readAllBytes(file);
            Arrays.fill(noise, 0, noise.length - 40, (byte) 0x55);
            Files.write(file, noise);
        }
        Answer answer = failBesideAQuery("doomed", "(id) USING BTREE");

        assertThat(answer.message()).contains("died of a panic in Lance");
    }

    @AfterEach
    void theNextBuildWorks() throws Exception {
        try (Sql sql = cluster.connect()) {
            sql.run("CREATE OR REPLACE INDEX i ON small (x) USING BTREE");
        }
    }

    @Test
    void aPanicOnACorruptFileIsAProvenFailure() throws Exception {
        Path dataset = cluster.dataset("corrupt");
        Table.numbers().create(dataset, 1000);
        // Lance's decoder asserts on a page of zeros.
        try (Stream<Path> files = Files.list(dataset.resolve("data"))) {
            Path file = files.findFirst().orElseThrow();
            Files.write(file, new byte[(int) Files.size(file) / 2], StandardOpenOption.WRITE);
        }

        Answer answer = failBesideAQuery("corrupt", "(id) USING BTREE");

        assertThat(answer.message()).contains("panic");
    }

    private static Answer failBesideAQuery(String table, String definition) throws Exception {
        ProcessHandle backend = cluster.backends().get(0).process();
        Answer answer;
        try (Sql reader = cluster.connect();
                Statement streaming = reader.connection().createStatement()) {
            streaming.setFetchSize(Integer.MIN_VALUE);
            try (ResultSet rows = streaming.executeQuery("SELECT id, padding FROM other")) {
                assertThat(rows.next()).isTrue();

                answer = cluster.submit("CREATE INDEX i ON " + table + " " + definition)
                        .get();

                int count = 1;
                while (rows.next()) {
                    count++;
                }
                assertThat(count).isEqualTo(OTHER_ROWS);
            }
            assertThat(answer.code()).as(answer.message()).isEqualTo(5108);
            assertThat(cluster.backends().get(0).process()).isEqualTo(backend);
            new Jobs(cluster, table).await("DiscardState", "DONE");
            assertThat(Datasets.version(cluster.dataset(table))).isEqualTo(1);
            assertThat(Datasets.indexDirectories(cluster.dataset(table))).isEmpty();
        }
        return answer;
    }
}

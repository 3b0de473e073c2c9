package io.squire.regression.mutation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.CharMatcher;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A frontend process whose disk stops taking bytes in the middle of a record. */
class JournalFaultTest {
    private static final Path PRLIMIT = Path.of("/usr/bin/prlimit");

    @TempDir
    Path dir;

    @Test
    void aFullDiskGivesAClearErrorAndLosesNoAcknowledgedJob() throws Exception {
        assumeTrue(Files.isExecutable(PRLIMIT), "needs Linux's prlimit");
        try (Cluster cluster = Cluster.start(dir)) {
            Table.numbers().create(cluster.dataset("t"), 100);
            long acknowledged;
            try (Sql sql = cluster.connect();
                    Hold build = cluster.hold("worker.stage.begin")) {
                sql.run("SET lance_index_async = true");
                acknowledged =
                        sql.row("CREATE INDEX before ON t (x) USING BTREE").number("JobId");
                build.awaitReached();
                ProcessHandle frontend = cluster.running(cluster.frontend());
                long room = journalBytes() + 100;
                assertThat(new ProcessBuilder(PRLIMIT.toString(), "--pid", "" + frontend.pid(), "--fsize=" + room)
                                .start()
                                .waitFor())
                        .isZero();

                Answer torn = sql.attempt("CREATE INDEX torn ON t (y) USING BTREE");
                Answer after = sql.attempt("CREATE INDEX after ON t (y) USING BTREE");
                build.release();

                assertThat(journalBytes()).as("part of the record is on disk").isGreaterThan(room - 100);
                assertThat(torn.code())
                        .as("the job may have reached the journal")
                        .isEqualTo(5104);
                assertThat(after.code()).isEqualTo(5108);
                assertThat(List.of(torn.message(), after.message()))
                        .allSatisfy(message -> assertThat(message).contains("cannot be written", "Free some space"));
                assertThat(sql.attempt("WAIT LANCE INDEX JOB " + acknowledged).code())
                        .isEqualTo(5104);
                assertThat(sql.rows("SELECT id FROM t")).as("reads go on").hasSize(100);
                frontend.destroyForcibly();
                frontend.onExit().join();
            }

            cluster.awaitHealthy();
            try (Sql sql = cluster.connect()) {
                assertThat(sql.column("IndexName", "SHOW LANCE INDEX JOBS")).containsExactly("before");
                assertThat(sql.attempt("WAIT LANCE INDEX JOB " + acknowledged).code())
                        .as("no commit is sent without its record")
                        .isEqualTo(5108);
                sql.run("CREATE INDEX torn ON t (y) USING BTREE");
                assertThat(sql.column("Key_name", "SHOW INDEX FROM t")).containsExactly("torn");
            }
        }
    }

    /** The length of the open segment without the zeros that fill it. */
    private long journalBytes() throws IOException {
        try (Stream<Path> files = Files.find(
                dir.resolve("cluster"),
                8,
                (file, attributes) -> file.getFileName().toString().startsWith("log_inprogress_"))) {
            return CharMatcher.is('\0')
                    .trimTrailingFrom(Files.readString(files.findFirst().orElseThrow(), StandardCharsets.ISO_8859_1))
                    .length();
        }
    }
}

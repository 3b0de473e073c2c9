package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Table;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A backend that dies costs the queries that it had, and neither a build nor a second crash. */
class CrashTest extends SharedClusterTest {
    @Override
    boolean killsNodes() {
        return true;
    }

    @Test
    void aReadOnWhichLancePanicsEndsTheBackendOnlyOnce() throws Exception {
        Table.numbers().with(Column.text("t", row -> "word " + row)).create(dataset, 2000);
        Path file;
        try (Stream<Path> files = Files.list(dataset.resolve("data"))) {
            file = files.findFirst().orElseThrow();
        }
        // Lance takes the type of a column's encoding for granted.
        Files.writeString(
                file,
                Files.readString(file, StandardCharsets.ISO_8859_1).replace("ColumnEncoding", "Column-garbled"),
                StandardCharsets.ISO_8859_1);
        ProcessHandle first = cluster.backends().get(0).process();

        assertThat(sql.attempt("SELECT * FROM " + table).code()).isEqualTo(1105);
        Signals.awaitEnd(first);
        reconnect();
        ProcessHandle second = cluster.backends().get(0).process();
        Waiting.forThe("new backend")
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(() -> !sql.rows("DESC " + table).isEmpty());

        for (String query : List.of("SELECT * FROM ", "SELECT max(x), max(t), max(id) FROM ")) {
            assertThat(sql.attempt(query + table).message()).contains("Lance crashes on this read");
        }
        assertThat(sql.row("SELECT count(*) n FROM " + table).number("n")).isEqualTo(2000);
        assertThat(second.isAlive()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"CREATE INDEX i ON %s (v) USING ANN | worker.tune.begin", "OPTIMIZE %s | worker.stage.built"})
    void aJobGoesOnOnceItsOnlyBackendIsBack(String statement, String step) throws Exception {
        Table.numbers().with(Column.vector("v", 8)).inFragmentsOf(100).create(dataset, 600);
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold(step)) {
            answer = cluster.submit(statement.formatted(table));
            ProcessHandle backend = hold.awaitReached().parent().orElseThrow();
            Signals.kill(backend);
            Signals.awaitEnd(backend);
        }

        assertSucceeded(answer.get());
        assertThat(jobs.await("State", "COMMITTED").get("Work")).doesNotContain("not measured");
        assertThat(Damage.in(dataset)).isEmpty();
    }
}

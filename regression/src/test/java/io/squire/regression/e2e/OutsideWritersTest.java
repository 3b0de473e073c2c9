package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.data.Column;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Scans;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Another program changes the dataset while a statement is held at one of its steps. */
class OutsideWritersTest extends SharedClusterTest {
    private static final ImmutableList<String> STEPS =
            ImmutableList.of("worker.stage.begin", "worker.stage.built", "worker.commit.checked");

    private OutsideWriter outside;

    interface Change {
        void apply(OutsideWriter outside) throws IOException;
    }

    @BeforeEach
    void createTenFragmentsWithOneRowDeleted() throws IOException {
        outside = Table.numbers().inFragmentsOf(100).create(dataset, 1000);
        outside.delete("id = 999");
    }

    static Stream<Arguments> spoilers() {
        List<Named<Change>> changes = List.of(
                Named.of("overwrite", writer -> writer.overwrite(5000, 6000)),
                Named.of("restore", writer -> writer.restore(1)),
                Named.of("column drop", writer -> writer.dropColumn("x")),
                Named.of("column rewrite", writer -> writer.rewriteColumn(Column.bigint("x", row -> -row))),
                Named.of("same-name create", writer -> writer.createIndex("i", "y")),
                Named.of(
                        "delete and recreate",
                        writer -> writer.recreate(writer.table(), 5000, 6000).delete("id = 5999")));
        // An earlier compaction makes the job plan again.
        return Stream.concat(
                changes.stream().flatMap(change -> STEPS.stream().map(step -> Arguments.of(change, step))),
                STEPS.stream()
                        .filter(step -> !step.startsWith("worker.stage."))
                        .map(step -> Arguments.of(Named.<Change>of("compaction", OutsideWriter::compact), step)));
    }

    @ParameterizedTest(name = "{0} at {1}")
    @MethodSource("spoilers")
    void aChangeThatSpoilsTheBuildIsRejectedAndLeavesTheDatasetAlone(Change change, String step) throws Exception {
        AtomicLong theirVersion = new AtomicLong();

        Answer answer = race(btree("CREATE"), step, writer -> {
            change.apply(writer);
            theirVersion.set(Datasets.version(dataset));
        });

        assertRejected(answer);
        jobs.await("DiscardState", "DONE");
        assertThat(Datasets.version(dataset)).isEqualTo(theirVersion.get());
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker.stage.begin", "worker.stage.built", "worker.commit.checked", "worker.commit.write"})
    void appendsAndDeletesDoNotStopTheCommitOrChangeAnAnswer(String step) throws Exception {
        Answer answer = race(btree("CREATE"), step, writer -> {
            writer.append(1000, 1100);
            writer.delete("id < 150 OR id = 997");
        });

        assertSucceeded(answer);
        assertThat(Scans.filterUsesIndex(dataset, "x = 500")).isTrue();
        assertThat(ids("x < 152")).containsExactly("150", "151");
        assertThat(ids("x > 995 AND x < 1002")).containsExactly("996", "998", "1000", "1001");
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"fe.commit.journalled", "worker.commit.checked", "worker.commit.write"})
    void aDropThatRacesAReplaceDoesNotClaimSuccess(String step) throws Exception {
        sql.run(btree("CREATE"));

        Answer answer = race("DROP INDEX i ON " + table, step, writer -> writer.createIndex("i", "x"));

        assertRejected(answer);
        assertThat(Scans.filterUsesIndex(dataset, "x = 3")).isTrue();
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void aReplaceDoesNotBringBackADroppedIndex() throws Exception {
        sql.run(btree("CREATE"));

        Answer answer = race(btree("CREATE OR REPLACE"), "worker.commit.write", writer -> writer.dropIndex("i"));

        assertRejected(answer);
        assertThat(Datasets.indexNames(dataset)).isEmpty();
    }

    @Test
    void compactionBeforeOrAfterTheCommitKeepsEveryRow() throws Exception {
        assertRejected(race(btree("CREATE"), "worker.commit.write", OutsideWriter::compact));
        assertThat(ids("x < 500")).hasSize(500);

        outside.append(1000, 1200);
        sql.run(btree("CREATE"));
        outside.compact();

        assertThat(Scans.filterUsesIndex(dataset, "x < 500")).isTrue();
        assertThat(ids("x < 500")).hasSize(500);
        assertThat(Damage.in(dataset)).isEmpty();
    }

    private Answer race(String statement, String step, Change change) throws Exception {
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold(step)) {
            answer = cluster.submit(statement);
            hold.awaitReached();
            change.apply(outside);
        }
        return answer.get();
    }
}

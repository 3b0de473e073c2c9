package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.data.LaterManifests;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Manifests as a later Lance writes them. */
class LaterManifestTest extends UpkeepTest {
    private static final int WRITER_FLAGS = 10;

    @ParameterizedTest
    @CsvSource({
        "10, 32768, writer flag 15",
        "10, 131072, writer flag 17",
        "10, 262144, writer flag 18",
        "40, 1, manifest field 40"
    })
    void whatACommitWouldLoseIsRefusedBeforeAnyWork(int field, long value, String cause) throws Exception {
        Table.numbers().create(dataset, 100).createIndex("old", "id");
        if (field == WRITER_FLAGS) {
            LaterManifests.edit(dataset, body -> body.setWriterFlags(value));
        } else {
            LaterManifests.addField(dataset);
        }
        long version = versions().latestNumber();

        for (String statement : List.of(btree("CREATE"), "DROP INDEX old ON " + table)) {
            Answer answer = sql.attempt(statement);
            assertThat(answer.code()).isEqualTo(5100);
            assertThat(answer.message()).contains(cause);
        }
        assertThat(jobs.latest()).isEmpty();
        assertThat(versions().latestNumber()).isEqualTo(version);
        assertThat(ids("id = 7")).containsExactly("7");
    }

    @Test
    void aFlagThatAppearsDuringTheBuildStopsTheCommit() throws Exception {
        OutsideWriter outside = Table.numbers().create(dataset, 100);
        assertRejected(duringBuild(() -> {
            outside.append(100, 110);
            LaterManifests.edit(dataset, body -> body.setWriterFlags(1 << 15));
        }));
        assertThat(versions().latest().indexes()).isEmpty();
    }

    @Test
    void anUnknownReaderFlagIsNamed() throws Exception {
        Table.numbers().create(dataset, 100);
        LaterManifests.edit(dataset, body -> body.setReaderFlags(1 << 15));
        assertThat(sql.attempt("SELECT id FROM " + table).message()).contains(table, "reader flag 15");
    }

    @Test
    void anOverwriteIsSeenWhereverItsTransactionIsKept() throws Exception {
        OutsideWriter outside = Table.numbers().create(dataset, 100);
        Answer answer = duringBuild(() -> {
            outside.overwrite(0, 100);
            LaterManifests.edit(
                    dataset,
                    body -> body.setTransactionPosition(body.getEarlierTransactionPosition())
                            .clearEarlierTransactionPosition()
                            .clearTransactionFile());
        });
        assertRejected(answer);
        assertThat(answer.message()).containsIgnoringCase("overw");
    }

    private Answer duringBuild(ThrowingRunnable change) throws Exception {
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold("worker.stage.built")) {
            answer = cluster.submit(btree("CREATE"));
            hold.awaitReached();
            change.run();
        }
        return answer.get();
    }

    private interface ThrowingRunnable {
        void run() throws IOException;
    }

    private Versions versions() {
        return new Versions(new LocalStorage(dataset));
    }
}

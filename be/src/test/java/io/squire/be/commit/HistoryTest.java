package io.squire.be.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.be.testing.Tables;
import io.squire.be.worker.WarmUp;
import io.squire.common.DebugPoints;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lance.Dataset;

class HistoryTest {
    @Test
    void aLongReadCatchesUpWithWhatWasWrittenMeanwhile(@TempDir Path folder) throws Exception {
        Storage storage = WarmUp.emptyTable(folder);
        TVersionStamp base = new Versions(storage).latest().stamp();
        for (int i = 0; i < 5; i++) {
            commit(storage);
        }
        Storage busy = new Forwarding(storage) {
            @Override
            public boolean publish(String draft, String path) {
                throw new AssertionError("reading history publishes nothing");
            }

            @Override
            public Optional<byte[]> read(String path, int maxBytes) throws IOException {
                if (path.contains(Long.toUnsignedString(~3L)) && new Versions(storage).latestNumber() == 6) {
                    commit(storage);
                }
                return super.read(path, maxBytes);
            }
        };

        History history = History.since(
                new LanceVersionedDataset(busy, Tables.ALLOCATOR, InstantSource.system(), DebugPoints.NONE), base);

        assertThat(history.latest().number()).isEqualTo(7);
        commit(storage);
        assertThat(history.extended().latest().number()).isEqualTo(8);
    }

    private static void commit(Storage storage) {
        try (Dataset dataset = Dataset.open().uri(storage.uri()).build()) {
            dataset.delete("true");
        }
    }
}

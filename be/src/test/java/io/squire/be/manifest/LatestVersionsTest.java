package io.squire.be.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Ticker;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.be.testing.Tables;
import io.squire.thrift.TVersionStamp;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LatestVersionsTest {
    @TempDir
    Path dir;

    @Test
    void aCommitIsSeenAtOnceAndAnUnchangedTableIsNotReadAgain() throws Exception {
        Path table = dir.resolve("t.lance");
        Tables.items(table, 10);
        Storage storage = new LocalStorage(table);
        assumeTrue(storage.keepsMarks());
        LatestVersions latest = new LatestVersions(Ticker.systemTicker());
        Manifest first = new Versions(storage).latest();
        for (long version = 2; version < 200; version++) {
            // The gap is what a clean-up leaves after a tagged version.
            long number = 2 * version;
            storage.write(
                    Versions.path(number, ""),
                    Rewrites.onlyIndex(first, "", List.of(), number).toByteArray());
            assertThat(latest.of(storage).stamp().getVersion()).isEqualTo(number);
            if (version % 50 == 0) {
                TVersionStamp stamp = latest.of(storage).stamp();
                for (int look = 0; look < 500 && !latest.isUnchanged(storage, stamp); look++) {
                    Thread.sleep(10);
                    latest.of(storage);
                }
                assertThat(latest.of(storage)).isSameAs(latest.of(storage));
            }
        }
    }
}

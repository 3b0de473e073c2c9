package io.squire.fe.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.Image;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each archive is the meta_dir of a frontend of that release. It was stopped once, which wrote a snapshot, ran on, and wrote
 * a backup. It did not stop in good order before the archive was made.
 */
class ReleasedJournalTest {
    @TempDir
    Path dir;

    private Path backup;

    private void unpack(String release) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream("/meta-" + release + ".zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = dir.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
                backup = entry.getName().startsWith("backups/") ? file : backup;
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.1.0", "0.2.0"})
    void theSnapshotAndTheLogGiveWhatTheReleaseHeld(String release) throws IOException {
        unpack(release);
        ByteArrayOutputStream opened = new ByteArrayOutputStream();
        JournalFormat.write(open(dir), opened);
        assertThat(opened.toString(StandardCharsets.UTF_8))
                .isEqualTo(Files.readString(backup))
                .contains("before_snapshot", "after_snapshot", "tuning", "maxLagSeconds", "grants");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.1.0", "0.2.0"})
    void theBackupIsRestoredWhole(String release) throws IOException {
        unpack(release);
        Backups.restore(backup, dir.resolve("restored"));
        Image restored = open(dir.resolve("restored"));
        Image held = open(dir);
        assertThat(restored)
                .usingRecursiveComparison()
                .ignoringFields("lastJobId", "raisedLevel")
                .isEqualTo(held);
        assertThat(restored.lastJobId()).isGreaterThan(held.lastJobId());
    }

    @Test
    void aRaisedLevelOutlastsASnapshotAndIsNamedInItsHeader() throws IOException {
        unpack("0.1.0");
        ClusterState state = new ClusterState();
        state.restore(open(dir));
        assertThat(state.apply(new Change.LevelRaised(2))).isEqualTo(Answer.done());
        ClusterState again = new ClusterState();
        again.restore(state.image());
        assertThat(again.image()).isEqualTo(state.image());
        assertThat(Backups.write(again.image(), dir, Instant.EPOCH)).content().startsWith("squire 2\n");
    }

    private static Image open(Path metaDir) throws IOException {
        ClusterState state = new ClusterState();
        RaftJournal.open(
                        Config.of(FeConfig.KEYS, Map.of("meta_dir", metaDir.toString(), "edit_log_port", "0")),
                        Optional.empty(),
                        state)
                .close();
        return state.image();
    }
}

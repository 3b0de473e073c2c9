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
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The archive is the meta_dir of a frontend of release 0.1.0. It was stopped once, which wrote a snapshot, ran on, wrote a
 * backup, and was killed.
 */
class ReleasedJournalTest {
    @TempDir
    Path dir;

    private Path backup;

    @BeforeEach
    void unpack() throws IOException {
        try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream("/meta-0.1.0.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = dir.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
                backup = entry.getName().startsWith("backups/") ? file : backup;
            }
        }
    }

    @Test
    void theSnapshotAndTheLogGiveWhatTheReleaseHeld() throws IOException {
        ByteArrayOutputStream opened = new ByteArrayOutputStream();
        JournalFormat.write(open(dir), opened);
        assertThat(opened.toString(StandardCharsets.UTF_8))
                .isEqualTo(Files.readString(backup))
                .contains("before_snapshot", "after_snapshot", "tuning", "maxLagSeconds", "grants");
    }

    @Test
    void theBackupIsRestoredWhole() throws IOException {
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

package io.squire.fe.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.Change;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.Journal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RaftJournalTest {
    @TempDir
    Path dir;

    @Test
    void recordsAndSnapshotsSurviveRestarts() throws IOException {
        ClusterState written = new ClusterState();
        try (RaftJournal journal = RaftJournal.open(config(dir, 10), Optional.empty(), written)) {
            addCatalogs(journal, 1, 25);
            assertThat(journal.append(new Change.CatalogDropped("c25")).join()).isInstanceOf(Answer.Done.class);
        }

        assertThat(files(dir, "snapshot.")).isNotEmpty();
        ClusterState read = replay(dir);
        assertThat(read.image()).isEqualTo(written.image());
        assertThat(read.catalogs().list()).hasSize(24);
        assertThat(read.catalogs().lastId()).isEqualTo(25);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 5, 100})
    void aTornLastRecordIsDroppedAndAllBeforeItKept(int bytesMissing) throws IOException {
        Path crashed = crashedAfter(4);
        Path segment = files(crashed, "log_inprogress_").get(0);
        byte[] bytes = Files.readAllBytes(segment);
        Arrays.fill(bytes, endOfData(bytes) - bytesMissing, bytes.length, (byte) 0);
        Files.write(segment, bytes);

        ClusterState state = new ClusterState();
        try (RaftJournal journal = RaftJournal.open(config(crashed, 1000), Optional.empty(), state)) {
            assertThat(state.catalogs().list()).extracting(Catalog::name).containsExactly("c1", "c2", "c3");
            addCatalogs(journal, 5, 5);
        }
        assertThat(replay(crashed).catalogs().list()).extracting(Catalog::name).containsExactly("c1", "c2", "c3", "c5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"c2\"", "\"c4\""})
    void aRecordThatWasWrittenWholeIsNeverDroppedForBeingDamaged(String text) throws IOException {
        Path crashed = crashedAfter(4);
        Path segment = files(crashed, "log_inprogress_").get(0);
        byte[] bytes = Files.readAllBytes(segment);
        bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf(text) + 1] = 'x';
        Files.write(segment, bytes);

        assertThatThrownBy(() -> replay(crashed))
                .hasMessageContaining("Cannot open the journal")
                .hasMessageContaining("restore it from a copy");
        assertThat(segment).hasBinaryContent(bytes);
    }

    @Test
    void aSnapshotOfANewerFormatIsRefused() throws IOException {
        try (RaftJournal journal = RaftJournal.open(config(dir, 2), Optional.empty(), new ClusterState())) {
            addCatalogs(journal, 1, 5);
        }
        for (Path file : files(dir, "snapshot.")) {
            if (file.toString().endsWith(".md5")) {
                Files.delete(file);
            } else {
                Files.writeString(file, "squire 999\n{}");
            }
        }

        assertThatThrownBy(() -> replay(dir))
                .hasMessageContaining("format version 999")
                .hasMessageContaining("run the newer release");
    }

    @Test
    void twoFrontendsCannotShareAJournal() throws IOException {
        try (RaftJournal first = RaftJournal.open(config(dir, 1000), Optional.empty(), new ClusterState())) {
            assertThatThrownBy(() -> replay(dir)).hasMessageContaining("Another frontend is using");
            addCatalogs(first, 1, 1);
        }
    }

    /** The files as a crash would leave them: copied while the journal is open. */
    private Path crashedAfter(int catalogs) throws IOException {
        Path live = dir.resolve("live");
        Path copy = dir.resolve("crashed");
        try (RaftJournal journal = RaftJournal.open(config(live, 1000), Optional.empty(), new ClusterState())) {
            addCatalogs(journal, 1, catalogs);
            try (Stream<Path> all = Files.walk(live)) {
                for (Path file : all.toList()) {
                    Files.copy(file, copy.resolve(live.relativize(file)));
                }
            }
        }
        return copy;
    }

    private static int endOfData(byte[] bytes) {
        int end = bytes.length;
        while (bytes[end - 1] == 0) {
            end--;
        }
        return end;
    }

    private static void addCatalogs(Journal journal, int first, int last) {
        for (int id = first; id <= last; id++) {
            Catalog catalog = new Catalog(id, "c" + id, Map.of("type", "lance", "warehouse", "/w" + id), id);
            assertThat(journal.append(new Change.CatalogSaved(catalog)).join()).isInstanceOf(Answer.Done.class);
        }
    }

    private static ClusterState replay(Path meta) throws IOException {
        ClusterState state = new ClusterState();
        RaftJournal.open(config(meta, 1000), Optional.empty(), state).close();
        return state;
    }

    private static List<Path> files(Path root, String prefix) throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .toList();
        }
    }

    private static Config config(Path meta, int snapshotRecords) {
        return Config.of(
                FeConfig.KEYS,
                Map.of("meta_dir", meta.toString(), "edit_log_port", "0", "edit_log_roll_num", "" + snapshotRecords));
    }
}

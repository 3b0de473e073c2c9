package io.squire.fe.journal;

import com.fasterxml.jackson.core.JacksonException;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.common.Messages;
import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.SqlException;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.Image;
import io.squire.fe.state.Levelled;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The journal's state as one file, in the format of a snapshot. */
public final class Backups {

    /** The ids given out after the backup must not come to mean other jobs. */
    private static final long ID_GAP = 1_000_000;

    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private Backups() {}

    /** Gives the new file, which only its owner can read. */
    public static Path write(Image image, Path metaDir, Instant now) {
        Path folder = metaDir.toAbsolutePath().resolve("backups");
        try {
            Path draft = Files.createTempFile(
                    Files.createDirectories(folder), "journal-" + STAMP.format(now) + "-", ".draft");
            try {
                JournalFormat.writeDurably(image, draft);
                return Files.move(
                        draft,
                        draft.resolveSibling(draft.getFileName().toString().replace(".draft", ".json")));
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw SqlException.generic(
                    "Cannot write a backup in " + folder + " (" + Messages.of(e) + "); free some space");
        }
    }

    /** Makes a journal for a frontend alone, where there is none. The message of a failure names its cause and remedy. */
    public static void restore(Path backup, Path metaDir) throws IOException {
        Path target = metaDir.resolve("journal");
        if (Files.exists(target)) {
            throw new IOException(target + " exists; move it away first, since a restore replaces nothing");
        }
        Image image;
        try (InputStream in = new BufferedInputStream(Files.newInputStream(backup))) {
            image = JournalFormat.read(in, Image.class);
        } catch (IOException e) {
            // The parser's own message could quote a secret.
            throw new IOException(
                    "Cannot read " + backup + ": "
                            + (e instanceof JacksonException ? "it is damaged or incomplete" : Messages.of(e))
                            + "; name a file from ADMIN BACKUP JOURNAL",
                    e);
        }
        Path draft = Files.createTempDirectory(Files.createDirectories(metaDir), "restore");
        try {
            Config config = Config.of(FeConfig.KEYS, Map.of("meta_dir", draft.toString(), "edit_log_port", "0"));
            try (RaftJournal journal = RaftJournal.open(config, Optional.empty(), new ClusterState())) {
                for (Change change :
                        Iterables.concat(List.of(new Change.LevelRaised(Levelled.HIGHEST)), changes(image))) {
                    if (!(journal.append(change).join() instanceof Answer.Done)) {
                        throw new IOException(journal.failure().orElse("The backup contradicts itself; try another"));
                    }
                }
            }
            Files.move(draft.resolve("fe.id"), metaDir.resolve("fe.id"), StandardCopyOption.REPLACE_EXISTING);
            Files.move(draft.resolve("journal"), target);
        } finally {
            MoreFiles.deleteRecursively(draft, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    /** A job that was still active has gone on since: running it again, or calling it failed, could both be false. */
    private static List<Change> changes(Image image) {
        return Lists.transform(
                image.records(),
                change -> change instanceof Change.JobsRestored restored
                        ? new Change.JobsRestored(
                                restored.jobs().stream()
                                        .filter(job -> !job.state().isActive())
                                        .toList(),
                                image.lastJobId() + ID_GAP)
                        : change);
    }
}

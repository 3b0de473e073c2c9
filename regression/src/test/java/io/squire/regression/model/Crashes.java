package io.squire.regression.model;

import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Now and then kills the backends, if it can while they write segments, and damages the segments that they leave. */
final class Crashes {
    private static final int BACKENDS = 2;

    private final LocalProcess squire;
    private final Path cluster;
    private final int period;
    private final Random random = new Random(1);
    private int kills;
    private int whileWriting;
    private int damaged;

    /** @param period one search in so many follows a crash; zero for none */
    Crashes(LocalProcess squire, Path cluster, int period) {
        this.squire = squire;
        this.cluster = cluster;
        this.period = period;
    }

    /** @param warmUps statements that have the table's segments written */
    void sometimes(Sql sql, String table, List<String> warmUps) throws SQLException, IOException {
        if (period == 0 || random.nextInt(period) > 0) {
            return;
        }
        List<ProcessHandle> victims = backends();
        boolean early = random.nextBoolean();
        sql.run("REFRESH TABLE " + table);
        CompletableFuture<?> writing =
                CompletableFuture.runAsync(() -> warmUps.forEach(sql::attempt), task -> new Thread(task).start());
        while (!writing.isDone() && !(early && !files("partial*").isEmpty())) {
            Thread.onSpinWait();
        }
        victims.forEach(ProcessHandle::destroyForcibly);
        victims.forEach(Signals::awaitEnd);
        kills++;
        whileWriting += files("partial*").isEmpty() ? 0 : 1;
        for (Path segment : files("*.segment")) {
            damage(segment);
        }
        writing.join();
        Waiting.forThe("next backends")
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(() -> backends().size() == BACKENDS
                        && sql.rows("SELECT count(*) FROM " + table).size() == 1
                        && sql.column("Alive", "SHOW BACKENDS").equals(List.of("true", "true")));
    }

    @Override
    public String toString() {
        return "%d crashes, %d of them while a segment was written; %d segments damaged"
                .formatted(kills, whileWriting, damaged);
    }

    private void damage(Path segment) throws IOException {
        byte[] bytes = Files.readAllBytes(segment);
        int at = random.nextInt(Math.max(1, bytes.length));
        if (bytes.length > 0 && random.nextBoolean()) {
            bytes[at] ^= (byte) (1 << random.nextInt(Byte.SIZE));
            Files.write(segment, random.nextBoolean() ? bytes : Arrays.copyOf(bytes, at));
            damaged++;
        }
    }

    private List<ProcessHandle> backends() {
        return squire.process()
                .children()
                .filter(node -> node.info().commandLine().orElse("").contains("Main be "))
                .toList();
    }

    private List<Path> files(String pattern) throws IOException {
        List<Path> found = new ArrayList<>();
        for (int backend = 1; backend <= BACKENDS; backend++) {
            try (DirectoryStream<Path> files =
                    Files.newDirectoryStream(cluster.resolve("be-" + backend + "/squire-segments"), pattern)) {
                files.forEach(found::add);
            }
        }
        return found;
    }
}

package io.squire.fe;

import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.common.Messages;
import io.squire.common.Release;
import io.squire.common.config.Config;
import io.squire.common.config.ConfigException;
import io.squire.common.secret.SecretFile;
import io.squire.fe.config.FeConfig;
import io.squire.fe.journal.Backups;
import io.squire.fe.query.QueryWarmUp;
import io.squire.fe.time.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a frontend as a process. */
public final class FeMain {
    private static final Logger LOG = LoggerFactory.getLogger(FeMain.class);

    private FeMain() {}

    /** Makes the journal from a backup, and ends. */
    public static int restore(Path conf, Path backup) {
        try {
            Path metaDir = Config.load(FeConfig.KEYS, conf).get(FeConfig.META_DIR);
            Backups.restore(backup, metaDir);
            System.out.println("Restored the journal in " + metaDir.toAbsolutePath() + "; start the frontend.");
            return 0;
        } catch (ConfigException | IOException e) {
            System.err.println("squire fe: " + Messages.of(e));
            return 1;
        }
    }

    /** Blocks until the process is told to stop. A failure to start is one line on stderr and a result other than 0. */
    public static int run(Path conf, Optional<Path> ownSecret) {
        Frontend frontend;
        try {
            Config config = SecretFile.supply(Config.load(FeConfig.KEYS, conf), FeConfig.CLUSTER_SECRET, ownSecret);
            frontend = Frontend.start(config, Clock.systemUTC());
            if (config.get(FeConfig.DEBUG_POINT_DIR).isEmpty()) {
                Threads.named("warm-up").newThread(QueryWarmUp::run).start();
            }
        } catch (ConfigException | IOException e) {
            System.err.println("squire fe: " + Messages.of(e));
            return 1;
        }
        CountDownLatch stopped = new CountDownLatch(1);
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> {
                            try (frontend) {
                                LOG.info("Stopping");
                            } finally {
                                stopped.countDown();
                            }
                        },
                        "shutdown"));
        LOG.info(
                "Squire {} frontend listening on ports {} (SQL) and {} (HTTP)",
                Release.VERSION,
                frontend.queryPort(),
                frontend.httpPort());
        Uninterruptibles.awaitUninterruptibly(stopped);
        return 0;
    }
}

package io.squire.be;

import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.error.Failures;
import io.squire.common.Messages;
import io.squire.common.config.Config;
import io.squire.common.config.ConfigException;
import io.squire.common.secret.SecretFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;

/** Runs a backend as a process. */
public final class BeMain {
    private BeMain() {}

    /** Blocks until the process is told to stop. Returns non-zero, after one line that says why, if it cannot start. */
    public static int run(Path conf, Optional<Path> ownSecret) {
        Backend backend;
        try {
            Config config = SecretFile.supply(Config.load(BeConfig.KEYS, conf), BeConfig.CLUSTER_SECRET, ownSecret);
            backend = Backend.start(config, Clock.systemUTC());
        } catch (ConfigException | IOException | UnsatisfiedLinkError e) {
            System.err.println("The backend cannot start: " + Messages.clean(Failures.explain(e)));
            return 1;
        }
        CountDownLatch stopped = new CountDownLatch(1);
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> {
                            backend.drain();
                            backend.close();
                            stopped.countDown();
                        },
                        "be-stop"));
        Uninterruptibles.awaitUninterruptibly(stopped);
        return 0;
    }
}

package io.squire.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.BeConfig;
import io.squire.be.BeMain;
import io.squire.be.MemoryBudget;
import io.squire.common.Messages;
import io.squire.common.config.Config;
import io.squire.fe.FeMain;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code squire fe} and {@code squire be}. */
abstract class NodeCommand implements Callable<Integer> {
    private static final Duration STOP_GRACE = Duration.ofSeconds(10);

    @Option(names = "--conf", paramLabel = "F", required = true, description = "The node's config file.")
    private @Nullable Path conf;

    @Option(
            names = "--secret",
            paramLabel = "FILE",
            description = "The cluster secret, unless the config file names one. It is made if it is missing."
                    + " The default is squire/cluster.secret under XDG_STATE_HOME, or else under ~/.local/state.")
    private @Nullable Path secret;

    @Option(
            names = "--no-secret",
            description = "Use no secret, unless the config file names one. Any local program can then call the node.")
    private boolean open;

    @Spec
    private @Nullable CommandSpec command;

    @Option(names = "--supervised", hidden = true, description = "Stop when standard input ends.")
    private boolean supervised;

    abstract int run(Path conf, Optional<Path> secret);

    @Override
    public Integer call() {
        if (open && secret != null) {
            throw new ParameterException(
                    requireNonNull(command).commandLine(), "Give --secret or --no-secret, not both");
        }
        if (supervised) {
            startDaemon("launcher-watch", NodeCommand::stopWithLauncher);
        }
        return run(
                requireNonNull(conf), open ? Optional.empty() : Optional.of(secret != null ? secret : usersSecret()));
    }

    /** The same for all nodes of one user on this machine, wherever they are installed or started. */
    private static Path usersSecret() {
        String state = System.getenv("XDG_STATE_HOME");
        Path folder = Strings.isNullOrEmpty(state)
                ? Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")), ".local", "state")
                : Path.of(state);
        return folder.resolve("squire").resolve("cluster.secret");
    }

    /** The system closes the launcher's end of the pipe however the launcher dies. */
    private static void stopWithLauncher() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println("Lost the launcher: " + Messages.of(e));
        }
        startDaemon("stop-deadline", () -> {
            Uninterruptibles.sleepUninterruptibly(STOP_GRACE);
            Runtime.getRuntime().halt(1);
        });
        System.exit(0);
    }

    private static void startDaemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }

    @Command(name = "fe", description = "Runs one frontend.")
    static final class Fe extends NodeCommand {
        @Option(names = "--restore", paramLabel = "FILE", description = "Make the journal from a backup, and end.")
        private @Nullable Path backup;

        @Override
        int run(Path conf, Optional<Path> secret) {
            return backup == null ? FeMain.run(conf, secret) : FeMain.restore(conf, backup);
        }
    }

    @Command(name = "be", description = "Runs one backend.")
    static final class Be extends NodeCommand {
        @Option(
                names = "--jvm-options",
                hidden = true,
                description = "Print the JVM options that suit the config file, and end.")
        private boolean printsOptions;

        @Override
        int run(Path conf, Optional<Path> secret) {
            if (printsOptions) {
                MemoryBudget.of(Config.load(BeConfig.KEYS, conf))
                        .jvmOptions()
                        .forEach(option -> System.out.print(option + " "));
                return 0;
            }
            return BeMain.run(conf, secret);
        }
    }
}

package io.squire.cli.shell;

import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.cli.local.LocalCluster;
import io.squire.common.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code squire sql}. */
@Command(
        name = "sql",
        description = "Runs SQL: typed at a prompt, given with -e, or read from a file or standard input.",
        sortOptions = false)
public final class SqlCommand implements Callable<Integer> {
    private static final long MAX_SCRIPT_BYTES = 64 << 20;
    private static final Duration CANCEL_WAIT = Duration.ofSeconds(30);

    @Option(
            names = {"-e", "--execute"},
            paramLabel = "TEXT",
            description = "Statements to run, after those of -f.")
    private List<String> texts = new ArrayList<>();

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "A script to run.")
    private List<Path> files = new ArrayList<>();

    @Option(names = "--host", description = "The frontend's address; ${DEFAULT-VALUE} by default.")
    private String host = LocalCluster.HOST;

    @Option(
            names = {"-P", "--port"},
            description = "Its SQL port; ${DEFAULT-VALUE} by default.")
    private int port = 9030;

    @Option(
            names = {"-u", "--user"},
            description = "${DEFAULT-VALUE} by default.")
    private String user = "root";

    @Option(
            names = {"-p", "--password"},
            interactive = true,
            prompt = "Password: ",
            description = "Ask for the password. Otherwise it is taken from MYSQL_PWD.")
    private String password = System.getenv().getOrDefault("MYSQL_PWD", "");

    @Option(
            names = "--ssl-mode",
            paramLabel = "MODE",
            description = "${COMPLETION-CANDIDATES}; the last if --ssl-ca is given, else the first.")
    private Optional<Login.SslMode> sslMode = Optional.empty();

    @Option(names = "--ssl-ca", paramLabel = "FILE", description = "The PEM certificate to trust.")
    private Optional<Path> authority = Optional.empty();

    @Option(
            names = {"-D", "--database"},
            paramLabel = "[CATALOG.]DB",
            description = "Where to start.")
    private String database = "";

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "table, tsv, csv or json; table on a terminal, and tsv otherwise.")
    private Optional<Format> format = Optional.empty();

    private record Source(String origin, Script script) {}

    @Override
    @SuppressWarnings("SystemConsoleNull") // Where it is never null, the terminal's type decides.
    public Integer call() throws IOException {
        Server server = new Server(
                host,
                port,
                new Login(
                        user,
                        password,
                        sslMode.orElse(authority.isPresent() ? Login.SslMode.VERIFY_IDENTITY : Login.SslMode.DISABLED),
                        authority),
                database);
        List<Source> sources = given();
        if (System.console() != null) {
            try (Terminal terminal = TerminalBuilder.builder()
                    .dumb(true)
                    .nativeSignals(sources.isEmpty())
                    .build()) {
                if (terminal.getColumns() > 0 || !terminal.getType().startsWith(Terminal.TYPE_DUMB)) {
                    Screen screen = new Screen(
                            terminal.writer(),
                            terminal.writer(),
                            true,
                            format.orElse(Format.TABLE),
                            () -> terminal.getColumns() > 0 ? terminal.getColumns() : Integer.MAX_VALUE);
                    return sources.isEmpty() ? prompt(server, screen, terminal) : run(server, screen, sources);
                }
            }
        }
        return run(
                server,
                Screen.standard(format.orElse(Format.TSV)),
                sources.isEmpty() ? List.of(read(Path.of("/dev/stdin"), "standard input")) : sources);
    }

    private List<Source> given() throws IOException {
        List<Source> sources = new ArrayList<>();
        for (Path file : files) {
            sources.add(read(file, file.toString()));
        }
        for (String text : texts) {
            if (text.indexOf('\uFFFD') >= 0) {
                throw new IOException(
                        "-e has characters that this locale cannot pass on; set LC_ALL=C.UTF-8, or use -f");
            }
            sources.add(new Source("", Script.of(text)));
        }
        return sources;
    }

    private static Source read(Path file, String origin) throws IOException {
        try {
            return new Source(origin, Script.of(TextFiles.read(file, MAX_SCRIPT_BYTES)));
        } catch (IOException e) {
            throw new IOException(origin + ": " + e.getMessage(), e);
        }
    }

    private static int prompt(Server server, Screen screen, Terminal terminal) throws IOException {
        try (Client client = Client.connect(server, screen)) {
            new Prompt(
                            terminal,
                            client,
                            Path.of(
                                    System.getenv().getOrDefault("HOME", System.getProperty("user.home")),
                                    ".squire_history"))
                    .run();
            return 0;
        }
    }

    private static int run(Server server, Screen screen, List<Source> sources) throws IOException {
        CountDownLatch done = new CountDownLatch(1);
        AtomicBoolean stopping = new AtomicBoolean();
        try (Client client = Client.connect(server, screen)) {
            // On a signal the statement is cancelled, and its true outcome is still printed.
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(
                            () -> {
                                if (done.getCount() > 0) {
                                    stopping.set(true);
                                    client.interrupt();
                                    if (!Uninterruptibles.awaitUninterruptibly(done, CANCEL_WAIT)) {
                                        screen.complain("No answer came; check SHOW LANCE INDEX JOBS for the outcome");
                                    }
                                }
                            },
                            "cancel"));
            for (Source source : sources) {
                if (stopping.get() || !client.run(source.script(), source.origin())) {
                    return 1;
                }
            }
            return 0;
        } finally {
            done.countDown();
        }
    }
}

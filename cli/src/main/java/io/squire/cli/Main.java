package io.squire.cli;

import io.squire.cli.demo.DemoCommand;
import io.squire.cli.local.LocalCommand;
import io.squire.cli.shell.SqlCommand;
import io.squire.common.Messages;
import io.squire.common.Release;
import io.squire.common.config.ConfigException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code squire} command. Exits with 0 on success, 1 on failure and 2 on wrong usage. */
@Command(
        name = "squire",
        description = "Keeps Lance tables compact and indexed, and serves searches on them.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        subcommands = {DemoCommand.class, LocalCommand.class, SqlCommand.class})
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    public static CommandLine commandLine() {
        return new CommandLine(new Main())
                .addSubcommand(new NodeCommand.Fe())
                .addSubcommand(new NodeCommand.Be())
                // An argument that starts with @ is SQL or a path, not a file of arguments.
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler(Main::misused)
                .setExecutionExceptionHandler(Main::failed);
    }

    private static int misused(ParameterException mistake, String[] args) {
        CommandLine command = mistake.getCommandLine();
        PrintWriter err = command.getErr();
        if (args.length == 0) {
            command.usage(err);
        } else {
            err.println("squire: " + Messages.of(mistake));
            UnmatchedArgumentException.printSuggestions(mistake, err);
            err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        }
        return CommandLine.ExitCode.USAGE;
    }

    /** Anything else is a bug, and keeps its stack trace. */
    private static int failed(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (!(failure instanceof IOException || failure instanceof ConfigException)) {
            throw failure;
        }
        command.getErr()
                .println("squire: " + (failure instanceof FileSystemException ? failure : failure.getMessage()));
        return CommandLine.ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Squire " + Release.VERSION};
        }
    }
}

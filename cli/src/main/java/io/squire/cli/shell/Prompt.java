package io.squire.cli.shell;

import io.squire.common.Release;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Terminal;

/** The interactive loop. */
final class Prompt {
    private static final Pattern QUIT = Pattern.compile("(?i)\\s*(exit|quit|\\\\q)\\s*;?\\s*");
    private static final Pattern HELP = Pattern.compile("(?i)\\s*(help|\\?|\\\\h)\\s*;?\\s*");
    /** Passwords and a catalog's properties are secrets. */
    private static final Pattern UNSAVED =
            Pattern.compile("(?is).*\\b((create|alter)\\s+catalog|identified|password)\\b.*");

    private static final String HELP_TEXT = """
            End a statement with ; or, for one line per column, with \\G.
            Ctrl-C cancels a statement, Ctrl-R searches the history, and Ctrl-D or "exit" leaves.

              SHOW CATALOGS;  SHOW DATABASES;  USE catalog.database;  SHOW TABLES;  DESC t;
              CREATE INDEX i ON t (column) USING BTREE;    -- or BITMAP, or ANN
              SHOW INDEX FROM t;  DROP INDEX i ON t;  SHOW LANCE INDEX JOBS;
              SELECT * FROM t WHERE column > 1 LIMIT 10;

            docs/sql.md has the rest.""";

    private final Terminal terminal;
    private final Client client;
    private final LineReader reader;

    Prompt(Terminal terminal, Client client, Path history) {
        this.terminal = terminal;
        this.client = client;
        this.reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .appName("squire")
                .parser(new UntilTerminator().escapeChars(new char[0]))
                .history(new WithoutSecrets())
                .variable(LineReader.HISTORY_FILE, history)
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P -> ")
                // Otherwise ! and \ in SQL would be rewritten.
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.HISTORY_REDUCE_BLANKS, false)
                .build();
    }

    void run() throws IOException {
        terminal.writer().println("Squire " + Release.VERSION + ". End statements with ; and type help for more.");
        terminal.handle(Terminal.Signal.INT, signal -> client.interrupt());
        while (true) {
            String text;
            try {
                String location = client.location();
                text = reader.readLine((location.isEmpty() ? "squire" : location.replace("%", "%%")) + "> ");
            } catch (UserInterruptException e) {
                continue;
            } catch (EndOfFileException e) {
                return;
            }
            if (QUIT.matcher(text).matches()) {
                return;
            }
            if (HELP.matcher(text).matches()) {
                terminal.writer().println(HELP_TEXT);
            } else {
                client.run(Script.of(text), "");
            }
        }
    }

    private static final class UntilTerminator extends DefaultParser {
        @Override
        public ParsedLine parse(String line, int cursor, ParseContext context) {
            if (context == ParseContext.ACCEPT_LINE
                    && !Script.of(line).finished()
                    && !QUIT.matcher(line).matches()
                    && !HELP.matcher(line).matches()) {
                throw new EOFError(-1, -1, "no terminator yet");
            }
            return super.parse(line, cursor, context);
        }
    }

    private static final class WithoutSecrets extends DefaultHistory {
        @Override
        public void add(Instant time, String line) {
            if (!UNSAVED.matcher(line).matches()) {
                super.add(time, line);
            }
        }
    }
}

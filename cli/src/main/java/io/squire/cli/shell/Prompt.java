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

    static final String HELP_TEXT = """
            End a statement with ; or, for one line per column and whole vectors, with \\G. Tab completes
            a word, Ctrl-C cancels a statement, Ctrl-R searches the history, and Ctrl-D or "exit" leaves.

              SHOW TABLES;  DESC items;  SHOW INDEX FROM items;  SHOW LANCE INDEX JOBS;
              CREATE INDEX ON items (embedding);     -- the column's type chooses the index's
              SELECT * FROM vector_search("table"="items", "query_vector"=[0.1, 0.7, 0.2], "filter"="price < 100");
              SELECT * FROM full_text_search("table"="items", "query"="garden hose");
              SELECT * FROM hybrid_search("table"="items", "query_vector"=[0.1, 0.7, 0.2], "query"="garden hose");
              ALTER TABLE items SET UPKEEP ("compact"="true", "retain"="7d", "max_lag"="60s");
              SELECT TABLE_NAME, STATUS, ADVICE FROM information_schema.lance_tables;

            docs/guide.md and docs/sql.md have the rest.""";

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
                .completer(new Completion(client::names))
                .option(LineReader.Option.CASE_INSENSITIVE, true)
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
        public boolean isDelimiterChar(CharSequence buffer, int at) {
            return super.isDelimiterChar(buffer, at) || "(),;=<>.".indexOf(buffer.charAt(at)) >= 0;
        }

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

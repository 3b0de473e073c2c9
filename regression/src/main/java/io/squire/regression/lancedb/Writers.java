package io.squire.regression.lancedb;

import static com.google.common.base.Verify.verify;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * LanceDB's clients as writers, in a process of their own.
 *
 * @param connection the address and the options of a folder, a bucket or a server
 */
public record Writers(Map<String, ?> connection) {
    private static final int FIRST_ROWS = 20_000;

    /** The times are in milliseconds. */
    public record Outcome(
            double perSecond,
            double median,
            double longest,
            int failed,
            int doubled,
            @Nullable String error) {}

    /** With an id, a text and a vector of 384 dimensions. */
    public void create(String table) throws IOException {
        run(Map.of("table", table, "task", "create", "rows", FIRST_ROWS));
    }

    /** The milliseconds that it takes to create a table from rows in memory. */
    public double copy(Path source, String table) throws IOException {
        return run(Map.of("table", table, "task", "create", "source", source.toString()))
                .median();
    }

    /** The task is append, upsert, or mixed for half of the clients each. */
    public Outcome write(String table, String task, int clients, Duration length) throws IOException {
        return run(Map.of(
                "table", table, "task", task, "clients", clients, "seconds", length.toSeconds(), "rows", FIRST_ROWS));
    }

    /** Prints single-row writes of two sides, which take turns, as a table in Markdown. */
    public static void compare(Writers squire, Writers lanceDb, Duration length) throws IOException {
        System.out.println(
                "| Work | Side | A second | Median ms | Longest ms | Failed | Doubled keys |\n|---|---|---|---|---|---|---|");
        int round = 0;
        // The first round meets a cluster that has written nothing yet.
        for (String work : List.of("append 16", "append 16", "upsert 16", "append 1", "upsert 1")) {
            List<String> words = Splitter.on(' ').splitToList(work);
            for (Writers side : List.of(squire, lanceDb)) {
                String table = "w" + round++;
                side.create(table);
                Outcome outcome = side.write(table, words.get(0), Integer.parseInt(words.get(1)), length);
                System.out.printf(
                        Locale.ROOT,
                        "| %s%s | %s | %.0f | %.1f | %.0f | %d | %d |%n",
                        work,
                        round <= 2 ? ", first" : "",
                        side.equals(squire) ? "Squire" : "LanceDB",
                        outcome.perSecond(),
                        outcome.median(),
                        outcome.longest(),
                        outcome.failed(),
                        outcome.doubled());
                verify(
                        side.equals(lanceDb) || outcome.failed() + outcome.doubled() == 0,
                        "Squire's writes went wrong: %s",
                        outcome);
            }
        }
    }

    private Outcome run(Map<String, ?> arguments) throws IOException {
        ObjectMapper json = new ObjectMapper();
        Map<String, Object> all = new HashMap<>(connection);
        all.putAll(arguments);
        return json.readValue(
                LanceDbDriver.script("writers.mjs", json.writeValueAsString(all))
                        .start()
                        .getInputStream(),
                Outcome.class);
    }
}

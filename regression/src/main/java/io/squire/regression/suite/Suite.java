package io.squire.regression.suite;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import io.squire.common.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A file of statements, each followed by comments that say what it must give. docs/testing.md has the format. */
public record Suite(String name, List<Step> steps) {
    private static final long MAX_BYTES = 1 << 20;

    /**
     * One statement.
     *
     * @param checks the lines that start with {@code -- =}, without that
     * @param table the lines that start with {@code -- |}, split into cells; the first is the header
     */
    public record Step(int line, String sql, List<String> checks, List<List<String>> table) {}

    public static Suite read(Path file) throws IOException {
        return parse(file.getFileName().toString(), TextFiles.read(file, MAX_BYTES));
    }

    static Suite parse(String name, String text) {
        List<Step> steps = new ArrayList<>();
        StringBuilder sql = new StringBuilder();
        int number = 0;
        for (String raw : text.lines().toList()) {
            number++;
            String line = raw.strip();
            if (line.startsWith("-- =") || line.startsWith("-- |")) {
                checkArgument(
                        !steps.isEmpty() && sql.isEmpty(),
                        "%s:%s: the expectation follows no finished statement",
                        name,
                        number);
                expect(steps.get(steps.size() - 1), line);
            } else if (!line.isEmpty() && !line.startsWith("--")) {
                sql.append(line).append('\n');
                if (line.endsWith(";")) {
                    steps.add(new Step(number, sql.toString().strip(), new ArrayList<>(), new ArrayList<>()));
                    sql.setLength(0);
                }
            }
        }
        checkArgument(sql.isEmpty() && !steps.isEmpty(), "%s must end with a finished statement", name);
        for (Step step : steps) {
            checkArgument(
                    !step.checks.isEmpty() || !step.table.isEmpty(),
                    "%s:%s: the statement has no expectation",
                    name,
                    step.line);
        }
        return new Suite(name, steps);
    }

    private static void expect(Step step, String line) {
        String rest = line.substring("-- =".length());
        if (line.startsWith("-- =")) {
            step.checks.add(rest.strip());
        } else {
            step.table.add(Splitter.on('|').trimResults().splitToList(rest));
        }
    }
}

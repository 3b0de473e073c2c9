package io.squire.cli.shell;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jline.utils.WCWidth;

/** Prints a result as a table, a block of rows at a time, so that its size does not matter. */
final class ResultPrinter {
    static final int BLOCK_ROWS = 1000;

    private static final int SHOWN_ELEMENTS = 3;
    private static final int SHORT_VECTOR = 8;
    private static final Pattern VECTOR = Pattern.compile("\\[[-+.,\\deE ]*+]");

    private final PrintWriter out;
    private final TextRows result;
    private final boolean brief;
    private final List<String> labels;
    private final int[] widths;
    private long printed;

    /** @param brief whether long vectors are shortened */
    ResultPrinter(PrintWriter out, TextRows result, boolean brief) {
        this.out = out;
        this.result = result;
        this.brief = brief;
        labels = result.labels().stream().map(ResultPrinter::printable).toList();
        widths = labels.stream().mapToInt(ResultPrinter::width).toArray();
    }

    /** Returns the number of rows. A single row that is wider than the screen is printed vertically too. */
    long print(boolean vertical, int screenWidth) throws SQLException, IOException {
        List<List<String>> block = nextBlock();
        boolean upright = vertical || (block.size() == 1 && widths.length > 1 && rule().length() > screenWidth);
        boolean framed = !upright && !block.isEmpty();
        if (framed) {
            out.println(rule());
            out.println(line(labels));
            out.println(rule());
        }
        for (; !block.isEmpty(); block = nextBlock()) {
            for (List<String> row : block) {
                printed++;
                out.println(upright ? listed(row) : line(row));
            }
            if (out.checkError()) {
                throw new IOException("the output was closed");
            }
        }
        if (framed) {
            out.println(rule());
        }
        return printed;
    }

    /** Spells out control characters, so that data cannot steer the terminal. */
    static String printable(String text) {
        StringBuilder safe = new StringBuilder();
        text.codePoints()
                .forEach(point -> safe.append(
                        switch (point) {
                            case '\n' -> "\\n";
                            case '\r' -> "\\r";
                            case '\t' -> "\\t";
                            default ->
                                Character.isISOControl(point) ? "\\x%02x".formatted(point) : Character.toString(point);
                        }));
        return safe.toString();
    }

    private List<List<String>> nextBlock() throws SQLException {
        List<List<String>> block = new ArrayList<>();
        while (block.size() < BLOCK_ROWS && result.next()) {
            List<String> row = new ArrayList<>();
            for (int i = 0; i < widths.length; i++) {
                row.add(result.text(i)
                        .map(text -> printable(brief ? shortened(text) : text))
                        .orElse("NULL"));
                widths[i] = Math.max(widths[i], width(row.get(i)));
            }
            block.add(row);
        }
        return block;
    }

    static String shortened(String text) {
        List<String> elements =
                VECTOR.matcher(text).matches() ? Splitter.on(',').trimResults().splitToList(text) : List.of();
        return elements.size() <= SHORT_VECTOR
                ? text
                : String.join(", ", elements.subList(0, SHOWN_ELEMENTS)) + ", ... " + elements.size() + " values]";
    }

    private String rule() {
        return Arrays.stream(widths)
                .mapToObj(width -> "-".repeat(width + 2))
                .collect(Collectors.joining("+", "+", "+"));
    }

    private String line(List<String> cells) {
        return IntStream.range(0, widths.length)
                .mapToObj(i -> result.isNumber(i)
                        ? padding(cells.get(i), widths[i]) + cells.get(i)
                        : cells.get(i) + padding(cells.get(i), widths[i]))
                .collect(Collectors.joining(" | ", "| ", " |"));
    }

    private String listed(List<String> cells) {
        int widest = labels.stream().mapToInt(ResultPrinter::width).max().orElse(0);
        return IntStream.range(0, widths.length)
                .mapToObj(i -> padding(labels.get(i), widest) + labels.get(i) + ": " + cells.get(i))
                .collect(Collectors.joining("\n", "*** row " + printed + " ***\n", ""));
    }

    private static String padding(String text, int width) {
        return " ".repeat(width - width(text));
    }

    private static int width(String text) {
        return text.codePoints()
                .map(point -> Math.max(0, WCWidth.wcwidth(point)))
                .sum();
    }
}

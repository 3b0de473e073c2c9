package io.squire.cli.shell;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Prints a result for a program to read: a line for each row, and nothing around them. */
record DataPrinter(PrintWriter out, TextRows cells) {
    /** A spreadsheet would compute a text that starts so. */
    private static final Pattern FORMULA = Pattern.compile("[\\t\\r]|\\s*[=+@-]");

    void print(Format format) throws SQLException, IOException {
        List<String> labels = cells.labels();
        if (format != Format.JSON) {
            out.println(line(format, Lists.transform(labels, label -> field(format, label, false))));
        }
        List<String> keys = distinct(labels);
        for (long rows = 1; cells.next(); rows++) {
            List<String> fields = new ArrayList<>();
            for (int i = 0; i < labels.size(); i++) {
                boolean number = cells.isNumber(i);
                String field = cells.text(i)
                        .map(text -> field(format, text, number))
                        .orElse(format == Format.CSV ? "" : format == Format.JSON ? "null" : "NULL");
                fields.add(format == Format.JSON ? field(format, keys.get(i), false) + ":" + field : field);
            }
            out.println(line(format, fields));
            if (rows % ResultPrinter.BLOCK_ROWS == 0 && out.checkError()) {
                throw new IOException("the output was closed");
            }
        }
    }

    private static String line(Format format, List<String> fields) {
        String line = String.join(format == Format.TSV ? "\t" : ",", fields);
        return format == Format.JSON ? "{" + line + "}" : line;
    }

    private static String field(Format format, String text, boolean number) {
        return switch (format) {
            case JSON ->
                number && Character.isDigit(text.charAt(text.length() - 1)) ? text : new TextNode(text).toString();
            case CSV ->
                number ? text : '"' + (FORMULA.matcher(text).lookingAt() ? "'" : "") + text.replace("\"", "\"\"") + '"';
            case TSV, TABLE -> ResultPrinter.printable(text.replace("\\", "\\\\"));
        };
    }

    /** A reader of JSON would keep only one of two equal keys. */
    private static List<String> distinct(List<String> labels) {
        Set<String> keys = new LinkedHashSet<>();
        for (String label : labels) {
            String key = label;
            for (int n = 2; !keys.add(key); n++) {
                key = label + "_" + n;
            }
        }
        return List.copyOf(keys);
    }
}

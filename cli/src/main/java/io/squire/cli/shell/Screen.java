package io.squire.cli.shell;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.function.IntSupplier;

/**
 * Where results and errors go.
 *
 * @param live whether a person is watching, who gets times and a progress bar
 */
public record Screen(PrintWriter out, PrintWriter err, boolean live, Format format, IntSupplier width) {
    /** Standard output and error, in UTF-8 whatever the locale. */
    public static Screen standard(Format format) {
        return new Screen(
                writer(FileDescriptor.out), writer(FileDescriptor.err), false, format, () -> Integer.MAX_VALUE);
    }

    void complain(String message) {
        out.flush();
        err.println(message);
        err.flush();
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), false, StandardCharsets.UTF_8);
    }
}

package io.squire.common;

import com.google.common.base.CharMatcher;
import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.commons.io.input.XmlStreamReader;

/** Reads text as editors save it: UTF-8, or UTF-16 with a byte order mark. */
public final class TextFiles {
    private TextFiles() {}

    /** The message of a failure says what is wrong with the file, without naming it. */
    public static String read(Path file, long maxBytes) throws IOException {
        StringWriter text = new StringWriter();
        byte[] bytes;
        // Read first, because the decoder would ask how many bytes are left, which a pipe cannot tell.
        try (InputStream in = Files.newInputStream(file)) {
            bytes = ByteStreams.toByteArray(ByteStreams.limit(in, maxBytes + 1));
            XmlStreamReader.builder().setByteArray(bytes).get().transferTo(text);
        } catch (IOException e) {
            throw new IOException(
                    e instanceof NoSuchFileException ? "no such file; check the path" : "cannot be read (" + e + ")",
                    e);
        }
        if (bytes.length > maxBytes) {
            throw new IOException("larger than the limit of " + maxBytes + " bytes");
        }
        if (CharMatcher.anyOf("\0\uFFFD").matchesAnyOf(text.getBuffer())) {
            throw new IOException("not UTF-8 text; save it as UTF-8");
        }
        return text.toString();
    }
}

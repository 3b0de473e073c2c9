package io.squire.common;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads text as editors save it: UTF-8, or UTF-16 with a byte order mark. */
public final class TextFiles {
    private TextFiles() {}

    /** The message of a failure says what is wrong with the file, without naming it. */
    public static String read(Path file, long maxBytes) throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(Math.toIntExact(maxBytes + 1));
        } catch (NoSuchFileException e) {
            throw new IOException("no such file; check the path", e);
        } catch (IOException e) {
            throw new IOException("cannot be read (" + e + ")", e);
        }
        if (bytes.length > maxBytes) {
            throw new IOException("larger than the limit of " + maxBytes + " bytes");
        }
        int mark = bytes.length < 2 ? 0 : (bytes[0] & 0xff) << 8 | (bytes[1] & 0xff);
        Charset charset = mark == 0xfffe || mark == 0xfeff ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
        try {
            String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            if (text.indexOf('\0') >= 0) {
                throw new CharacterCodingException();
            }
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new IOException("not UTF-8 text; save it as UTF-8", e);
        }
    }
}

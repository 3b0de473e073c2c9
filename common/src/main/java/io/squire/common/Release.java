package io.squire.common;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** This build of Squire. */
public final class Release {
    public static final String VERSION = read();

    private Release() {}

    private static String read() {
        try {
            return Resources.toString(Resources.getResource(Release.class, "version.txt"), StandardCharsets.UTF_8)
                    .strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

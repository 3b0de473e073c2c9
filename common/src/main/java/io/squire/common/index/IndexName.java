package io.squire.common.index;

import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** A legal index name, as typed. Two names are the same index if their {@link #normalised} forms are equal. */
public record IndexName(String display) {
    public static final int MAX_BYTES = 64;
    public static final String RESERVED_PREFIX = "__lance_";

    public IndexName {
        int bytes = display.getBytes(StandardCharsets.UTF_8).length;
        if (bytes == 0 || bytes > MAX_BYTES) {
            throw new InvalidIndexException(
                    "An index name must be 1 to " + MAX_BYTES + " bytes of UTF-8, but this one has " + bytes);
        }
        if (normalise(display).startsWith(RESERVED_PREFIX)) {
            throw new InvalidIndexException(
                    "Index names that start with " + RESERVED_PREFIX + " belong to Lance; choose another name");
        }
    }

    public String normalised() {
        return normalise(display);
    }

    public static String normalise(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}

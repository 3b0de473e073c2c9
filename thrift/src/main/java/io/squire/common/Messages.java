package io.squire.common;

import com.google.common.base.Throwables;
import com.google.common.base.Utf8;

/** Makes text safe to show, journal and log. */
public final class Messages {
    public static final int MAX_BYTES = 1024;

    private Messages() {}

    /** Turns control characters into spaces and cuts to {@link #MAX_BYTES} of UTF-8, between characters. */
    public static String clean(String text) {
        StringBuilder out = new StringBuilder();
        int bytes = 0;
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            i += Character.charCount(point);
            String safe = isUnsafe(point) ? " " : Character.toString(point);
            bytes += Utf8.encodedLength(safe);
            if (bytes > MAX_BYTES) {
                break;
            }
            out.append(safe);
        }
        return out.toString();
    }

    /** The first message in a chain of causes, or else the exception's class. */
    public static String of(Throwable failure) {
        return clean(Throwables.getCausalChain(failure).stream()
                .filter(cause -> cause.getMessage() != null
                        && (cause.getCause() == null
                                || !cause.getMessage().equals(cause.getCause().toString())))
                .map(Throwable::getMessage)
                .findFirst()
                .orElse(failure.getClass().getSimpleName()));
    }

    private static boolean isUnsafe(int point) {
        int type = Character.getType(point);
        return type == Character.CONTROL
                || type == Character.SURROGATE
                || type == Character.LINE_SEPARATOR
                || type == Character.PARAGRAPH_SEPARATOR;
    }
}

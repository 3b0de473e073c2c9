package io.squire.common;

import com.google.common.base.Throwables;
import com.google.common.base.Utf8;
import java.util.Comparator;
import java.util.List;

/** Makes text safe to show, journal and log. */
public final class Messages {
    public static final int MAX_BYTES = 1024;

    /** No store has shorter keys, and hiding less would garble ordinary words. */
    private static final int SHORTEST_SECRET = 3;

    private Messages() {}

    /** Call it before anything cuts the text, as half a secret is not found. */
    public static String hide(String text, List<String> secrets) {
        return secrets.stream()
                .filter(secret -> secret.length() >= SHORTEST_SECRET)
                .sorted(Comparator.comparingInt(String::length).reversed())
                .reduce(text, (clean, secret) -> clean.replace(secret, "***"));
    }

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

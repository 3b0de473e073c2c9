package io.squire.be.error;

import com.google.common.base.Ascii;
import io.squire.common.Messages;
import io.squire.common.Statuses;
import io.squire.common.index.InvalidIndexException;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Comparator;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns exceptions, Lance's among them, into statuses that a user can read. */
public final class Failures {
    private static final Pattern RUST_LOCATION =
            Pattern.compile(",? ?(?:location: )?(?<![^\\s,])[^\\s,]+\\.rs:\\d+:\\d+");
    private static final Pattern WRAPPER =
            Pattern.compile("Invalid user input: |LanceError\\(\\w+\\): |External error: ");
    private static final int LONGEST_READ = 1 << 16;
    /** Shorter values are switches such as "true", and hiding them would garble ordinary words. */
    private static final int SHORTEST_SECRET = 6;

    private Failures() {}

    public static TStatus status(Throwable failure, @Nullable Map<String, String> storageOptions) {
        return Statuses.error(code(failure), scrub(explain(failure), storageOptions));
    }

    /** The failure's message, without the places in Lance's source that it passed. */
    public static String explain(Throwable failure) {
        Throwable cause =
                failure instanceof UncheckedIOException && failure.getCause() != null ? failure.getCause() : failure;
        if (cause instanceof AccessDeniedException) {
            return "Permission denied on " + cause.getMessage() + "; give the backend's user access to it";
        }
        if (cause instanceof NoSuchFileException) {
            return cause.getMessage() + " does not exist";
        }
        String message = cause.getMessage() == null ? Messages.of(cause) : cause.getMessage();
        String head = Ascii.truncate(message, LONGEST_READ, "");
        return WRAPPER.matcher(RUST_LOCATION.matcher(head).replaceAll("")).replaceAll("");
    }

    /** Hides the values of storage options. */
    public static String scrub(String text, @Nullable Map<String, String> storageOptions) {
        if (storageOptions == null) {
            return text;
        }
        return storageOptions.values().stream()
                .filter(value -> value.length() >= SHORTEST_SECRET)
                .sorted(Comparator.comparingInt(String::length).reversed())
                .reduce(text, (clean, secret) -> clean.replace(secret, "***"));
    }

    private static TStatusCode code(Throwable failure) {
        if (failure instanceof BackendException known) {
            return known.code();
        }
        if (failure instanceof InvalidIndexException || failure instanceof IllegalArgumentException) {
            return TStatusCode.INVALID_ARGUMENT;
        }
        if (failure instanceof IOException || failure instanceof UncheckedIOException) {
            return TStatusCode.IO_ERROR;
        }
        return TStatusCode.INTERNAL_ERROR;
    }
}

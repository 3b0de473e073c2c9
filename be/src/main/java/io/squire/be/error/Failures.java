package io.squire.be.error;

import com.google.common.base.Ascii;
import io.squire.common.Messages;
import io.squire.common.ObjectStore;
import io.squire.common.Statuses;
import io.squire.common.index.InvalidIndexException;
import io.squire.thrift.TLocation;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns exceptions, Lance's among them, into statuses that a user can read. */
public final class Failures {
    private static final Pattern RUST_LOCATION =
            Pattern.compile(",? ?(?:location: )?(?<![^\\s,])[^\\s,]+\\.rs:\\d+:\\d+");
    private static final Pattern WRAPPER = Pattern.compile(
            "Invalid user input: |LanceError\\(\\w+\\): |External error: |Wrapped error: |Cloned error: |Generic N/A error: ");
    /** A store's error document can quote the request's key, token and signature. It may have been cut short. */
    private static final Pattern STORE_ERROR = Pattern.compile(
            "(?s)(?:<\\?xml[^>]*>(?:\\s|\\\\n)*+)?<Error\\b[^>]*>(?:(?:\\s|\\\\n)*+<Code>(\\w{1,64})</Code>)?.*?(?:</Error>|\\z)");

    private static final Pattern ARROW_STREAM =
            Pattern.compile("(?s)\\[errno \\d+] CDataJniException\\{errno=\\d+, message=(.*)}");
    private static final Pattern JNI_ERROR = Pattern.compile("(?s)Error \\{ message: \"(.*)\", java_class: [^}]*}");
    /** Starts at the name of a Java exception that has passed through native code, or at a trace. */
    private static final Pattern JAVA = Pattern.compile(
            "(?:\\b[a-z]\\w*+\\.){2,}+\\w*(?:Exception|Error): |(?s:\\R\\s*+(?:at [\\w.$/]++\\(|stack backtrace:).*)");

    private static final Pattern MISSING_FILE = Pattern.compile("Not found: \\S*/((?:data|_deletions|_indices)/\\S+)");
    private static final Pattern BROKEN_FILE = Pattern.compile(
            "failed to fill whole buffer|invalid magic|does not appear to be a Lance file|[Cc]orrupt file");
    /** Lance escapes a shared access signature anew, so it may differ from the option. */
    private static final Pattern SIGNATURE = Pattern.compile("(?<=[?&]sig=)[^&\\s]+");

    private static final int LONGEST_READ = 1 << 16;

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
        String head = withoutStoreErrors(Ascii.truncate(message, LONGEST_READ, ""));
        String plain =
                JNI_ERROR.matcher(ARROW_STREAM.matcher(head).replaceAll("$1")).replaceAll("$1");
        for (Pattern noise : List.of(JAVA, RUST_LOCATION, WRAPPER)) {
            plain = noise.matcher(plain).replaceAll("");
        }
        Matcher missing = MISSING_FILE.matcher(plain);
        if (missing.find()) {
            return "The dataset's file " + missing.group(1)
                    + " is missing; unless a clean-up has just removed that version, restore it from a backup";
        }
        return BROKEN_FILE.matcher(plain).find()
                ? "A file of the dataset is cut short or overwritten; restore it from a backup"
                : plain;
    }

    /** Hides the storage options that may be secrets, and what a store says beyond its error code. */
    public static String scrub(String text, @Nullable Map<String, String> storageOptions) {
        return Messages.hide(
                withoutStoreErrors(text), storageOptions == null ? List.of() : ObjectStore.secrets(storageOptions));
    }

    /** Storage options that hold the secrets of all of these. */
    public static Map<String, String> secretsOf(List<TLocation> locations) {
        return locations.stream()
                .filter(TLocation::isSetStorage_options)
                .flatMap(location -> ObjectStore.secrets(location.getStorage_options()).stream())
                .distinct()
                .collect(Collectors.toMap(value -> value, value -> value));
    }

    private static String withoutStoreErrors(String text) {
        return SIGNATURE.matcher(STORE_ERROR.matcher(text).replaceAll("$1")).replaceAll("***");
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

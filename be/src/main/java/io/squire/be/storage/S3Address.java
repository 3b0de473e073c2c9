package io.squire.be.storage;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.squire.be.error.BackendException;
import io.squire.common.S3Options;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A bucket and a directory in it.
 *
 * @param directory without a slash at either end; empty for the whole bucket
 */
record S3Address(String bucket, String directory) {
    private static final Pattern FORM = Pattern.compile("(?s)([A-Za-z0-9][A-Za-z0-9._-]{1,254})(/.*)?");
    /** Lance reads a location as a URL, and takes its path for the key as it then stands: escaped, and without dot levels. */
    private static final Pattern ALTERED_BY_LANCE = Pattern.compile("(?i)[^!-~]|[\"#<>?`{}]|/(?:\\.|%2e){1,2}(?:/|$)");

    static S3Address parse(String uri) {
        Matcher parts = FORM.matcher(S3Options.isS3(uri) ? uri.substring(S3Options.SCHEME.length()) : "");
        if (!parts.matches()) {
            // The text is left out, as it may hold credentials.
            throw BackendException.invalid("An S3 location must have the form s3://bucket/directory");
        }
        String path = Strings.nullToEmpty(parts.group(2));
        if (ALTERED_BY_LANCE.matcher(path).find()) {
            throw BackendException.invalid(
                    "Lance cannot open an S3 path with spaces, characters beyond ASCII, any of \"#<>?`{} or a level of dots;"
                            + " rename it. Where Lance wrote such a path, the key has escapes such as %20; use those");
        }
        return new S3Address(parts.group(1), "").child(path);
    }

    S3Address child(String path) {
        return new S3Address(bucket, key(path));
    }

    String key(String path) {
        List<String> names = Splitter.on('/').omitEmptyStrings().splitToList(directory + "/" + path);
        if (names.contains(".") || names.contains("..")) {
            throw BackendException.invalid("A path in S3 cannot hold . or ..; write it out");
        }
        return String.join("/", names);
    }

    /** What the keys under a directory start with. */
    String prefix(String path) {
        String key = key(path);
        return key.isEmpty() ? "" : key + "/";
    }

    String uri() {
        return S3Options.SCHEME + bucket + (directory.isEmpty() ? "" : "/" + directory);
    }
}

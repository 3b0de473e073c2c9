package io.squire.be.storage;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import io.squire.be.error.BackendException;
import io.squire.common.ObjectStore;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A bucket and a directory in it.
 *
 * @param directory as its keys spell it, without a slash at either end; empty for the whole bucket
 */
record ObjectAddress(ObjectStore store, String bucket, String directory) {
    private static final Pattern FORM = Pattern.compile("(?s)(" + ObjectStore.BUCKET + ")(/.*)?");
    /** Lance reads a location as a URL, and takes its path for the key as it then stands: escaped, and without dot levels. */
    private static final Pattern ALTERED_BY_LANCE = Pattern.compile("(?i)[^!-~]|[\"#<>?`{}]");

    private static final Escaper ESCAPER = new PercentEscaper("-._/", false);

    static ObjectAddress parse(String uri) {
        ObjectStore store = ObjectStore.of(uri).orElse(ObjectStore.S3);
        Matcher parts = FORM.matcher(ObjectStore.holds(uri) ? uri.substring(store.scheme.length()) : "");
        if (!parts.matches()) {
            // The text is left out, as it may hold credentials.
            throw BackendException.invalid("The location must have the form " + store.form());
        }
        return new ObjectAddress(store, parts.group(1), "").child(Strings.nullToEmpty(parts.group(2)));
    }

    ObjectAddress child(String path) {
        return new ObjectAddress(store, bucket, key(path));
    }

    String key(String path) {
        List<String> names = Splitter.on('/').omitEmptyStrings().splitToList(directory + "/" + path);
        if (names.stream().anyMatch(name -> name.matches("(?i)(\\.|%2e){1,2}"))) {
            throw BackendException.invalid("A path in an object store cannot hold . or ..; write it out");
        }
        return String.join("/", names);
    }

    /** What the keys under a directory start with. */
    String prefix(String path) {
        String key = key(path);
        return key.isEmpty() ? "" : key + "/";
    }

    String uri() {
        return store.scheme + bucket + (directory.isEmpty() ? "" : "/" + directory);
    }

    /** Whether Lance reaches it only through its second client, OpenDAL, which undoes the escapes. */
    boolean needsEscapes() {
        return ALTERED_BY_LANCE.matcher(directory).find();
    }

    ObjectAddress forLance() {
        return needsEscapes() ? new ObjectAddress(store, bucket, ESCAPER.escape(directory)) : this;
    }
}

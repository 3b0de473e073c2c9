package io.squire.be.manifest;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/**
 * The file in which Lance notes a dataset's latest version, on storage that does not list in order.
 *
 * <p>A writer whose own version is at least the hinted one looks only for the next number. If a clean-up has freed that
 * number, the writer commits there, behind the latest version, and its rows are lost. So a stale hint is dangerous. A
 * missing one is safe, since Lance then lists the versions.
 */
public final class VersionHint {
    private static final String PATH = Versions.DIRECTORY + "/latest_version_hint.json";
    private static final String KEY = "version";
    private static final int MAX_BYTES = 1 << 16;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Storage dataset;

    public VersionHint(Storage dataset) {
        this.dataset = dataset;
    }

    /** For just before a publish, so that a crash after it leaves no stale hint. */
    public void remove() throws IOException {
        if (!dataset.listsInOrder()) {
            dataset.delete(PATH);
        }
    }

    /** Makes the hint name the latest version. */
    public void advance() throws IOException {
        advance(dataset.listsInOrder() ? 0 : new Versions(dataset).latestNumber());
    }

    /** The same, for whoever has just published a version. True if it has then seen that to be the latest. */
    @CanIgnoreReturnValue
    public boolean advance(long latest) throws IOException {
        if (latest > 0 && !dataset.listsInOrder()) {
            dataset.replace(PATH, JSON.writeValueAsBytes(Map.of(KEY, latest)));
            // This write may have replaced the newer hint of a writer that committed meanwhile.
            if (new Versions(dataset).latestNumber() == latest) {
                return true;
            }
            remove();
        }
        return false;
    }

    /** Advances the hint if it is behind a version that is known to exist. */
    public void repair(long version) throws IOException {
        Optional<byte[]> hint = dataset.listsInOrder() ? Optional.empty() : dataset.read(PATH, MAX_BYTES);
        try {
            if (hint.isPresent() && JSON.readTree(hint.get()).path(KEY).asLong() < version) {
                advance();
            }
        } catch (JacksonException e) {
            // Lance ignores a hint that it cannot parse.
        }
    }
}

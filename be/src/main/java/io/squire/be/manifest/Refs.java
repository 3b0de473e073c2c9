package io.squire.be.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.util.Optional;

/** The tags and branches of a dataset. */
public final class Refs {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int MAX_BYTES = 1 << 20;

    private Refs() {}

    /** The names of the main line's tags, by version. */
    public static ListMultimap<Long, String> tags(Storage dataset) throws IOException {
        return read(dataset, "_refs/tags", "version", "branch");
    }

    /** The names of the branches that start on the main line, by version. */
    public static ListMultimap<Long, String> branches(Storage dataset) throws IOException {
        return read(dataset, "_refs/branches", "parentVersion", "parentBranch");
    }

    private static ListMultimap<Long, String> read(Storage dataset, String directory, String versionKey, String lineKey)
            throws IOException {
        ListMultimap<Long, String> names = ArrayListMultimap.create();
        for (String file : dataset.files(directory).keySet()) {
            Optional<byte[]> content =
                    file.endsWith(".json") ? dataset.read(directory + "/" + file, MAX_BYTES) : Optional.empty();
            if (content.isEmpty()) {
                continue;
            }
            JsonNode ref = JSON.readTree(content.get());
            if (!ref.path(versionKey).isIntegralNumber()) {
                throw new IOException(
                        directory + "/" + file + " names no version; remove it with the program that wrote it");
            }
            if (ref.path(lineKey).asText("main").equals("main")) {
                names.put(ref.path(versionKey).asLong(), file.replaceFirst("\\.json$", ""));
            }
        }
        return names;
    }
}

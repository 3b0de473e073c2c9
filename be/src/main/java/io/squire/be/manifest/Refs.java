package io.squire.be.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import io.squire.be.storage.Storage;
import io.squire.thrift.TBranchEntry;
import io.squire.thrift.TTagEntry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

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

    /** The versions of the main line that a tag or a branch keeps. */
    public static Set<Long> pinned(Storage dataset) throws IOException {
        return Sets.union(tags(dataset).keySet(), branches(dataset).keySet());
    }

    /** Those of every branch. */
    public static List<TTagEntry> allTags(Storage dataset) throws IOException {
        return files(dataset, "_refs/tags", "version").entrySet().stream()
                .map(tag -> new TTagEntry(
                                tag.getKey(),
                                tag.getValue().path("version").asLong(),
                                tag.getValue().path("manifestSize").asLong())
                        .setBranch(tag.getValue().path("branch").textValue()))
                .toList();
    }

    public static List<TBranchEntry> allBranches(Storage dataset) throws IOException {
        return files(dataset, "_refs/branches", "parentVersion").entrySet().stream()
                .map(branch -> new TBranchEntry(
                                // Lance escapes the slashes of a name, and its object store escapes those again.
                                branch.getKey().replace("%252F", "/").replace("%2F", "/"),
                                branch.getValue().path("parentVersion").asLong(),
                                branch.getValue().path("createAt").asLong(),
                                branch.getValue().path("manifestSize").asLong())
                        .setParent_branch(Optional.ofNullable(
                                        branch.getValue().path("parentBranch").textValue())
                                .filter(parent -> !parent.equals("main"))
                                .orElse(null)))
                .toList();
    }

    private static ListMultimap<Long, String> read(Storage dataset, String directory, String versionKey, String lineKey)
            throws IOException {
        ListMultimap<Long, String> names = ArrayListMultimap.create();
        files(dataset, directory, versionKey).forEach((name, ref) -> {
            if (ref.path(lineKey).asText("main").equals("main")) {
                names.put(ref.path(versionKey).asLong(), name);
            }
        });
        return names;
    }

    private static Map<String, JsonNode> files(Storage dataset, String directory, String versionKey)
            throws IOException {
        Map<String, JsonNode> refs = new TreeMap<>();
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
            refs.put(file.replaceFirst("\\.json$", ""), ref);
        }
        return refs;
    }
}

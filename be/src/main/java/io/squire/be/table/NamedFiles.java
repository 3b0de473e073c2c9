package io.squire.be.table;

import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.proto.FragmentPb;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files of one dataset that some manifests name. */
final class NamedFiles {
    private static final Pattern OWNER = Pattern.compile("(_indices/[^/]+|data/[^/]+)/.*");

    private final Set<String> names = new HashSet<>();

    /** Also takes the files that it has from elsewhere: their names are random, so one too many keeps nothing. */
    void add(Manifest version) {
        names.add("_transactions/" + version.body().getTransactionFile());
        version.indexes().forEach(segment -> names.add(IndexEntry.directory(segment.uuid())));
        for (FragmentEntry fragment : version.fragments()) {
            fragment.files().forEach(file -> names.add("data/" + file.path()));
            fragment.deletionFile().ifPresent(names::add);
            FragmentPb entry = fragment.message();
            Stream.of(entry.getRowIdsFile(), entry.getCreatedAtFile(), entry.getUpdatedAtFile())
                    .forEach(part -> names.add(part.getPath()));
        }
    }

    /** A segment's files go by its directory, and blobs by the data file that their directory is named after. */
    boolean contains(String path) {
        Matcher owner = OWNER.matcher(path);
        return names.contains(path)
                || (owner.matches() && (names.contains(owner.group(1)) || names.contains(owner.group(1) + ".lance")));
    }
}

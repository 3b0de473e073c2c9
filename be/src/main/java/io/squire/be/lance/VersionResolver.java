package io.squire.be.lance;

import io.squire.be.error.BackendException;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.common.Spelling;
import io.squire.thrift.TVersionSelector;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.lance.Branch;
import org.lance.Tag;

/** Finds the manifest that a version number, time, tag or branch means. */
final class VersionResolver {
    private static final String MAIN = "main";

    /** Writers' clocks differ, so this many versions around the one that bisection finds are read too. */
    private static final int DISORDER = 8;

    private final Storage dataset;
    private final Datasets datasets;

    /** @param storage the dataset's directory, or that of its branch */
    record Target(Storage storage, Manifest manifest) {}

    VersionResolver(Storage dataset, Datasets datasets) {
        this.dataset = dataset;
        this.datasets = datasets;
    }

    Target find(TVersionSelector selector) throws IOException {
        if (selector.isSetTag()) {
            if (selector.isSetBranch() || selector.isSetVersion() || selector.isSetTimestamp_ms()) {
                throw BackendException.invalid("A tag cannot be combined with a version, time or branch");
            }
            return tagged(selector.getTag());
        }
        if (selector.isSetVersion() && selector.isSetTimestamp_ms()) {
            throw BackendException.invalid("Give a version or a time, not both");
        }
        Storage line = branch(selector.isSetBranch() ? selector.getBranch() : MAIN);
        if (selector.isSetVersion()) {
            return numbered(line, selector.getVersion());
        }
        return selector.isSetTimestamp_ms()
                ? asOf(line, selector.getTimestamp_ms())
                : new Target(line, datasets.latest().of(line));
    }

    private Target tagged(String name) throws IOException {
        List<Tag> tags;
        try (Snapshot latest = datasets.open(dataset, null)) {
            tags = latest.unindexed().tags().list();
        }
        Tag tag = tags.stream()
                .filter(candidate -> candidate.getName().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        unknown("tag", name, tags.stream().map(Tag::getName).toList()));
        return numbered(branch(tag.getBranch().orElse(MAIN)), tag.getVersion());
    }

    private Storage branch(String name) throws IOException {
        if (name.equals(MAIN)) {
            return dataset;
        }
        try (Snapshot latest = datasets.open(dataset, null)) {
            List<String> branches = latest.unindexed().branches().list().stream()
                    .map(Branch::getName)
                    .toList();
            if (!branches.contains(name)) {
                throw unknown("branch", name, branches);
            }
        }
        Storage line = dataset.child("tree/" + name);
        if (!line.isInside(dataset)) {
            throw BackendException.invalid("The branch '" + name + "' leads out of its dataset, and is not read");
        }
        return line;
    }

    private static Target numbered(Storage line, long version) throws IOException {
        Versions versions = new Versions(line);
        Optional<Manifest> manifest = version < 1 ? Optional.empty() : versions.read(version);
        if (manifest.isEmpty()) {
            throw BackendException.notFound(
                    "The dataset has no version %d; its latest is %d, and older ones may have been cleaned up"
                            .formatted(version, versions.latest().stamp().getVersion()));
        }
        return new Target(line, manifest.get());
    }

    private static Target asOf(Storage line, long millis) throws IOException {
        Versions versions = new Versions(line);
        long oldest = versions.latest().millis();
        List<Long> numbers = versions.numbers();
        int later = 0;
        for (int end = numbers.size(); end - later > DISORDER; ) {
            int middle = (later + end) >>> 1;
            // One that was cleaned up meanwhile is an old one.
            if (versions.read(numbers.get(middle))
                    .filter(version -> version.millis() > millis)
                    .isPresent()) {
                later = middle;
            } else {
                end = middle;
            }
        }
        for (long number : numbers.subList(Math.max(0, later - DISORDER), numbers.size())) {
            Optional<Manifest> manifest = versions.read(number);
            if (manifest.isPresent()) {
                oldest = manifest.get().millis();
                if (oldest <= millis) {
                    return new Target(line, manifest.get());
                }
            }
        }
        throw BackendException.notFound("The dataset has no version as old as %s; its oldest is from %s"
                .formatted(Instant.ofEpochMilli(millis), Instant.ofEpochMilli(oldest)));
    }

    private static BackendException unknown(String what, String name, List<String> known) {
        return BackendException.notFound(
                "The dataset has no " + what + " '" + name + "'" + Spelling.suggestion(name, known));
    }
}

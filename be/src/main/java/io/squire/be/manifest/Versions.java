package io.squire.be.manifest;

import com.google.common.primitives.UnsignedLongs;
import io.squire.be.error.BackendException;
import io.squire.be.storage.Storage;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a dataset's manifests. Each call asks storage. */
public final class Versions {
    public static final String DIRECTORY = "_versions";

    private static final Pattern NAME = Pattern.compile("(\\d{1,18}|1\\d{19})\\.manifest");
    private static final int INVERTED_LENGTH = 20;
    private static final int ATTEMPTS = 3;

    private final Storage dataset;

    public Versions(Storage dataset) {
        this.dataset = dataset;
    }

    /** Newest first. */
    public List<Long> numbers() throws IOException {
        return numbersIn(dataset.list(DIRECTORY))
                .sorted(Comparator.reverseOrder())
                .toList();
    }

    /** Of every manifest, also one that is detached from the line of versions. */
    public List<String> paths() throws IOException {
        return dataset.list(DIRECTORY).stream()
                .filter(name -> name.endsWith(".manifest"))
                .map(name -> DIRECTORY + "/" + name)
                .toList();
    }

    /** The version at such a path. For a detached one it is higher than any other. */
    public static long numberOf(String path) {
        return numbersIn(List.of(path.substring(DIRECTORY.length() + 1)))
                .findFirst()
                .orElse(Long.MAX_VALUE);
    }

    /** Zero if there is no dataset. */
    public long latestNumber() throws IOException {
        Optional<Storage.Tagged> newest = newest();
        List<String> names = newest.isPresent() ? List.of(newest.get().name()) : dataset.list(DIRECTORY);
        // Of the names that count down, only the first in order needs parsing. There may be very many.
        List<String> candidates = new ArrayList<>();
        String first = null;
        for (String name : names) {
            if (name.indexOf('.') != INVERTED_LENGTH) {
                candidates.add(name);
            } else if ((first == null || name.compareTo(first) < 0)
                    && NAME.matcher(name).matches()) {
                first = name;
            }
        }
        Optional.ofNullable(first).ifPresent(candidates::add);
        return numbersIn(candidates).max(Comparator.naturalOrder()).orElse(0L);
    }

    /** Empty unless one request tells. */
    Optional<Storage.Tagged> newest() throws IOException {
        List<Storage.Tagged> first = dataset.firstFiles(DIRECTORY).stream()
                .filter(file -> NAME.matcher(file.name()).matches())
                .toList();
        // Names that count down put the newest first. Lance does not mix the two schemes.
        return first.stream()
                .findFirst()
                .filter(any -> first.stream().allMatch(file -> file.name().indexOf('.') == INVERTED_LENGTH));
    }

    public Manifest latest() throws IOException {
        return locateLatest().manifest();
    }

    Located locateLatest() throws IOException {
        // A clean-up can remove the newest listed version once a newer one exists.
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Optional<Located> manifest = locate(latestNumber());
            if (manifest.isPresent()) {
                return manifest.get();
            }
        }
        throw BackendException.notFound("There is no Lance dataset at " + dataset.uri());
    }

    public Optional<Manifest> read(long version) throws IOException {
        return locate(version).map(Located::manifest);
    }

    /** Tries both of Lance's naming schemes: numbers that count down, and the older ones that count up. */
    public Optional<Located> locate(long version) throws IOException {
        for (String name : List.of(Long.toUnsignedString(~version), Long.toString(version))) {
            String path = DIRECTORY + "/" + name + ".manifest";
            Optional<Manifest> manifest = Manifest.read(dataset, path);
            if (manifest.isPresent()) {
                return Optional.of(new Located(path, manifest.get()));
            }
        }
        return Optional.empty();
    }

    /** The path of a version in the scheme of another's. */
    public static String path(long version, String like) {
        boolean inverted = like.length() == (DIRECTORY + "/.manifest").length() + INVERTED_LENGTH;
        return DIRECTORY + "/" + (inverted ? Long.toUnsignedString(~version) : Long.toString(version)) + ".manifest";
    }

    /** That of a new dataset's first version. */
    public static String firstPath() {
        return DIRECTORY + "/" + Long.toUnsignedString(~1L) + ".manifest";
    }

    /** The version with this stamp. Throws if the dataset no longer has it. */
    public Manifest admitted(TVersionStamp stamp) throws IOException {
        return read(stamp.getVersion())
                .filter(found -> found.stamp().equals(stamp))
                .orElseThrow(Versions::gone);
    }

    public static BackendException gone() {
        return new BackendException(
                TStatusCode.STALE_SNAPSHOT,
                "The dataset was deleted or recreated, or the version that the statement saw was cleaned up; run the statement again");
    }

    /** Whether this is still the dataset that had such a version. */
    public boolean holds(TVersionStamp stamp) throws IOException {
        return read(stamp.getVersion()).map(Manifest::stamp).equals(Optional.of(stamp));
    }

    private static Stream<Long> numbersIn(List<String> names) {
        return names.stream()
                .map(NAME::matcher)
                .filter(Matcher::matches)
                .map(name -> name.group(1))
                .map(digits -> digits.length() == INVERTED_LENGTH
                        ? ~UnsignedLongs.parseUnsignedLong(digits)
                        : Long.parseLong(digits));
    }

    public record Located(String path, Manifest manifest) {}
}

package io.squire.be.manifest;

import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What Lance 7 understands of a manifest. It would silently drop anything else from the next version that it writes. */
final class Features {
    /** Deletions, stable row ids, the second file format, a config, base paths, and no transaction file. */
    private static final long KNOWN_FLAGS = 0b11_1111;

    // Field 23 points to the version's own transaction, which no later version carries on.
    private static final ImmutableSet<Integer> MANIFEST =
            ImmutableSet.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 19, 20, 21, 23);
    private static final ImmutableSet<Integer> COLUMN =
            ImmutableSet.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    private static final ImmutableSet<Integer> FRAGMENT = ImmutableSet.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    private static final ImmutableSet<Integer> DATA_FILE = ImmutableSet.of(1, 2, 3, 4, 5, 6, 7);
    private static final ImmutableSet<Integer> DELETION_FILE = ImmutableSet.of(1, 2, 3, 4, 7);
    private static final ImmutableSet<Integer> INDEX_SECTION = ImmutableSet.of(1);
    private static final ImmutableSet<Integer> INDEX = ImmutableSet.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);

    private Features() {}

    static Optional<String> unknownFlag(String kind, long flags) {
        long unknown = flags & ~KNOWN_FLAGS;
        return unknown == 0 ? Optional.empty() : Optional.of(kind + " flag " + Long.numberOfTrailingZeros(unknown));
    }

    static Optional<String> unknownField(Proto manifest, Proto indexes) {
        List<Proto> fragments = manifest.messages(Manifest.FRAGMENTS).toList();
        return unknown("manifest", MANIFEST, Stream.of(manifest))
                .or(() -> unknown("column", COLUMN, manifest.messages(Manifest.FIELDS)))
                .or(() -> unknown("fragment", FRAGMENT, fragments.stream()))
                .or(() -> unknown(
                        "data file", DATA_FILE, fragments.stream().flatMap(each -> each.messages(FragmentEntry.FILES))))
                .or(() -> unknown(
                        "deletion file",
                        DELETION_FILE,
                        fragments.stream().flatMap(each -> each.messages(FragmentEntry.DELETIONS))))
                .or(() -> unknown("index list", INDEX_SECTION, Stream.of(indexes)))
                .or(() -> unknown("index", INDEX, indexes.messages(1)));
    }

    private static Optional<String> unknown(String kind, Set<Integer> known, Stream<Proto> messages) {
        return messages.flatMap(message -> message.fieldNumbers().stream())
                .filter(field -> !known.contains(field))
                .findFirst()
                .map(field -> kind + " field " + field);
    }
}

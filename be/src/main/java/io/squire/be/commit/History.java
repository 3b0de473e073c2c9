package io.squire.be.commit;

import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.commit.VersionSummary.Reach;
import io.squire.be.commit.VersionSummary.Segment;
import io.squire.common.index.IndexName;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** An unbroken run of one dataset's versions, from a known one to the latest. */
final class History {
    private static final int MANY = 3;
    private static final int MAX_ROUNDS = 8;

    private final VersionedDataset dataset;
    private final VersionSummary base;
    private final List<VersionSummary.Origin> origins;
    private final VersionSummary latest;

    private History(
            VersionedDataset dataset, VersionSummary base, List<VersionSummary.Origin> origins, VersionSummary latest) {
        this.dataset = dataset;
        this.base = base;
        this.origins = origins;
        this.latest = latest;
    }

    static History since(VersionedDataset dataset, TVersionStamp stamp) throws IOException, Obstacle {
        VersionSummary base = identify(dataset, stamp);
        return new History(dataset, base, List.of(), base).readOn();
    }

    /** Up to the present. It reads only what is new, or each lost race would make the next one slower. */
    History extended() throws IOException, Obstacle {
        boolean stands = dataset.read(latest.number())
                .filter(found -> found.stamp().equals(latest.stamp()))
                .isPresent();
        return stands ? readOn() : since(dataset, base.stamp());
    }

    private History readOn() throws IOException, Obstacle {
        List<VersionSummary.Origin> origins = new ArrayList<>(this.origins);
        VersionSummary latest = this.latest;
        // A long read would otherwise always end behind a busy writer, and no write could follow it.
        for (int round = 0, read = MANY; round < MAX_ROUNDS && read >= MANY; round++) {
            read = 0;
            for (long last = dataset.latestVersion(); latest.number() < last; read++) {
                latest = require(dataset, latest.number() + 1);
                origins.add(latest.origin());
            }
        }
        // The dataset may have been swapped while its versions were being read.
        identify(dataset, base.stamp());
        return new History(dataset, base, origins, latest);
    }

    /** The version with this stamp, which shows that the path still holds the same dataset. */
    @CanIgnoreReturnValue
    static VersionSummary identify(VersionedDataset dataset, TVersionStamp stamp) throws IOException, Obstacle {
        VersionSummary found = dataset.read(stamp.getVersion())
                .orElseThrow(() -> new Obstacle("Version " + stamp.getVersion()
                        + " of the dataset is gone: old versions were cleaned up, or the dataset was deleted"));
        if (!found.stamp().equals(stamp)) {
            throw new Obstacle("The dataset was deleted, and another was created at its path");
        }
        return found;
    }

    VersionSummary base() {
        return base;
    }

    VersionSummary latest() {
        return latest;
    }

    OptionalLong commitOf(String invocationId) {
        return first(origin -> origin.transactionId().equals(invocationId));
    }

    OptionalLong sealOf(String invocationId) {
        return first(origin -> origin.sealed().equals(Optional.of(invocationId)));
    }

    OptionalLong firstWith(Reach reach) {
        return first(origin -> origin.reach() == reach);
    }

    /** The gate's verdict on a write that is to follow this run. */
    Optional<WriteResult> stillCurrent() throws IOException {
        try {
            identify(dataset, base.stamp());
        } catch (Obstacle e) {
            return Optional.of(new WriteResult.Refused(Obstacle.reason(e)));
        }
        return dataset.latestVersion() == latest.number() ? Optional.empty() : Optional.of(new WriteResult.Taken());
    }

    /**
     * Requires that the next version grew from this one. A clean-up that spares a tagged base frees the numbers after
     * it, and a late write can then fill the gap without being part of the dataset.
     */
    void confirm(long version) throws IOException, Obstacle {
        if (version != latest.number()) {
            requireSuccessor(dataset, version, Set.of());
        }
    }

    /** The same for a version that is not the latest. Another that had its number would have given those fragments other files. */
    static void requireSuccessor(VersionedDataset dataset, long version, Set<Integer> addedFragments)
            throws IOException, Obstacle {
        VersionSummary next = require(dataset, version + 1);
        if (next.origin().reach() != Reach.CONTAINED) {
            return;
        }
        Set<Segment> before = Set.copyOf(require(dataset, version).segments());
        for (Segment changed : Sets.symmetricDifference(before, Set.copyOf(next.segments()))) {
            if (!next.origin().indexNames().contains(changed.name())
                    && !changed.name().startsWith(IndexName.RESERVED_PREFIX)) {
                throw unrelated(version);
            }
        }
        if (!addedFragments.isEmpty()) {
            Map<Integer, List<String>> ours = dataset.dataFiles(version, VersionedDataset.ANY_FIELD);
            Map<Integer, List<String>> theirs = dataset.dataFiles(version + 1, VersionedDataset.ANY_FIELD);
            if (addedFragments.stream()
                    .anyMatch(id -> theirs.containsKey(id)
                            && Collections.disjoint(theirs.get(id), ours.getOrDefault(id, List.of())))) {
                throw unrelated(version);
            }
        }
    }

    private static Obstacle unrelated(long version) {
        return new Obstacle("Version %d does not follow from version %d, whose number a clean-up may have freed"
                .formatted(version + 1, version));
    }

    private OptionalLong first(Predicate<VersionSummary.Origin> wanted) {
        return IntStream.range(0, origins.size())
                .filter(i -> wanted.test(origins.get(i)))
                .mapToLong(i -> base.number() + 1 + i)
                .findFirst();
    }

    private static VersionSummary require(VersionedDataset dataset, long version) throws IOException, Obstacle {
        return dataset.read(version)
                .orElseThrow(
                        () -> new Obstacle("The dataset's history has a gap: version " + version + " was cleaned up"));
    }
}

package io.squire.be.write;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import io.squire.be.manifest.Compactability;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.RowAddress;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.BasePb;
import io.squire.be.proto.ColumnPb;
import io.squire.be.storage.Storage;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;

/** A version of a table that writes can follow. */
record TableVersion(
        String path, Manifest manifest, ImmutableSortedMap<Integer, FragmentEntry> fragments, TableColumns columns) {

    /** Empty if there is no dataset. Throws if Squire does not write it. */
    static Optional<TableVersion> latest(Storage dataset) throws IOException {
        Versions versions = new Versions(dataset);
        // A clean-up can remove the newest listed version once a newer one exists.
        for (long number = versions.latestNumber(), tried = 0; number > tried; number = versions.latestNumber()) {
            Optional<Versions.Located> found = versions.locate(number);
            if (found.isPresent()) {
                return Optional.of(of(found.get()));
            }
            tried = number;
        }
        return Optional.empty();
    }

    static TableVersion of(Versions.Located version) {
        Manifest manifest = version.manifest();
        manifest.checkReadable();
        Compactability.obstacleToRows(manifest)
                .or(() -> Optional.of("it spreads its files over several places")
                        .filter(reason ->
                                !manifest.body().getBasesList().stream().allMatch(BasePb::getIsDataset)))
                .ifPresent(reason -> {
                    throw TableColumns.unwritable(reason);
                });
        return new TableVersion(
                version.path(),
                manifest,
                ImmutableSortedMap.copyOf(Maps.uniqueIndex(manifest.fragments(), FragmentEntry::id)),
                new TableColumns(manifest.body().getColumnsList()));
    }

    TVersionStamp stamp() {
        return manifest.stamp();
    }

    long number() {
        return manifest.body().getVersion();
    }

    FragmentEntry fragmentOf(long address) {
        return requireNonNull(fragments.get(RowAddress.fragment(address)));
    }

    int nextFragmentId() {
        return Math.max(
                fragments.isEmpty() ? 0 : fragments.lastKey() + 1,
                manifest.body().hasLastFragmentId() ? manifest.body().getLastFragmentId() + 1 : 0);
    }

    /** Data files may still hold the ids of dropped columns. */
    int nextFieldId() {
        return 1
                + Stream.concat(
                                columns.entries().stream().map(ColumnPb::getId),
                                fragments.values().stream()
                                        .flatMap(fragment -> fragment.files().stream())
                                        .flatMap(file -> file.fieldIds().stream()))
                        .reduce(-1, Math::max);
    }
}

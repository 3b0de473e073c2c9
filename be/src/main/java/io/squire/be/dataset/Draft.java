package io.squire.be.dataset;

import com.google.common.collect.Lists;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Rewrites;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TDraft;
import java.io.Closeable;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;

/** A scratch dataset that borrows some fragments of another. Lance can work on it as it likes, and the other is not touched. */
public record Draft(Storage storage, Manifest manifest) implements Closeable {
    /** Its version has the same stamp as the original. */
    public static Draft of(Storage scratch, Storage dataset, Manifest original, List<FragmentEntry> fragments)
            throws IOException {
        scratch.write(
                Versions.path(original.stamp().getVersion(), ""),
                Rewrites.borrowing(original, dataset.lanceUri(), Lists.transform(fragments, FragmentEntry::message))
                        .toByteArray());
        return new Draft(scratch, new Versions(scratch).latest());
    }

    public static Draft of(Storage scratch, Storage dataset, Manifest original, TDraft wanted) throws IOException {
        Set<Integer> ids = Set.copyOf(wanted.getFragment_ids());
        return of(
                scratch,
                dataset,
                original,
                Stream.concat(
                                original.fragments().stream(),
                                wanted.getRewrites().stream().map(FragmentEntry::of))
                        .filter(fragment -> ids.contains(fragment.id()))
                        .sorted(Comparator.comparingInt(FragmentEntry::id))
                        .toList());
    }

    public Snapshot open(BufferAllocator allocator) throws IOException {
        return Datasets.alone(storage, manifest, allocator);
    }

    @Override
    public void close() throws IOException {
        storage.delete("");
    }
}

package io.squire.be.table;

import com.google.common.collect.Maps;
import io.squire.be.build.Progress;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Rewrites;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TIndexSwap;
import io.squire.thrift.TRewrite;
import io.squire.thrift.TTableChange;
import io.squire.thrift.TTableRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * Brings a finished compaction up to the columns that other writers have updated in place meanwhile, as a partial upsert
 * does. The result is what those updates would have made of the table, had they come after the compaction.
 */
public final class CatchUp {
    private final Storage dataset;
    private final Compactor compactor;
    private final Progress progress;

    public CatchUp(Storage dataset, Compactor compactor, Progress progress) {
        this.dataset = dataset;
        this.compactor = compactor;
        this.progress = progress;
    }

    /** Empty if there are no such updates. The commit checks everything else again. */
    public Optional<TTableRequest> revise(TTableRequest request) throws IOException {
        Versions versions = new Versions(dataset);
        Manifest latest = versions.latest();
        Manifest admitted = versions.read(request.getAdmitted().getVersion()).orElse(null);
        TTableRequest revised = request.deepCopy();
        TTableChange change = revised.getStep().getCommit();
        if (admitted == null
                || change.getRewrites().isEmpty()
                || !admitted.stamp().equals(request.getAdmitted())
                || !admitted.body().getColumnsList().equals(latest.body().getColumnsList())) {
            return Optional.empty();
        }
        for (TRewrite rewrite : change.getRewrites()) {
            Manifest source = rewrite.isSetValues_version()
                    ? versions.read(rewrite.getValues_version()).orElseThrow(Versions::gone)
                    : admitted;
            if (rewrite.getFragment_ids().stream().anyMatch(updated(source, latest, field -> true)::test)) {
                // With the rows of the admitted version each keeps its place, which the new segments rely on.
                dataset.delete(FragmentEntry.path(rewrite.getUuid()));
                rewrite.setFragment(compactor
                                .rewrite(dataset, Rewrites.withValuesOf(admitted, latest), rewrite, progress)
                                .getFragment())
                        .setValues_version(latest.stamp().getVersion());
            }
        }
        for (TIndexSwap swap : change.getIndexes()) {
            for (TIndexSegment segment : swap.getSegments()) {
                withdraw(
                        segment,
                        change.getRewrites(),
                        updated(
                                admitted,
                                latest,
                                admitted.fieldsUnder(segment.getField_ids().get(0))::contains));
            }
        }
        return Optional.of(revised).filter(next -> !next.equals(request));
    }

    /** As in Lance, a segment stops covering a fragment once the indexed column is updated there. */
    private static void withdraw(TIndexSegment segment, List<TRewrite> rewrites, IntPredicate updated) {
        segment.getFragment_ids()
                .removeIf(id -> updated.test(id)
                        || rewrites.stream()
                                .anyMatch(rewrite -> rewrite.getNew_fragment_id() == id
                                        && rewrite.getFragment_ids().stream().anyMatch(updated::test)));
    }

    /** Tells by id whether a fragment of both versions holds some fields in other files now. */
    private static IntPredicate updated(Manifest before, Manifest after, IntPredicate fields) {
        Map<Integer, FragmentEntry> then = Maps.uniqueIndex(before.fragments(), FragmentEntry::id);
        Map<Integer, FragmentEntry> now = Maps.uniqueIndex(after.fragments(), FragmentEntry::id);
        return id -> {
            FragmentEntry old = then.get(id);
            FragmentEntry present = now.get(id);
            return old != null && present != null && !old.filesWith(fields).equals(present.filesWith(fields));
        };
    }
}

package io.squire.be.write;

import io.squire.be.dataset.Warehouse;
import io.squire.be.error.Failures;
import io.squire.be.lance.Datasets;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TTableAddress;
import io.squire.thrift.TWrite;
import io.squire.thrift.TWriteResult;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Runs the writes of one table, or of one of its branches. Thread-safe. */
final class TableWriter {

    private final WriteServices services;
    private final TableDirectories directories;
    private final GroupCommitter committer;
    private final WriteQueue queue;
    private final JobYield jobs;
    private volatile long smallFragments;

    TableWriter(Storage dataset, WriteServices services, TableDirectories directories) {
        this.services = services;
        this.directories = directories;
        this.jobs = new JobYield(services.clock());
        this.committer = new GroupCommitter(dataset, services, jobs);
        this.queue = new WriteQueue(this::run, services.clock());
    }

    TWriteResult submit(Write write) {
        return queue.submit(write);
    }

    JobYield jobs() {
        return jobs;
    }

    /** Of the table's newest fragments, those that are far from full, as of the last group. */
    long smallFragments() {
        return smallFragments;
    }

    private void run(List<Write> group) {

        Write first = group.get(0);
        switch (first.change().getSetField()) {
            case TAG, BRANCH, DROP_TABLE, RENAME_TABLE, CLONE_TABLE -> first.answer(runStep(first));
            default -> committer.commit(group);
        }
        smallFragments = committer.head().stream()
                .flatMap(version -> version.fragments().descendingMap().values().stream())
                .limit(Writes.SMALL_FRAGMENTS_TO_COMPACT)
                .filter(fragment -> fragment.physicalRows() < DataFiles.FRAGMENT_ROWS / 2
                        && fragment.files().stream().anyMatch(file -> FragmentEntry.isSquires(file.path())))
                .count();
    }

    private TWriteResult runStep(Write write) {
        Optional<TWriteResult> earlier = write.idempotencyKey().flatMap(committer.log()::find);
        if (earlier.isPresent()) {
            return earlier.get();
        }
        Step step;
        try {
            step = check(write);
        } catch (IOException | RuntimeException e) {
            return Results.refused(e, write.table().options());
        }
        try {
            step.run();
        } catch (IOException | RuntimeException e) {
            return Results.unknown(Failures.explain(e), write.table().options());
        }
        write.idempotencyKey().ifPresent(key -> committer.log().remember(key, Results.done()));
        return Results.done();
    }

    private Step check(Write write) throws IOException {
        Datasets datasets = services.sources().datasets();
        References references = new References(datasets.allocator());
        TWrite change = write.change();
        if (change.isSetDrop_table() || change.isSetRename_table()) {
            return change.isSetDrop_table() ? directories.drop(write) : directories.rename(write);
        }
        Versions versions = new Versions(write.table());
        if (change.isSetClone_table()) {
            if (versions.latestNumber() > 0) {
                throw Results.tableExists();
            }
            TTableAddress source = change.getClone_table().getSource();
            return references.copy(
                    write,
                    write.warehouse()
                            .sibling(new Warehouse(write.warehouse(), datasets)
                                    .find(source.getLevels(), source.getTable())
                                    .orElseThrow(Results::noTable)),
                    datasets);
        }
        if (versions.latestNumber() == 0) {
            throw Results.noTable();
        }
        versions.latest().checkReadable();
        return change.isSetTag() ? references.tag(write) : references.branch(write);
    }
}

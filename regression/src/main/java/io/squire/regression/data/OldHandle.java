package io.squire.regression.data;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.operation.Append;

/** A program that keeps its Lance handle open, and so learns of other writers only when it commits. */
public final class OldHandle implements AutoCloseable {
    private final OutsideWriter outside;
    private Dataset handle;

    public OldHandle(OutsideWriter outside) {
        this.outside = outside;
        this.handle = Datasets.open(outside.storage());
    }

    /** Adds the rows numbered from {@code from} to just before {@code to}. */
    public void append(long from, long to) throws IOException {
        List<FragmentMetadata> fragments;
        try (ArrowReader rows =
                new GeneratedRows(handle.allocator(), outside.table().columns(), from, to)) {
            rows.loadNextBatch();
            fragments = Fragment.write()
                    .datasetUri(outside.storage().lanceUri())
                    .allocator(handle.allocator())
                    .data(rows.getVectorSchemaRoot())
                    .storageOptions(outside.storage().options())
                    .execute();
        }
        try (Transaction append = new Transaction(
                handle.version(), Append.builder().fragments(fragments).build())) {
            new CommitBuilder(handle)
                    .writeParams(outside.storage().options())
                    .execute(append)
                    .close();
        }
        reopen();
    }

    /** False if Lance refuses, as when the files of the handle's version are gone. The handle is then opened anew. */
    public boolean delete(String predicate) {
        try {
            handle.delete(predicate);
            return true;
        } catch (Exception e) {
            reopen();
            return false;
        }
    }

    @Override
    public void close() {
        handle.close();
    }

    private void reopen() {
        handle.close();
        handle = Datasets.open(outside.storage());
    }
}

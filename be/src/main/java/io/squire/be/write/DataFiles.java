package io.squire.be.write;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.io.Closer;
import com.google.common.primitives.Longs;
import io.squire.be.arrow.Ranges;
import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.proto.DataFilePb;
import io.squire.be.rows.AlignedRows;
import io.squire.be.rows.RowSource;
import io.squire.be.rows.SparseLists;
import io.squire.be.segment.DataPages;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Lookups;
import io.squire.be.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.file.LanceFileReader;
import org.lance.file.LanceFileWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the data files of one commit, reads them back and makes them durable. Closing it deletes those that are not kept. */
final class DataFiles implements Closeable {
    /** Lance's own size of a fragment. */
    static final int FRAGMENT_ROWS = 1 << 20;

    static final Ends FULL = (file, rows) -> rows >= FRAGMENT_ROWS;

    private static final Logger LOG = LoggerFactory.getLogger(DataFiles.class);
    private static final String LANCE_FAULT = "Encountered internal error";
    private static final long PROOF_BATCH_BYTES = 8 << 20;
    private static final int MAX_PROOF_BATCH_ROWS = 8192;

    private final Storage dataset;
    private final Path scratch;
    private final BufferAllocator allocator;
    private final List<String> paths = new ArrayList<>();
    private final Map<Path, String> toUpload = new LinkedHashMap<>();
    private Optional<Object> lastContent = Optional.empty();
    private List<Written> last = List.of();

    record Written(DataFilePb entry, int rows) {}

    /** Says whether a file ends after a batch. */
    interface Ends {
        boolean after(int file, int rows);
    }

    /** One file while it is written and read back. */
    private static final class Draft {
        final String uuid = UUID.randomUUID().toString();
        int rows;
        long bytes;
    }

    DataFiles(Storage dataset, Path scratch, BufferAllocator allocator) {
        this.dataset = dataset;
        this.scratch = scratch;
        this.allocator = allocator;
    }

    /**
     * Replaces the files of an earlier attempt.
     *
     * @param content equal only for equal rows, whose files are then used again
     */
    List<Written> write(Object content, RowSource rows, NextVersion next, Ends ends) throws IOException {
        Object whole = List.of(content, next.columns().entries(), next.fileFormat());
        if (lastContent.equals(Optional.of(whole))) {
            return last;
        }
        close();
        next.requireFormatHolds(next.columns());
        try {
            last = make(rows, next, ends);
        } catch (IOException | RuntimeException e) {
            // A client would take it for a failure of the storage, and try again. Lance's words may quote values.
            if (Strings.nullToEmpty(e.getMessage()).contains(LANCE_FAULT)) {
                throw BackendException.invalid(
                        "Lance 7 cannot store these rows, perhaps because a column's vectors have only NULL elements; make such a vector NULL as a whole, or write to the table's storage directly");
            }
            throw e;
        }
        lastContent = Optional.of(whole);
        return last;
    }

    private List<Written> make(RowSource rows, NextVersion next, Ends ends) throws IOException {
        List<Draft> drafts = encode(rows, next.fileFormat(), ends);
        List<Integer> format = Splitter.on('.')
                .splitToStream(next.fileFormat())
                .map(Integer::valueOf)
                .toList();
        List<Integer> ids = next.columns().columnIds(rows.fields(), format.get(1) > 0);
        List<Written> written = new ArrayList<>();
        for (Draft draft : drafts) {
            written.add(new Written(
                    DataFilePb.newBuilder()
                            .setPath(FragmentEntry.fileName(draft.uuid))
                            .addAllFieldIds(ids)
                            .addAllColumns(
                                    IntStream.range(0, ids.size()).boxed().toList())
                            .setMajorVersion(format.get(0))
                            .setMinorVersion(format.get(1))
                            .setSize(Files.size(local(draft)))
                            .build(),
                    draft.rows));
        }
        requireDecodable(written, next);
        prove(rows, drafts);
        return written;
    }

    /** Makes the data files and some small ones durable, as many at a time as suits the storage. */
    void flush(Map<String, byte[]> small) throws IOException {
        List<Lookups.Lookup<Storage, Boolean>> steps = new ArrayList<>();
        toUpload.forEach((file, path) -> steps.add(storage -> {
            if (isRemote()) {
                storage.upload(file, path);
                Files.delete(file);
            } else {
                storage.flush(path);
            }
            return true;
        }));
        if (dataset instanceof LocalStorage disk) {
            disk.write(small);
        } else {
            small.forEach((path, content) -> steps.add(storage -> {
                storage.write(path, content);
                return true;
            }));
        }
        Lookups.all(dataset, steps, step -> step.of(dataset));
        toUpload.clear();
    }

    /** For files that a version names, or may name. */
    void keep() {
        paths.clear();
    }

    /** Deletes files that no version names. A failure must not change the outcome, and a clean-up takes what is left. */
    void discard(Collection<String> unnamed) {
        try {
            if (!unnamed.isEmpty()) {
                dataset.deleteFiles(List.copyOf(unnamed));
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot delete the files of a write: {}", Failures.scrub(Failures.explain(e), dataset.options()));
        }
    }

    @Override
    public void close() {
        if (isRemote()) {
            toUpload.keySet().forEach(file -> file.toFile().delete());
        }
        toUpload.clear();
        discard(paths);
        paths.clear();
        lastContent = Optional.empty();
    }

    private boolean isRemote() {
        return !(dataset instanceof LocalStorage);
    }

    /** For an object store the files are made and proven on this machine, which saves several requests. */
    private LocalStorage home() {
        return dataset instanceof LocalStorage disk ? disk : new LocalStorage(scratch);
    }

    private Path local(Draft draft) {
        return Path.of(home().uri(), FragmentEntry.path(draft.uuid));
    }

    private List<Draft> encode(RowSource rows, String format, Ends ends) throws IOException {
        home().createDirectory("data");
        List<Field> fields = SparseLists.withSafeLayouts(rows);
        List<Draft> drafts = new ArrayList<>();
        Deque<LanceFileWriter> open = new ArrayDeque<>();
        // A failure to finish the last file must not hide an earlier one.
        try (Closeable unused = () -> finish(open)) {
            new AlignedRows(rows, allocator).each(batch -> {
                if (open.isEmpty()) {
                    Draft draft = new Draft();
                    drafts.add(draft);
                    paths.add(FragmentEntry.path(draft.uuid));
                    toUpload.put(local(draft), FragmentEntry.path(draft.uuid));
                    open.add(LanceFileWriter.open(
                            local(draft).toString(),
                            allocator,
                            new DictionaryProvider.MapDictionaryProvider(),
                            Optional.of(format),
                            Map.of()));
                }
                Draft draft = drafts.get(drafts.size() - 1);
                open.element().write(new VectorSchemaRoot(fields, batch.getFieldVectors(), batch.getRowCount()));
                draft.rows += batch.getRowCount();
                draft.bytes += batch.getFieldVectors().stream()
                        .mapToLong(FieldVector::getBufferSize)
                        .sum();
                if (ends.after(drafts.size() - 1, draft.rows)) {
                    finish(open);
                }
            });
        }
        return drafts;
    }

    private static void finish(Deque<LanceFileWriter> open) throws IOException {
        if (!open.isEmpty()) {
            finish(open.remove());
        }
    }

    /** Lance 7 can panic when it reads such a page, and Squire could not serve its rows. */
    private void requireDecodable(List<Written> written, NextVersion next) throws IOException {
        if (!next.columns().hasListInStruct()) {
            return;
        }
        for (Written file : written) {
            Set<Integer> misdecoded = DataPages.ofNew(home(), file.entry()).misdecoded();
            if (!misdecoded.isEmpty()) {
                throw BackendException.invalid(
                        "Lance 7 would misread column " + next.columns().columnAround(Collections.min(misdecoded))
                                + ", which has a list of long or sparse values in a struct that is NULL in some rows;"
                                + " give those rows a struct of NULLs, or write to the table's storage directly");
            }
        }
    }

    private static void finish(AutoCloseable file) throws IOException {
        try {
            file.close();
        } catch (Exception e) {
            throw new IOException(Failures.explain(e), e);
        }
    }

    /** Reads the files beside the rows that they were made of. */
    private void prove(RowSource rows, List<Draft> drafts) throws IOException {
        try (ReadBack made = new ReadBack(drafts.iterator())) {
            rows.each(batch -> {
                for (int row = 0, count; row < batch.getRowCount(); row += count, made.row += count) {
                    count = Math.min(batch.getRowCount() - row, made.left());
                    for (int column = 0; column < rows.fields().size(); column++) {
                        if (count == 0
                                || !Ranges.same(
                                        batch.getVector(column),
                                        row,
                                        made.batch().getVector(column),
                                        made.row,
                                        count)) {
                            throw differs(rows.fields().get(column).getName());
                        }
                    }
                }
            });
            if (made.left() > 0) {
                throw differs(rows.fields().get(0).getName());
            }
        }
    }

    private static BackendException differs(String column) {
        return TableColumns.unwritable(
                "Lance 7 does not read back the values that it was given for column " + column
                        + ", as happens to a NULL struct in file format 2.0, and in 2.2 to thousands of lists that are all NULL or empty");
    }

    /** The rows of several files, one batch at a time. */
    private final class ReadBack implements Closeable {
        private final Iterator<Draft> drafts;
        private Closer open = Closer.create();
        private @Nullable ArrowReader reader;
        private int row;
        private int rows;

        ReadBack(Iterator<Draft> drafts) {
            this.drafts = drafts;
        }

        VectorSchemaRoot batch() throws IOException {
            return requireNonNull(reader).getVectorSchemaRoot();
        }

        /** In the current batch; zero at the end. */
        int left() throws IOException {
            while (row == rows) {
                if (reader != null && reader.loadNextBatch()) {
                    row = 0;
                    rows = batch().getRowCount();
                } else if (drafts.hasNext()) {
                    close();
                    Draft draft = drafts.next();
                    LanceFileReader file = LanceFileReader.open(local(draft).toString(), allocator);
                    open.register(() -> finish(file));
                    ArrowReader batches = file.readAll(null, null, (int) Longs.constrainToRange(
                            PROOF_BATCH_BYTES * draft.rows / (draft.bytes + 1), 1, MAX_PROOF_BATCH_ROWS));
                    open.register(batches::close);
                    reader = batches;
                } else {
                    break;
                }
            }
            return rows - row;
        }

        @Override
        public void close() throws IOException {
            open.close();
            open = Closer.create();
        }
    }
}

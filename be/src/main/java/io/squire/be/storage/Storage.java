package io.squire.be.storage;

import com.google.common.collect.Maps;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLocation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The files under one directory, such as a warehouse or a dataset. Paths are relative and use {@code /}. */
public interface Storage {

    int MAX_FILES_AT_ONCE = 1_000_000;

    static TLocation locationOf(TLanceIndexMutationRequest request) {
        return new TLocation(request.getDataset_uri()).setStorage_options(request.getStorage_options());
    }

    /** The one spelling of this directory. */
    String uri();

    default boolean isInside(Storage outer) {
        return uri().startsWith(outer.uri().endsWith("/") ? outer.uri() : outer.uri() + "/");
    }

    /** What Lance is given for it. */
    default String lanceUri() {
        return uri();
    }

    /** The {@link #sibling} that a manifest of this dataset names. */
    default Storage base(String uri) {
        return sibling(uri);
    }

    /** What Lance needs to reach this storage. */
    Map<String, String> options();

    /** A file's key in Lance's object store. */
    String objectKey(String path);

    Storage child(String path);

    /** Another directory of the same file system or bucket. */
    Storage sibling(String uri);

    /** How many requests at a time pay off. */
    int parallelism();

    boolean isDirectory(String path) throws IOException;

    /**
     * The cheapest way to look for a file that is seldom there, or with a final slash for a directory. On disk, also false
     * for what may not be read.
     */
    boolean exists(String path) throws IOException;

    /** The names in a directory; none if it does not exist. */
    List<String> list(String directory) throws IOException;

    /** The same, of its directories alone. */
    default List<String> directories(String directory) throws IOException {
        List<String> found = new ArrayList<>();
        for (String name : list(directory)) {
            if (isDirectory(directory.isEmpty() ? name : directory + "/" + name)) {
                found.add(name);
            }
        }
        return found;
    }

    /**
     * A file, as a listing gives it.
     *
     * @param tag differs once the file has other content
     */
    record Tagged(String name, @Nullable String tag) {}

    /** Whether a listing gives its names in their order. */
    default boolean listsInOrder() {
        return false;
    }

    /** A directory's files that sort first, if storage gives those more cheaply than all. */
    default List<Tagged> firstFiles(String directory) throws IOException {
        return List.of();
    }

    /**
     * Differs after any later change of a file, or of a directory's list of names.
     *
     * @param blur two changes this close together may leave one mark
     */
    record Mark(Object value, Duration blur) {}

    /** Empty if there is no such file, or storage has no marks. They may be relied on only if {@link #keepsMarks}. */
    default Optional<Mark> mark(String path) throws IOException {
        return Optional.empty();
    }

    default boolean keepsMarks() {
        return false;
    }

    record File(long size, long modifiedMs) {}

    interface FileSink {
        void accept(String path, File file) throws IOException;
    }

    /** Gives every file under a directory, however many there are, with its path from there. The sink may delete those that it has been given. */
    void eachFile(String directory, FileSink sink) throws IOException;

    /** The same at once. */
    default Map<String, File> files(String directory) throws IOException {
        Map<String, File> files = new TreeMap<>();
        eachFile(directory, (path, file) -> {
            files.put(path, file);
            if (files.size() > MAX_FILES_AT_ONCE) {
                throw new IOException(directory + " in " + uri() + " holds more than the limit of " + MAX_FILES_AT_ONCE
                        + " files; clean it up");
            }
        });
        return files;
    }

    default Map<String, Long> sizes(String directory) throws IOException {
        return new TreeMap<>(Maps.transformValues(files(directory), File::size));
    }

    /** Durably, to a path that is new. */
    void write(String path, byte[] content) throws IOException;

    /** Creates or replaces a small file in one step, so that no reader sees a part of it. */
    void replace(String path, byte[] content) throws IOException;

    /** Durably gives a file of any size a second name, which is new. Under that name it counts as written now. */
    void link(String existing, String path) throws IOException;

    /** Renames manifests, but for those that are gone. For a moment one may have both names. */
    void move(List<String> existing, UnaryOperator<String> newPath) throws IOException;

    /** Empty if there is no such file. */
    Optional<byte[]> read(String path, int maxBytes) throws IOException;

    /** Exactly so many bytes of a file that exists. */
    byte[] readRange(String path, long offset, int length) throws IOException;

    /**
     * Throws {@link BackendException} if {@link #publish} would overwrite a name that is taken.
     *
     * @param own a file that only the caller uses, which need not exist and is left as it was
     */
    void checkPublishing(String own) throws IOException;

    /**
     * Atomically gives a file a second name, unless that name is taken.
     *
     * @return false if this call certainly created nothing because the name was taken or the file is gone
     */
    boolean publish(String draft, String path) throws IOException;

    /**
     * Durably and atomically creates a small file, unless its name is taken.
     *
     * @return false if this call certainly created nothing
     */
    boolean create(String path, byte[] content) throws IOException;

    /** Makes the files under a directory survive a power cut, which Lance's own writes do not. */
    void flush(String directory) throws IOException;

    /** Makes only a directory's list of names survive a power cut. */
    default void flushNames(String directory) throws IOException {}

    /** Copies a local file to a path that is new. */
    void upload(Path file, String path) throws IOException;

    /**
     * An empty directory for a shallow clone of a dataset in this storage. The caller deletes it.
     *
     * @param own where to put it if it must be inside this storage
     */
    Storage workspace(String own) throws IOException;

    /** Copies a directory to the same path here, from a {@link #workspace} of this storage or into one. */
    void copyFrom(Storage workspace, String directory) throws IOException;

    /** Deletes files, many at a time where that pays. Returns those that it could not. */
    Set<String> deleteFiles(List<String> paths) throws IOException;

    /** Deletes a file, or a directory with all it holds. */
    void delete(String path) throws IOException;
}

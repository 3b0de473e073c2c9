package io.squire.be.commit;

import io.squire.be.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Real storage, of which a test replaces the one step that publishes a manifest. */
abstract class Forwarding implements Storage {
    private final Storage real;

    Forwarding(Storage real) {
        this.real = real;
    }

    @Override
    public String uri() {
        return real.uri();
    }

    @Override
    public void write(String path, byte[] content) throws IOException {
        real.write(path, content);
    }

    @Override
    public boolean create(String path, byte[] content) throws IOException {
        return real.create(path, content);
    }

    @Override
    public Map<String, String> options() {
        return real.options();
    }

    @Override
    public byte[] readRange(String path, long offset, int length) throws IOException {
        return real.readRange(path, offset, length);
    }

    @Override
    public Storage sibling(String uri) {
        return real.sibling(uri);
    }

    @Override
    public int parallelism() {
        return real.parallelism();
    }

    @Override
    public void checkPublishing(String own) throws IOException {
        real.checkPublishing(own);
    }

    @Override
    public Storage workspace(String own) throws IOException {
        return real.workspace(own);
    }

    @Override
    public void copyFrom(Storage workspace, String directory) throws IOException {
        real.copyFrom(workspace, directory);
    }

    @Override
    public String objectKey(String path) {
        return real.objectKey(path);
    }

    @Override
    public Storage child(String path) {
        return real.child(path);
    }

    @Override
    public boolean isDirectory(String path) throws IOException {
        return real.isDirectory(path);
    }

    @Override
    public boolean exists(String path) throws IOException {
        return real.exists(path);
    }

    @Override
    public List<String> list(String directory) throws IOException {
        return real.list(directory);
    }

    @Override
    public void eachFile(String directory, FileSink sink) throws IOException {
        real.eachFile(directory, sink);
    }

    @Override
    public Set<String> deleteFiles(List<String> paths) throws IOException {
        return real.deleteFiles(paths);
    }

    @Override
    public void move(List<String> existing, UnaryOperator<String> newPath) throws IOException {
        real.move(existing, newPath);
    }

    @Override
    public void replace(String path, byte[] content) throws IOException {
        real.replace(path, content);
    }

    @Override
    public void link(String existing, String path) throws IOException {
        real.link(existing, path);
    }

    @Override
    public Optional<byte[]> read(String path, int maxBytes) throws IOException {
        return real.read(path, maxBytes);
    }

    @Override
    public void upload(Path file, String path) throws IOException {
        real.upload(file, path);
    }

    @Override
    public void flush(String directory) throws IOException {
        real.flush(directory);
    }

    @Override
    public void delete(String path) throws IOException {
        real.delete(path);
    }
}

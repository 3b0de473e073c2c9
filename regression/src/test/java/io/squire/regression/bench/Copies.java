package io.squire.regression.bench;

import com.google.common.io.MoreFiles;
import io.squire.be.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Copies of a dataset that share its files, which Lance never changes. */
final class Copies {
    private Copies() {}

    static void linked(Path from, Path to) throws IOException {
        for (String file : new LocalStorage(from).sizes("").keySet()) {
            MoreFiles.createParentDirectories(to.resolve(file));
            if (file.endsWith(".json")) {
                Files.copy(from.resolve(file), to.resolve(file));
            } else {
                Files.createLink(to.resolve(file), from.resolve(file));
            }
        }
    }
}

package io.squire.regression.bench;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Measurements as lines of JSON, each written as soon as it is taken. */
record ResultFile(Path path) {
    void add(Object measurement) throws IOException {
        Files.writeString(
                path,
                new ObjectMapper().writeValueAsString(measurement) + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    <T> List<T> read(Class<T> type) throws IOException {
        if (!Files.exists(path)) {
            return List.of();
        }
        try (MappingIterator<T> lines = new ObjectMapper().readerFor(type).readValues(path.toFile())) {
            return lines.readAll();
        }
    }
}

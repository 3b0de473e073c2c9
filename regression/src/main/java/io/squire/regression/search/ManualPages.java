package io.squire.regression.search;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Real text: the prose of a folder of gzipped manual pages, cut into chunks. */
final class ManualPages {
    private static final Pattern MARKUP = Pattern.compile("(?m)^[.'].*|\\\\(?:[f*]?\\(..|[f*]?\\[[^]]*]|[f*].|.)");

    private ManualPages() {}

    /** At most so many different chunks, of a few hundred characters each, from pages in a seeded order. */
    static List<String> chunks(Path folder, int count, int length) throws IOException {
        List<Path> pages;
        try (Stream<Path> files = Files.find(
                folder,
                2,
                (file, facts) -> facts.isRegularFile() && file.toString().endsWith(".gz"))) {
            pages = new ArrayList<>(files.sorted().toList());
        }
        Collections.shuffle(pages, new Random(1));
        Set<String> chunks = new LinkedHashSet<>();
        for (int page = 0; page < pages.size() && chunks.size() < count; page++) {
            try (InputStream in = new GZIPInputStream(Files.newInputStream(pages.get(page)))) {
                StringBuilder chunk = new StringBuilder();
                for (String line : MARKUP.matcher(new String(in.readAllBytes(), StandardCharsets.UTF_8))
                        .replaceAll("")
                        .lines()
                        .filter(line -> !line.isBlank())
                        .toList()) {
                    if (chunk.append(line.strip()).append(' ').length() >= length) {
                        chunks.add(chunk.toString());
                        chunk.setLength(0);
                    }
                }
            }
        }
        return chunks.stream().limit(count).toList();
    }
}

package io.squire.fe.journal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.squire.fe.state.Levelled;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The stored form of records and snapshots: the line {@code squire <format level>}, then JSON. */
public final class JournalFormat {

    private static final Pattern HEADER = Pattern.compile("squire (\\d{1,6})");
    private static final int MAX_HEADER = 16;
    private static final ObjectMapper JSON = JsonMapper.builder()
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
            .disable(JsonParser.Feature.AUTO_CLOSE_SOURCE)
            .build();

    private JournalFormat() {}

    public static void write(Object value, OutputStream out) throws IOException {
        int level = value instanceof Levelled stored ? stored.level() : 1;
        out.write(("squire " + level + "\n").getBytes(StandardCharsets.US_ASCII));
        JSON.writeValue(out, value);
    }

    /** Returns once the content is on the disk. */
    static void writeDurably(Object value, Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(
                file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)) {
            OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel));
            write(value, out);
            out.flush();
            channel.force(true);
        }
    }

    public static <T> T read(InputStream in, Class<T> type) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = in.read(); c != '\n' && c >= 0 && line.length() < MAX_HEADER; c = in.read()) {
            line.append((char) c);
        }
        Matcher header = HEADER.matcher(line);
        if (!header.matches()) {
            throw new IOException("it holds data that Squire did not write");
        }
        int version = Integer.parseInt(header.group(1));
        if (version > Levelled.HIGHEST) {
            throw new IOException("it has format version " + version + ", and this release reads up to "
                    + Levelled.HIGHEST + "; run the newer release that wrote it");
        }
        return JSON.readValue(in, type);
    }
}

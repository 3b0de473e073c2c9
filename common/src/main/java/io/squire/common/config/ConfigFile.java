package io.squire.common.config;

import com.google.common.base.CharMatcher;
import io.squire.common.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code key = value} lines. A {@code #} at the start of a line or after a space begins a comment. */
final class ConfigFile {
    private static final long MAX_BYTES = 1 << 20;
    private static final Pattern LINE =
            Pattern.compile("([^=]+)=(?:\\h*(?:\"([^\"]*)\"|'([^']*)')\\h*(?:#.*)?|(.*?)(?:\\h#.*)?)");
    private static final CharMatcher SPACE = CharMatcher.whitespace();

    private ConfigFile() {}

    static Map<String, String> read(Path file) {
        Map<String, String> settings = new LinkedHashMap<>();
        int number = 0;
        for (String raw : text(file).lines().toList()) {
            number++;
            String line = SPACE.trimFrom(raw);
            if (line.isEmpty() || line.startsWith("#")) {
                continue;
            }
            Matcher parts = LINE.matcher(line);
            if (!parts.matches()) {
                throw new ConfigException("line " + number + " is not of the form key = value");
            }
            String key = SPACE.trimFrom(parts.group(1)).toLowerCase(Locale.ROOT);
            String quoted = parts.group(2) != null ? parts.group(2) : parts.group(3);
            if (settings.put(key, quoted != null ? quoted : SPACE.trimFrom(parts.group(4))) != null) {
                throw new ConfigException("line " + number + " sets '" + key + "' again; keep one of the lines");
            }
        }
        return settings;
    }

    private static String text(Path file) {
        try {
            return TextFiles.read(file, MAX_BYTES);
        } catch (IOException e) {
            throw new ConfigException(String.valueOf(e.getMessage()));
        }
    }
}

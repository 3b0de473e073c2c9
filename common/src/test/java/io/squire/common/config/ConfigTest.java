package io.squire.common.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
    private static final ConfigKey<Integer> PORT = ConfigKey.fixed("query_port", ValueType.port(), "9030", "");
    private static final ConfigKey<Path> DIR = ConfigKey.fixed("meta_dir", ValueType.path(), "data", "");
    private static final ConfigKey<Long> MEMORY = ConfigKey.live("memory", ValueType.size(1024), "1G", "");
    private static final List<ConfigKey<?>> KEYS = List.of(PORT, DIR, MEMORY);

    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileAsEditorsSaveItReadsLikeACleanOne(String encoding) throws IOException {
        Config config =
                load("\uFEFF# ports\r\n\r\n\tQuery_Port\u00a0=  1234  # SQL\r\nmeta_dir = \"/a b/#c\" # quoted\r\n"
                        .getBytes(encoding));

        assertThat(config.get(PORT)).isEqualTo(1234);
        assertThat(config.get(DIR)).isEqualTo(Path.of("/a b/#c"));
        assertThat(config.get(MEMORY)).isEqualTo(1L << 30);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "qeury_port = 1 | unknown key 'qeury_port'; did you mean 'query_port'?",
                "query_port = 70000 | 'query_port' must be a whole number from 0 to 65535, but is '70000'",
                "memory = 999999999999G | 'memory' must be a size",
                "query_port 9030 | line 1 is not of the form key = value",
                "memory=2k;memory=3k | line 2 sets 'memory' again"
            })
    void aBadLineIsNamed(String text, String problem) {
        assertThatThrownBy(() -> load(text.replace(';', '\n').getBytes(StandardCharsets.UTF_8)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("node.conf")
                .hasMessageContaining(problem);
    }

    @Test
    void anUpdateChangesEverythingOrNothing() {
        Config config = Config.of(KEYS, Map.of());

        assertThatThrownBy(() -> config.update(Map.of("memory", "2G", "query_port", "1")))
                .hasMessageContaining("'query_port' cannot change");
        assertThat(config.get(MEMORY)).isEqualTo(1L << 30);

        config.update(Map.of("MEMORY", "512MB"));
        assertThat(config.get(MEMORY)).isEqualTo(512L << 20);
    }

    private Config load(byte[] content) throws IOException {
        return Config.load(KEYS, Files.write(dir.resolve("node.conf"), content));
    }
}

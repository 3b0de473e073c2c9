package io.squire.regression.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.BeConfig;
import io.squire.common.config.Config;
import io.squire.common.config.ConfigKey;
import io.squire.fe.config.FeConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The shipped config files and the manual list exactly the keys that the nodes know. A failure shows the right lines. */
class ConfigurationFilesTest {
    static Stream<Arguments> nodes() {
        return Stream.of(Arguments.of("fe.conf", FeConfig.KEYS), Arguments.of("be.conf", BeConfig.KEYS));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("nodes")
    void theShippedFileShowsEveryKeyAndLeavesItAtItsDefault(String name, List<ConfigKey<?>> keys) throws IOException {
        Path file = Installation.CHECKOUT.resolve("conf").resolve(name);
        String text = Files.readString(file);

        assertThat(text.substring(text.indexOf("\n\n") + 2))
                .isEqualTo(keys.stream()
                        .map(key -> "# " + key.description() + "\n"
                                + ("# " + key.name() + " = " + key.defaultText()).strip() + "\n")
                        .collect(Collectors.joining("\n")));
        Config config = Config.load(keys, file);
        assertThat(keys).allMatch(key -> config.text(key).equals(key.defaultText()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("nodes")
    void theManualHasARowForEveryKey(String name, List<ConfigKey<?>> keys) throws IOException {
        List<String> rows = Files.readAllLines(Installation.CHECKOUT.resolve("docs/configuration.md")).stream()
                .dropWhile(line -> !line.equals("## " + name))
                .skip(1)
                .takeWhile(line -> !line.startsWith("## "))
                .filter(line -> line.startsWith("| `"))
                .toList();

        assertThat(rows)
                .containsExactlyElementsOf(
                        keys.stream().map(ConfigurationFilesTest::row).toList());
    }

    private static String row(ConfigKey<?> key) {
        String value = key.defaultText().isEmpty() ? "empty" : "`" + key.defaultText() + "`";
        return "| `%s` | %s | %s | %s |".formatted(key.name(), value, key.live() ? "yes" : "no", key.description());
    }
}

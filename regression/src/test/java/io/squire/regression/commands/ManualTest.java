package io.squire.regression.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest {
    private static final Path DOCS = Installation.CHECKOUT.resolve("docs");
    private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]*))?\\)");

    @Test
    void everyLinkLeadsToAPageAndAHeading() throws IOException {
        for (Path page : Iterables.concat(
                pages(), List.of(DOCS.resolveSibling("README.md"), DOCS.resolveSibling("CHANGELOG.md")))) {
            for (MatchResult link :
                    LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("%s in %s", link.group(), page).exists();
                if (link.group(2) != null) {
                    assertThat(anchors(target))
                            .as("%s in %s", link.group(), page)
                            .contains(link.group(2));
                }
            }
        }
    }

    @Test
    void thePackagesPagesNeedNothingThatItLacks() throws IOException {
        List<String> leftOut = Pattern.compile("<exclude>(\\w+\\.md)</exclude>")
                .matcher(Files.readString(Installation.CHECKOUT.resolve("cli/src/assembly/package.xml")))
                .results()
                .map(found -> found.group(1))
                .toList();

        assertThat(leftOut).isNotEmpty();
        for (Path page : pages()) {
            if (!leftOut.contains(page.getFileName().toString())) {
                // The command that makes the package is, of course, run in a clone.
                assertThat(Files.readString(page).replaceAll("(?m)^\\./mvnw .*-Ppackage .*$", ""))
                        .as(page.toString())
                        .doesNotContain("mvnw", "regression/")
                        .doesNotContain(leftOut);
            }
        }
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.list(DOCS)) {
            return files.filter(file -> file.toString().endsWith(".md")).toList();
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> line.replaceFirst("#+ ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}

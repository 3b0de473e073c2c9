package io.squire.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.fe.sql.SqlText;
import io.squire.fe.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PromptTest {
    private final Completion completion = new Completion(listing -> switch (listing) {
        case "SHOW TABLES" -> List.of("items", "users", "evil\u001b[2J");
        case "DESC `items`" -> List.of("price");
        default -> List.of("email");
    });

    @Test
    void tabOffersTablesWhereOneBelongs() {
        for (String text : List.of("SELECT * FROM it", "desc ", "SELECT * FROM vector_search(\"table\"=\"i")) {
            assertThat(completion.words(text, text.length()))
                    .contains("items", "users")
                    .doesNotContain("SELECT")
                    .allMatch(word -> word.matches("\\w+"));
        }
    }

    @Test
    void tabOffersKeywordsAndTheColumnsOfNamedTables() {
        assertThat(completion.words("SELECT pr FROM items", 9))
                .contains("price", "DISTINCT", "IVF_PQ")
                .doesNotContain("email");
    }

    @Test
    void onlyLongVectorsAreShortened() {
        assertThat(ResultPrinter.shortened(Collections.nCopies(768, -1.5e-5).toString()))
                .isEqualTo("[-1.5E-5, -1.5E-5, -1.5E-5, ... 768 values]");
        assertThat(ResultPrinter.shortened("[1, 2, 3, 4]")).isEqualTo("[1, 2, 3, 4]");
        assertThat(ResultPrinter.shortened("[a,b,c,d,e,f,g,h,i,j]")).isEqualTo("[a,b,c,d,e,f,g,h,i,j]");
    }

    @Test
    void theExamplesOfHelpParse() {
        String examples =
                Prompt.HELP_TEXT.lines().filter(line -> line.startsWith("  ")).collect(Collectors.joining("\n"));

        assertThat(Script.of(examples).entries())
                .map(entry -> SqlText.statement(entry.sql()))
                .hasAtLeastOneElementOfType(Statement.Select.class);
    }
}

package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Row;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Files that are gone or corrupt never change an answer, and leave nothing behind once they are mended. */
class BrokenFilesTest extends UpkeepTest {
    private static final int ROWS = 2000;
    private static final String NATIVE_TEXT =
            "(?s).*(\\.rs|\\.java|Exception|JNI|jni|panicked|LanceError|\\bat \\w+\\.).*";

    enum Harm {
        REMOVE,
        EMPTY,
        OVERWRITE;

        void apply(Path file) throws IOException {
            if (this == REMOVE) {
                Files.delete(file);
            } else {
                Files.write(file, new byte[this == EMPTY ? 0 : (int) Files.size(file)]);
            }
        }
    }

    @BeforeEach
    void createTable() throws IOException {
        Table.numbers()
                .with(Column.text("t", row -> "word" + row % 500))
                .with(Column.vector("v", 8))
                .create(dataset, ROWS);
    }

    @ParameterizedTest
    @CsvSource({
        "x, BTREE, REMOVE, false",
        "x, BITMAP, OVERWRITE, false",
        "t, INVERTED, REMOVE, true",
        "t, INVERTED, OVERWRITE, false",
        "v, ANN, REMOVE, false",
        "v, ANN, EMPTY, true"
    })
    void aBrokenIndexIsReportedScannedAndMended(String column, String type, Harm harm, boolean unasked)
            throws Exception {
        create("(" + column + ") USING " + type);
        String search =
                "SELECT id FROM %s('table'='lance.default." + table + "', 'column'='" + column + "', %s) ORDER BY id";
        String query = switch (column) {
            case "x" -> "SELECT id FROM " + table + " WHERE x < 5 ORDER BY id";
            case "t" -> search.formatted("full_text_search", "'query'='word7'");
            default ->
                search.formatted(
                        "vector_search",
                        "'top_k'='1', 'query_vector'='" + Arrays.toString(Column.vectorAt(7, 8)) + "'");
        };
        List<String> right = sql.column("id", query);
        assertThat(right).isNotEmpty();

        for (Path file : files("_indices")) {
            harm.apply(file);
        }
        Row broken = health();
        assertThat(broken.get("STATUS")).isEqualTo("failing");
        assertThat(broken.get("DETAIL")).doesNotMatch(NATIVE_TEXT);
        assertThat(sql.column("id", query)).isEqualTo(right);
        assertThat(warnings()).noneMatch(warning -> warning.matches(NATIVE_TEXT));

        sql.run(unasked ? alter("'max_lag'='1s'") : build());
        awaitStatus("fresh");
        assertThat(sql.column("id", query)).isEqualTo(right);
        assertThat(warnings()).isEmpty();
        assertSound();
    }

    @ParameterizedTest
    @EnumSource
    void aDataFileThatIsPutBackIsReadAgain(Harm harm) throws Exception {
        Path file = files("data").get(0);
        byte[] whole = Files.readAllBytes(file);
        harm.apply(file);
        String query = "SELECT count(DISTINCT t) AS n FROM " + table;
        for (String statement :
                List.of(query, "SELECT t FROM " + table, "CREATE INDEX i ON " + table + " (t) USING INVERTED")) {
            Answer answer = sql.attempt(statement);
            assertThat(answer.code()).isNotEqualTo(Answer.OK);
            assertThat(answer.message()).doesNotMatch(NATIVE_TEXT).contains("restore it");
        }

        Files.write(file, whole);
        assertThat(sql.row(query).number("n")).isEqualTo(500);
    }

    private List<Path> files(String directory) throws IOException {
        try (Stream<Path> all = Files.walk(dataset.resolve(directory))) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }
}

package io.squire.regression.types;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Scans;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.Dataset;
import org.lance.ipc.FullTextQuery;
import org.lance.schema.SqlExpressions;

/** INVERTED indexes and their tokenizer options, as another Lance reader finds them. */
class TextIndexTest extends IndexTypeTest {
    private static final List<String> BODIES =
            Arrays.asList("Running fast", "running home", "run away", null, "the café", "e-mail me", "chevaux blancs");

    @BeforeAll
    static void writeTable() throws IOException {
        Table.of(
                        Column.bigint("id", row -> row),
                        Column.text("body", row -> BODIES.get((int) row)).nullable())
                .inFragmentsOf(3)
                .create(cluster.dataset("t"), BODIES.size());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "'stem'='true' | running | [0, 1, 2]",
                "'stem'='false' | running | [0, 1]",
                "'stem'='false', 'lower_case'='false' | Running | [0]",
                "'remove_stop_words'='true' | the | []",
                "'remove_stop_words'='false' | the | [4]",
                "'custom_stop_words'='fast, home' | fast home away | [2]",
                "'ascii_folding'='true' | cafe | [4]",
                "'ascii_folding'='false' | cafe | []",
                "'language'='french' | cheval | [6]",
                "'max_token_length'='5' | chevaux home | [1]",
                "'base_tokenizer'='simple' | mail | [5]",
                "'base_tokenizer'='whitespace' | mail | []",
                "'base_tokenizer'='raw' | run away | [2]",
                "'base_tokenizer'='ngram', 'min_ngram_length'='4' | nnin | [0, 1]",
                "'base_tokenizer'='ngram', 'prefix_only'='true' | nni | []"
            })
    void eachOptionTakesEffect(String properties, String query, String ids) throws SQLException {
        sql.run("CREATE OR REPLACE INDEX i ON t (body) USING INVERTED PROPERTIES (" + properties + ")");

        assertThat(search("t", FullTextQuery.match(query, "body"))).hasToString(ids);
    }

    @Test
    void aMemberOfAStructCanBeIndexed() throws IOException, SQLException {
        Table.items().create(cluster.dataset("nested"), 100);
        try (Dataset dataset = Datasets.open(cluster.dataset("nested"))) {
            dataset.addColumns(
                    new SqlExpressions.Builder()
                            .withExpression("doc", "named_struct('title', title)")
                            .build(),
                    Optional.empty());
        }

        sql.run("CREATE INDEX i ON nested (doc.title) USING INVERTED");

        assertThat(search("nested", FullTextQuery.match("42", "doc.title"))).containsExactly(42L);
    }

    @Test
    void positionsAllowPhrases() throws SQLException {
        sql.run("CREATE OR REPLACE INDEX i ON t (body) PROPERTIES ('with_position'='true')");

        assertThat(search("t", FullTextQuery.phrase("running home", "body"))).containsExactly(1L);
        assertThat(search("t", FullTextQuery.phrase("home running", "body"))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "(body) PROPERTIES ('min_ngram_length'='2') | needs",
                "(body) PROPERTIES ('base_tokenizer'='ngram', 'min_ngram_length'='5', 'max_ngram_length'='4') | at least",
                "(body) PROPERTIES ('language'='Klingon') | English",
                "(body) PROPERTIES ('with_positions'='true') | did you mean 'with_position'",
                "(body) USING NGRAM PROPERTIES ('stem'='true') | it takes max_lag",
                "(id) USING INVERTED | needs a text column",
                "(body) USING NGRAM_BF | NGRAM,"
            })
    void whatWouldBeIgnoredOrImpossibleIsRefused(String definition, String reason) {
        Answer answer = sql.attempt("CREATE INDEX refused ON t " + definition);

        assertThat(answer.code()).isEqualTo(5100);
        assertThat(answer.message()).contains(reason);
    }

    /** With one compute thread, which is its default on a small host, Lance deadlocks at this size. */
    @Test
    void aLargeBuildFinishesAndFindsWhatAScanFinds() throws IOException, SQLException {
        Table.of(
                        Column.bigint("id", row -> row),
                        Column.text("body", row -> "w" + row % 1009 + " v" + row % 10_007 + " common text"))
                .create(cluster.dataset("large"), 120_000);

        sql.run("CREATE INDEX i ON large (body) USING INVERTED");

        assertThat(search("large", FullTextQuery.match("w77", "body")))
                .containsExactlyElementsOf(LongStream.range(0, 120_000)
                        .filter(row -> row % 1009 == 77)
                        .boxed()
                        .toList());
    }

    private static List<Long> search(String table, FullTextQuery query) {
        try (Dataset dataset = Datasets.open(cluster.dataset(table))) {
            Scans.Result result = Scans.text(dataset, query, "id");
            assertThat(result.values().isEmpty() || result.indexComparisons() > 0)
                    .as("the index was used")
                    .isTrue();
            return result.values().stream().map(Long.class::cast).sorted().toList();
        }
    }
}

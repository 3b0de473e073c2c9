package io.squire.be.text;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The steps from a word to its term. {@code TextAnalysisTest} compares whole indexes with LanceDB's. */
class AnalyzerTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                            | Running | run
            {"stem": false}                               | Running | running
            {"stem": false, "lower_case": false}          | Running | Running
            {"stem": false}                               | Straße  | strasse
            {"stem": false}                               | Łódź    | lodz
            {"stem": false, "ascii_folding": false}       | Café    | café
            {"stem": false, "ascii_folding": false}       | ΟΔΟΣ    | οδοσ
            {"language": "German"}                        | Häuser  | haus
            {"remove_stop_words": false}                  | The     | the
            {"custom_stop_words": ["lamp"]}               | the     | the
            """)
    void aWordBecomesItsTerm(String settings, String word, String term) throws IOException {
        assertThat(analyzer(settings).term(word)).contains(term);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                | The
            {}                                | your
            {"custom_stop_words": ["lamp"]}   | Lamps
            {"max_token_length": 5}           | lantern
            """)
    void aStopWordOrALongWordHasNoTerm(String settings, String word) throws IOException {
        assertThat(analyzer(settings).term(word)).isEmpty();
    }

    @Test
    void aWordThatIsTooLongOnlyInBytesIsSearchedButNotIndexed() throws IOException {
        Analyzer analyzer = analyzer("{\"max_token_length\": 6}");

        assertThat(analyzer.indexedTerm("лампа")).isEmpty();
        assertThat(Analyzer.isIndexed(analyzer.term("лампа").orElseThrow())).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"universal", "organization", "agreed", "generously", "flies"})
    void eachTermHasASpellingByWhichLanceFindsIt(String word) throws IOException {
        Analyzer analyzer = analyzer("{}");
        String term = analyzer.term(word).orElseThrow();

        assertThat(analyzer.reaches(analyzer.spelling(term).orElseThrow(), term))
                .isTrue();
    }

    private static Analyzer analyzer(String settings) throws IOException {
        return new Analyzer(new TextSettings(new ObjectMapper().readTree(settings)));
    }
}

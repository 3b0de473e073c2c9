package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.squire.regression.cluster.Hold;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.LanceDbDriver;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** LanceDB's client asks the same of a folder and of Squire. A question that begins with "apart" is judged by itself. */
class LanceReadsTest extends BesideLanceDbTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String REFUSED = "refused: ";

    private record Answers(String question, String folder, String squire) {
        boolean agree() {
            return question.startsWith("apart")
                    || isUnconvertible()
                    || (folder.equals(squire) && !squire.startsWith(REFUSED));
        }

        boolean isUnconvertible() {
            return folder.contains("Failed to convert to");
        }
    }

    @Test
    void functionsAndCastsMeanWhatTheyDoInLanceDb() throws Exception {
        List<Answers> all = ask("functions.mjs", "");

        assertThat(all).hasSizeGreaterThan(300).allMatch(Answers::agree);
        assertThat(all)
                .filteredOn(Answers::isUnconvertible)
                .allMatch(answers -> answers.squire().endsWith("[null]]")
                        || answers.question().matches("json_get_bool of -?\\d.*"))
                .extracting(Answers::question, Answers::squire)
                .contains(
                        tuple("json_get_int of \"x\"", "[\"Int64\",[null]]"),
                        tuple("json_get_bool of 0.0", "[\"Bool\",[false]]"),
                        tuple("json_get_bool of -7", "[\"Bool\",[true]]"));
        Map.of(
                        "levenshtein(text, 'a')", "the function levenshtein",
                        "cast(id as uuid)", "the type uuid",
                        "json_get(j, 'k') = 'x'", "use json_get_string",
                        "json_extract(j, '$.k[last]')", "cannot follow this path",
                        "date_part('nanosecond', naive)", "lacks this unit",
                        "to_timestamp(text, '%Y-%m-%d')", "takes 1 argument",
                        "to_timestamp(text || 'x')", "text that is no time",
                        "json_get_string(text, 'k')", "must be of type json")
                .forEach((question, cause) ->
                        assertThat(apart(all, question)).startsWith(REFUSED).contains(cause));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rowNumbersVectorColumnsProbesAndIndexesAreThoseOfTheFolder(boolean stableRowIds) throws Exception {
        List<Answers> all = ask("reads.mjs", String.valueOf(stableRowIds));

        assertThat(all).hasSizeGreaterThan(20).allMatch(Answers::agree);
        assertThat(apart(all, "dimension 4"))
                .contains("More than one vector column", "four (dimension 4), rival (dimension 4)")
                .doesNotContain("two (");
        assertThat(apart(all, "dimension 6"))
                .contains("No vector column", "two (dimension 2), image.three (dimension 3)", "several (dimension 5)");
        assertThat(apart(all, "a search among addresses")).containsSubsequence("\"id\":\"9\"", "\"id\":\"200\"");
        assertThat(apart(all, "a cold plan")).contains("max_nprobes=1").doesNotContain("resident");
        assertThat(apart(all, "a warm plan")).contains("max_nprobes=1", "resident");
        assertThat(apart(all, "analysis"))
                .contains("index=two_idx")
                .containsPattern("Result: rows=3, elapsed=\\d+\\.\\d+ ms");
    }

    @Test
    void aFastSearchSkipsTheRowsThatTheFolderSkips() throws Exception {
        List<Answers> all = ask("fast.mjs", "");

        assertThat(all).hasSizeGreaterThan(30).allMatch(Answers::agree);
        assertThat(apart(all, "a cold plan")).contains("skipped_fragments=1").doesNotContain("resident");
        assertThat(apart(all, "a warm plan")).contains("skipped_fragments=1", "resident");
        assertThat(apart(all, "a wrong dimension"))
                .contains("query dim(3) doesn't match the column v vector dim(2); give a vector of 2 numbers");
        for (String search : List.of(
                "vector_search('column'='bare', 'query_vector'='[1, 1]'",
                "full_text_search('column'='plain', 'query'='copper'")) {
            assertThat(sql.rows("SELECT id FROM " + search + ", 'table'='" + table + "', 'fast_search'='true')"))
                    .isEmpty();
            assertThat(warnings()).singleElement().asString().contains("fast_search skipped every row");
        }
    }

    @Test
    void typosFindTheRowsThatTheFolderFinds() throws Exception {
        List<Answers> all = ask("typos.mjs", "");

        assertThat(all).hasSizeGreaterThan(100).allMatch(Answers::agree);
        assertThat(all).filteredOn(answers -> !answers.squire().equals("[]")).hasSizeGreaterThan(all.size() / 2);
        assertThat(apart(all, "a cold plan")).contains("index=text_idx").doesNotContain("resident");
        assertThat(apart(all, "a warm plan")).contains("resident");
        assertThat(apart(all, "too many")).startsWith(REFUSED).contains("fuzziness is at most 8");
    }

    @Test
    void aCancelledJobIsNoFailedOne() throws Exception {
        Table.numbers().create(dataset, 100);
        String key = key();
        sql.run("SET lance_index_async = true");
        try (Hold hold = cluster.hold("worker.stage.built")) {
            String job = sql.row(btree("CREATE")).get("JobId");
            hold.awaitReached();
            assertThat(post("describe", key, job).path("job_state").asText()).isEqualTo("IN_PROGRESS");

            post("cancel", key, job);

            assertThat(post("describe", key, job).path("job_state").asText()).isEqualTo("CANCELLED");
        }
    }

    private static String apart(List<Answers> all, String question) {
        return all.stream()
                .filter(answers -> answers.question().equals("apart " + question))
                .findFirst()
                .orElseThrow()
                .squire();
    }

    private List<Answers> ask(String script, String argument) throws Exception {
        String options = JSON.writeValueAsString(
                Map.of("apiKey", key(), "hostOverride", cluster.console().replaceFirst("/$", "")));
        Process node = LanceDbDriver.script(script, cluster.warehouse().toString(), table, options, argument)
                .start();
        List<Answers> all = new ArrayList<>();
        for (String line : node.inputReader(StandardCharsets.UTF_8).lines().toList()) {
            JsonNode parts = JSON.readTree(line);
            all.add(new Answers(
                    parts.get(0).asText(), parts.get(1).asText(), parts.get(2).asText()));
        }
        assertThat(node.waitFor()).isZero();
        return all;
    }

    private String key() throws SQLException {
        return sql.row("CREATE API KEY " + table + " FOR root").get("ApiKey");
    }

    private JsonNode post(String action, String key, String job) throws Exception {
        HttpResponse<String> answer = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(cluster.console()).resolve("/v1/jobs/" + action))
                                .version(HttpClient.Version.HTTP_1_1)
                                .header("x-api-key", key)
                                .header("x-lancedb-database", "lance")
                                .POST(HttpRequest.BodyPublishers.ofString("{\"job_id\": \"" + job + "\"}"))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
        return JSON.readTree(answer.body());
    }
}

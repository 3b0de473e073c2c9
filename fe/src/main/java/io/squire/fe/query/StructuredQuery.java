package io.squire.fe.query;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.squire.common.index.TextOptions;
import io.squire.fe.error.SqlException;
import io.squire.thrift.TTextClause;
import io.squire.thrift.TTextMatch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reads a text query in Lance's JSON, as LanceDB and the namespace specification spell it. */
record StructuredQuery(TextClauses clauses) {
    private static final int MAX_DEPTH = 8;
    private static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    TTextClause read(JsonNode given) {
        try {
            return clause(given.isTextual() ? JSON.readTree(given.textValue()) : given, 1);
        } catch (JsonProcessingException e) {
            throw malformed();
        }
    }

    private TTextClause clause(JsonNode node, int depth) {
        List<Map.Entry<String, JsonNode>> kinds =
                node.propertyStream().filter(kind -> !kind.getValue().isNull()).toList();
        if (kinds.size() != 1) {
            throw malformed();
        }
        if (depth > MAX_DEPTH) {
            throw SqlException.generic("clauses nest at most " + MAX_DEPTH + " deep; flatten the query");
        }
        JsonNode body = kinds.get(0).getValue();
        return switch (kinds.get(0).getKey()) {
            case "match" -> match(body);
            case "phrase" ->
                clauses.inAny(column(body), new TTextMatch(text(body, "terms")).setPhrase_slop(count(body, "slop")));
            case "multi_match" -> multiMatch(body);
            case "boost" ->
                new TTextClause()
                        .setMust(List.of(clause(body.path("positive"), depth + 1)))
                        .setLowering(List.of(clause(body.path("negative"), depth + 1)))
                        .setLowering_weight(weight(body.path("negative_boost"), 0.5));
            case "boolean" -> {
                if (body.path("must").isEmpty() && body.path("should").isEmpty()) {
                    throw SqlException.generic("a boolean query needs a clause under must or should");
                }
                yield new TTextClause()
                        .setMust(all(body.path("must"), depth))
                        .setShould(all(body.path("should"), depth))
                        .setMust_not(all(body.path("must_not"), depth));
            }
            default -> throw malformed();
        };
    }

    private List<TTextClause> all(JsonNode list, int depth) {
        return list.valueStream().map(clause -> clause(clause, depth + 1)).toList();
    }

    private TTextClause match(JsonNode body) {
        if (count(body, "fuzziness") > TextOptions.MAX_TYPOS) {
            throw SqlException.generic("fuzziness is at most " + TextOptions.MAX_TYPOS + "; allow fewer typos");
        }
        return clauses.inAny(
                column(body),
                new TTextMatch(text(body, "terms"))
                        .setAll_words(isAnd(body))
                        .setEdits(count(body, "fuzziness"))
                        .setFixed_letters(count(body, "prefix_length")));
    }

    private TTextClause multiMatch(JsonNode body) {
        if (!body.path("match_queries").isEmpty()) {
            return new TTextClause()
                    .setBest_of(body.path("match_queries")
                            .valueStream()
                            .map(this::match)
                            .toList());
        }
        JsonNode names = body.path("columns");
        return clauses.inAny(
                names.isEmpty()
                        ? List.of(new TTextMatch(""))
                        : IntStream.range(0, names.size())
                                .mapToObj(i -> clauses.column(names.path(i).asText())
                                        .setBoost(weight(body.path("boost").path(i), 1)))
                                .toList(),
                new TTextMatch(text(body, "query")).setAll_words(isAnd(body)));
    }

    private List<TTextMatch> column(JsonNode body) {
        return List.of((body.hasNonNull("column") ? clauses.column(text(body, "column")) : new TTextMatch(""))
                .setBoost(weight(body.path("boost"), 1)));
    }

    private static boolean isAnd(JsonNode body) {
        return body.path("operator").asText().equalsIgnoreCase("and");
    }

    private static String text(JsonNode body, String key) {
        return Optional.ofNullable(body.path(key).textValue())
                .orElseThrow(() -> SqlException.generic("a clause needs text under \"" + key + "\""));
    }

    private static int count(JsonNode body, String key) {
        if (body.hasNonNull(key) && !(body.get(key).isInt() && body.get(key).asInt() >= 0)) {
            throw SqlException.generic(key + " must be a whole number from 0");
        }
        return body.path(key).asInt();
    }

    private static double weight(JsonNode value, double usual) {
        double weight = value.isNull() || value.isMissingNode() ? usual : value.asDouble(-1);
        if (!(weight >= 0 && weight <= 1e6)) {
            throw SqlException.generic("a boost must be a number from 0 to 1000000");
        }
        return weight;
    }

    private static SqlException malformed() {
        return SqlException.generic(
                "expected JSON with one of match, phrase, multi_match, boost and boolean, such as {\"match\": {\"column\": \"title\", \"terms\": \"lamp\"}}");
    }
}

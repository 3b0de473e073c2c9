package io.squire.be.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableSet;
import io.squire.common.index.IndexProperty;
import java.util.List;
import java.util.Optional;

/**
 * How an index turns text into terms.
 *
 * @param maxLength longer words are left out
 * @param stopWords the index's own list; without one, it went by that of whichever Lance wrote each part
 * @param unsupported a setting whose effect Squire cannot reproduce
 */
public record TextSettings(
        String tokenizer,
        String language,
        boolean withPositions,
        int maxLength,
        boolean lowerCase,
        boolean stem,
        boolean dropsStopWords,
        Optional<List<String>> stopWords,
        boolean asciiFolding,
        int minNgram,
        int maxNgram,
        boolean prefixOnly,
        Optional<String> unsupported) {
    private static final ImmutableSet<String> KEYS = ImmutableSet.of(
            "lance_tokenizer",
            "base_tokenizer",
            "language",
            "with_position",
            "max_token_length",
            "lower_case",
            "stem",
            "remove_stop_words",
            "custom_stop_words",
            "ascii_folding",
            "min_ngram_length",
            "max_ngram_length",
            "prefix_only",
            "block_size");
    private static final ImmutableSet<String> TOKENIZERS =
            ImmutableSet.of("simple", "whitespace", "raw", "ngram", "icu", "icu/split");

    /** Reads Lance's spelling, with its defaults. */
    public TextSettings(JsonNode json) {
        this(
                json.path("base_tokenizer").asText("simple"),
                json.path("language").asText("English"),
                json.path("with_position").asBoolean(false),
                json.path("max_token_length").asInt(Integer.MAX_VALUE),
                json.path("lower_case").asBoolean(true),
                json.path("stem").asBoolean(true),
                json.path("remove_stop_words").asBoolean(true),
                Optional.of(json.path("custom_stop_words"))
                        .filter(JsonNode::isArray)
                        .map(words -> words.valueStream().map(JsonNode::asText).toList()),
                json.path("ascii_folding").asBoolean(true),
                json.path("min_ngram_length").asInt(3),
                json.path("max_ngram_length").asInt(3),
                json.path("prefix_only").asBoolean(false),
                unsupported(json));
    }

    /** Whether it cuts text at the borders of words, so that each can be looked up by itself. */
    public boolean findsWords() {
        return !tokenizer.equals("raw") && !tokenizer.equals("ngram");
    }

    boolean stemsEnglish() {
        return stem && language.equals("English");
    }

    /** Whether a stem can be spelt so that it passes the tokenizer unchanged. */
    public boolean takesVerbatimStems() {
        return stemsEnglish() && asciiFolding && cutsAtSpaces();
    }

    /** Such a tokenizer takes a whole sentence of {@link Cjk} for one word. */
    public boolean cutsAtSpaces() {
        return tokenizer.equals("simple") || tokenizer.equals("whitespace");
    }

    public boolean namesUsualStopWords() {
        return unsupported.isEmpty() && stopWords.equals(Optional.of(StopWords.of(language)));
    }

    /** Lance 7 then cannot open the index. */
    public boolean dropsStopWordsThatLanceLacks() {
        return dropsStopWords && stopWords.isEmpty() && !StopWords.areInLance(language);
    }

    private static Optional<String> unsupported(JsonNode json) {
        String base = json.path("base_tokenizer").asText("simple");
        if (!TOKENIZERS.contains(base)) {
            return Optional.of("the tokenizer " + base);
        }
        if (!json.path("lance_tokenizer").asText("text").equals("text")) {
            return Optional.of(
                    "the document type " + json.path("lance_tokenizer").asText());
        }
        String language = json.path("language").asText("English");
        if (IndexProperty.LANGUAGE.type().parse(language).isEmpty()) {
            return Optional.of("the language " + language);
        }
        // A later setting that is off changes nothing.
        return json.propertyStream()
                .filter(setting -> !KEYS.contains(setting.getKey())
                        && !setting.getValue().isNull()
                        && !setting.getValue().asText().equals("false"))
                .map(setting -> "the setting " + setting.getKey())
                .findFirst();
    }
}

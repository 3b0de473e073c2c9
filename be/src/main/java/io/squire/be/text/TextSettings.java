package io.squire.be.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.TextOptions;
import java.util.List;
import java.util.Optional;

/**
 * How an index turns text into terms.
 *
 * @param maxLength longer words are left out
 * @param stopWords the index's own list; without one, it has the language's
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
    /**
     * Squire adds this to the stop words of each index, to tell later that it holds LanceDB's terms. Nothing else
     * outlasts another program's update of the index.
     */
    private static final String SIGNATURE = "(Terms as in Lance 12)";

    private static final String STOP_WORDS = IndexProperty.CUSTOM_STOP_WORDS.key();
    private static final Splitter COMMAS = Splitter.on(',').trimResults().omitEmptyStrings();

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
                Optional.of(json.path(STOP_WORDS))
                        .filter(JsonNode::isArray)
                        .map(words -> words.valueStream()
                                .map(JsonNode::asText)
                                .filter(word -> !word.equals(SIGNATURE))
                                .toList()),
                json.path("ascii_folding").asBoolean(true),
                json.path("min_ngram_length").asInt(3),
                json.path("max_ngram_length").asInt(3),
                json.path("prefix_only").asBoolean(false),
                unsupported(json));
    }

    /** Those of an index that is made without properties. */
    public static TextSettings ofDefaultIndex() {
        return new TextSettings(JsonNodeFactory.instance
                .objectNode()
                .put(IndexProperty.MAX_TOKEN_LENGTH.key(), TextOptions.WORD_BYTES));
    }

    /** What a new index stores for its properties. It names its stop words, so that Lance 7 drops those of LanceDB. */
    public static ObjectNode toStore(ObjectNode properties) {
        ObjectNode stored = properties.deepCopy().put("lance_tokenizer", "text");
        TextSettings settings = new TextSettings(properties);
        (properties.has(STOP_WORDS)
                        ? COMMAS.splitToList(properties.path(STOP_WORDS).asText())
                        : settings.droppedWords())
                .forEach(stored.putArray(STOP_WORDS)::add);
        stored.withArrayProperty(STOP_WORDS).add(SIGNATURE);
        return stored;
    }

    /** Whether Squire has built the index since it writes LanceDB's terms. */
    public static boolean isSigned(JsonNode stored) {
        return stored.path(STOP_WORDS).valueStream().map(JsonNode::asText).anyMatch(SIGNATURE::equals);
    }

    /** The value of the property that gives an index these stop words; empty if a build names them by itself. */
    public static Optional<String> statedStopWords(JsonNode stored) {
        TextSettings settings = new TextSettings(stored);
        return settings.stopWords
                .filter(words -> settings.dropsStopWords)
                .filter(words -> settings.unsupported.isPresent()
                        || !words.equals(
                                isSigned(stored)
                                        ? StopWords.of(settings.language)
                                        : StopWords.ofLucene(settings.language)))
                .map(words -> String.join(",", words));
    }

    List<String> droppedWords() {
        return dropsStopWords ? stopWords.orElseGet(() -> StopWords.of(language)) : List.of();
    }

    /** Whether it cuts text at the borders of words, so that each can be looked up by itself. */
    public boolean findsWords() {
        return !tokenizer.equals("raw") && !cutsNgrams();
    }

    public boolean cutsNgrams() {
        return tokenizer.equals("ngram");
    }

    public boolean usesIcu() {
        return tokenizer.startsWith("icu");
    }

    /** Such a tokenizer takes a whole sentence of one of the {@link Scripts} without spaces for one word. */
    public boolean cutsAtSpaces() {
        return tokenizer.equals("simple") || tokenizer.equals("whitespace");
    }

    /** Whether a build would give the index the same stop words. */
    public boolean canStateStopWords() {
        String stated = String.join(",", droppedWords());
        return !dropsStopWords
                || (IndexProperty.CUSTOM_STOP_WORDS.type().parse(stated).isPresent()
                        && COMMAS.splitToList(stated).equals(droppedWords()));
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

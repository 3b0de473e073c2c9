package io.squire.be.text;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Analyses rows for a build, so that Lance 7, whose own stems and stop words are not LanceDB's, has only to cut at spaces
 * and to remove accents. N-grams can hold spaces, so Lance 7 makes those itself. Used by one thread.
 */
public final class IndexedText {
    /** Stands for a word that is left out, so that the others keep their positions. It is no character of Unicode. */
    private static final String GAP = "\uffff";

    private static final int MAX_REMEMBERED = 1 << 17;
    private static final int MAX_REMEMBERED_CHARS = 64;

    private final Analyzer analyzer;
    private final TextSettings settings;
    private final ObjectNode stored;
    private final Map<String, Optional<String>> stems = new HashMap<>();

    /** @param stored the index's settings, in Lance's spelling */
    public IndexedText(ObjectNode stored) {
        this.stored = stored;
        this.settings = new TextSettings(stored);
        this.analyzer = new Analyzer(settings);
    }

    /** Those with which Lance 7 is to index the results of {@link #of}. */
    public ObjectNode buildSettings() {
        if (settings.cutsNgrams()) {
            return stored;
        }
        ObjectNode plain = stored.deepCopy()
                .put("base_tokenizer", settings.findsWords() ? "whitespace" : "raw")
                .putNull("max_token_length")
                .put("lower_case", false)
                .put("stem", false)
                .put("remove_stop_words", true);
        plain.putArray("custom_stop_words").add(GAP);
        return plain;
    }

    /** Takes a row's one text, or those of its list. Empty for a row without a term, which LanceDB does not count. */
    public Optional<String> of(List<String> texts) {
        // As LanceDB joins them.
        String text = String.join(" ", texts.stream().dropWhile(String::isEmpty).toList());
        if (!settings.findsWords() && !settings.cutsNgrams()) {
            return analyzer.indexedStem(text);
        }
        StringJoiner words = new StringJoiner(" ");
        boolean[] hasTerm = {false};
        Words.ofLance(text, settings, (word, position) -> {
            if (settings.cutsNgrams()) {
                hasTerm[0] = hasTerm[0] || stem(word).isPresent();
                return;
            }
            Optional<String> stem = stem(word);
            hasTerm[0] |= stem.isPresent();
            if (stem.isPresent() || settings.withPositions()) {
                words.add(stem.orElse(GAP));
            }
        });
        return hasTerm[0] ? Optional.of(settings.cutsNgrams() ? text : words.toString()) : Optional.empty();
    }

    private Optional<String> stem(String word) {
        if (stems.size() > MAX_REMEMBERED) {
            stems.clear();
        }
        return (word.length() > MAX_REMEMBERED_CHARS
                        ? analyzer.indexedStem(word)
                        : stems.computeIfAbsent(word, analyzer::indexedStem))
                .filter(stem -> !stem.isEmpty());
    }
}

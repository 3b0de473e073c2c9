package io.squire.be.text;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tartarus.snowball.SnowballStemmer;

/**
 * Turns a word into the term that an index with these settings holds for it. It defines what a text search matches,
 * with or without the index. Used by one thread.
 */
public final class Analyzer {
    /** The letters that Unicode does not decompose, each before its plain spelling. */
    private static final ImmutableMap<Integer, String> PLAIN = Stream.of(
                    "ßss", "ẞSS", "ÆAE", "æae", "ŒOE", "œoe", "ÞTH", "þth", "ØO", "øo", "ŁL", "łl", "ĐD", "đd", "ÐD",
                    "ðd", "ĦH", "ħh", "ŦT", "ŧt", "ŊN", "ŋn", "ıi", "ĸk", "ſs")
            .collect(ImmutableMap.toImmutableMap(pair -> pair.codePointAt(0), pair -> pair.substring(1)));

    private final TextSettings settings;
    private final Optional<SnowballStemmer> stemmer;
    private final Set<String> stopWords;
    private final Set<String> disputed;

    /** Whether an index is sure to hold a term. */
    public enum Presence {
        INDEXED,
        /** Some releases of Lance drop it as a stop word. */
        COMMON,
        /** Lance counts its length in bytes, and so finds it too long. */
        LONG
    }

    public Analyzer(TextSettings settings) {
        this.settings = settings;
        this.stemmer = Optional.of(settings.language())
                .filter(language -> settings.stem())
                .map(Analyzer::stemmer);
        boolean drops = settings.dropsStopWords();
        this.stopWords =
                drops ? Set.copyOf(settings.stopWords().orElseGet(() -> StopWords.of(settings.language()))) : Set.of();
        this.disputed = drops && settings.stopWords().isEmpty() ? StopWords.disputed(settings.language()) : Set.of();
    }

    public TextSettings settings() {
        return settings;
    }

    /** Empty for a word that is left out. */
    Optional<String> term(String word) {
        if (word.length() > settings.maxLength() && word.codePointCount(0, word.length()) > settings.maxLength()) {
            return Optional.empty();
        }
        String stem = stem(lowered(word));
        return stopWords.contains(stem) ? Optional.empty() : Optional.of(settings.asciiFolding() ? folded(stem) : stem);
    }

    /** For a word that has a term. */
    Presence presence(String word) {
        if (word.getBytes(StandardCharsets.UTF_8).length >= settings.maxLength()) {
            return Presence.LONG;
        }
        String lowered = lowered(word);
        return disputed.contains(lowered) || disputed.contains(stem(lowered)) ? Presence.COMMON : Presence.INDEXED;
    }

    /** Letter by letter, as Lance does, so a final sigma is not special. */
    private String lowered(String word) {
        return settings.lowerCase() ? word.replace('Σ', 'σ').toLowerCase(Locale.ROOT) : word;
    }

    private String stem(String word) {
        return stemmer.map(rules -> {
                    rules.setCurrent(word);
                    rules.stem();
                    return rules.getCurrent();
                })
                .orElse(word);
    }

    /** A letter that has no plain part stays as it is. */
    private static String folded(String word) {
        if (CharMatcher.ascii().matchesAllOf(word)) {
            return word;
        }
        StringBuilder out = new StringBuilder();
        word.codePoints().forEach(point -> {
            String letter = Character.toString(point);
            String plain = Normalizer.normalize(letter, Normalizer.Form.NFKD)
                    .codePoints()
                    .mapToObj(part -> part < 128 ? Character.toString(part) : PLAIN.getOrDefault(part, ""))
                    .collect(Collectors.joining());
            out.append(plain.isEmpty() ? letter : plain);
        });
        return out.toString();
    }

    private static SnowballStemmer stemmer(String language) {
        try {
            return Class.forName("org.tartarus.snowball.ext." + language + "Stemmer")
                    .asSubclass(SnowballStemmer.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("There is no stemmer for " + language, e);
        }
    }
}

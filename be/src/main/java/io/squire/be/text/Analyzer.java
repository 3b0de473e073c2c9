package io.squire.be.text;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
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

    private static final int MAX_REMEMBERED = 1 << 17;

    private final TextSettings settings;
    private final Optional<SnowballStemmer> stemmer;
    private final Set<String> stopWords;
    private final Set<String> disputed;
    private final LaterStems laterStems = new LaterStems();
    private final Map<String, Optional<String>> respellings = new HashMap<>();

    /** Whether an index is sure to hold a term. */
    public enum Presence {
        INDEXED,
        /** Some releases of Lance drop it as a stop word. */
        COMMON,
        /** Lance counts its length in bytes, and so finds it too long. */
        LONG,
        /** Releases of Lance give it different stems, and only one can be looked up. */
        AMBIGUOUS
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
        // Words match only if they do by both releases' stems, so an index finds them whichever it holds.
        String both = stem + laterStem(word).map(later -> " " + later).orElse("");
        return stopWords.contains(stem) ? Optional.empty() : Optional.of(settings.asciiFolding() ? folded(both) : both);
    }

    /** What to look up for a word: itself, and its later stem if that is another. */
    String lookup(String word) {
        return word
                + laterStem(word)
                        .filter(stem -> settings.takesVerbatimStems())
                        .map(stem -> " " + LaterStems.verbatim(stem))
                        .orElse("");
    }

    /** What to look up to reach exactly this term of an index; empty if the tokenizer would change every spelling. */
    public Optional<String> spelling(String indexed) {
        return Stream.of(indexed, LaterStems.verbatim(indexed))
                .filter(word -> {
                    String stem = stem(lowered(word));
                    return word.getBytes(StandardCharsets.UTF_8).length < settings.maxLength()
                            && !stopWords.contains(stem)
                            && plain(stem).equals(indexed);
                })
                .findFirst();
    }

    /** A word as it is compared, but whole. */
    String plain(String word) {
        return settings.asciiFolding() ? folded(lowered(word)) : lowered(word);
    }

    /** Whether an index proposes just the rows that hold the term. */
    public boolean isFoundExactly(String term) {
        return !(settings.stemsEnglish() && LaterStems.mayBeShared(term));
    }

    /**
     * The text from which Lance 7 indexes the pieces of {@link Cjk}, and the stems that a later Lance looks up. It keeps its own stems beside them, unless that
     * would shift the positions of a phrase. For a tokenizer that cuts at spaces.
     */
    public String respelt(String text) {
        String cut = Cjk.occursIn(text) ? withPieces(text) : text;
        return settings.takesVerbatimStems() ? withLaterStems(cut) : cut;
    }

    /** The pieces follow at the end, so that every word keeps its position for readers that look it up whole. */
    private String withPieces(String text) {
        StringJoiner all = new StringJoiner(" ").add(text);
        Words.spans(text, settings, (start, end) -> {
            String word = text.substring(start, end);
            if (Cjk.occursIn(word)) {
                Cjk.cut(word, Cjk.Pieces.OF_A_ROW, 0, (piece, position) -> {
                    if (!piece.equals(word)) {
                        all.add(piece);
                    }
                });
            }
        });
        return all.toString();
    }

    private String withLaterStems(String text) {
        if (respellings.size() > MAX_REMEMBERED) {
            respellings.clear();
        }
        StringBuilder out = new StringBuilder();
        int[] copied = {0};
        Words.spans(text, settings, (start, end) -> {
            String word = text.substring(start, end);
            respellings.computeIfAbsent(word, this::respelling).ifPresent(spelling -> {
                out.append(text, copied[0], start).append(spelling);
                copied[0] = end;
            });
        });
        return out.isEmpty() ? text : out.append(text, copied[0], text.length()).toString();
    }

    private Optional<String> respelling(String word) {
        return laterStem(word)
                .filter(stem -> term(word).isPresent())
                .map(stem -> settings.withPositions() ? LaterStems.verbatim(stem) : lookup(word));
    }

    private Optional<String> laterStem(String word) {
        String lowered = lowered(word);
        return settings.stemsEnglish()
                ? laterStems.of(lowered).filter(later -> !later.equals(stem(lowered)))
                : Optional.empty();
    }

    /** For a word that has a term. */
    Presence presence(String word) {
        if (word.getBytes(StandardCharsets.UTF_8).length >= settings.maxLength()) {
            return Presence.LONG;
        }
        if (!settings.takesVerbatimStems() && laterStem(word).isPresent()) {
            return Presence.AMBIGUOUS;
        }
        String lowered = lowered(word);
        return disputed.contains(lowered) || disputed.contains(stem(lowered)) ? Presence.COMMON : Presence.INDEXED;
    }

    boolean isSureToBeIndexed(String word) {
        Presence presence = presence(word);
        return presence == Presence.INDEXED || presence == Presence.AMBIGUOUS;
    }

    /** Letter by letter, as Lance does, so a final sigma is not special. */
    private String lowered(String word) {
        return settings.lowerCase() ? word.replace('Σ', 'σ').toLowerCase(Locale.ROOT) : word;
    }

    private String stem(String word) {
        return stemmer.map(rules -> {
                    // Lance 7 does not take the Russian yo for a ye.
                    rules.setCurrent(word.replace('ё', Character.MIN_VALUE));
                    rules.stem();
                    return rules.getCurrent().replace(Character.MIN_VALUE, 'ё');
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

package io.squire.be.text;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.text.Normalizer2;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns a word into the term that LanceDB gives it under these settings. It defines what an index holds, and what a text
 * search matches with or without the index. Used by one thread.
 */
public final class Analyzer {
    /** The letters that Unicode does not decompose, each before its plain spelling. */
    private static final ImmutableMap<Integer, String> PLAIN = Stream.of(
                    "ßss", "ẞSS", "ÆAE", "æae", "ŒOE", "œoe", "ÞTH", "þth", "ØO", "øo", "ŁL", "łl", "ĐD", "đd", "ÐD",
                    "ðd", "ĦH", "ħh", "ŦT", "ŧt", "ŊN", "ŋn", "ıi", "ĸk", "ſs")
            .collect(ImmutableMap.toImmutableMap(pair -> pair.codePointAt(0), pair -> pair.substring(1)));

    /** Behind one of these, most stems pass Lance 7's stemmer whole. */
    private static final ImmutableList<String> ENDINGS = ImmutableList.of("", "e", "s", "ed", "ement", "a");

    private static final int TO_FULL_WIDTH = 0xfee0;

    /** Begins the term of a word that no index holds, so that it equals no term that an index does hold. */
    private static final String TOO_LONG = "\uffff";

    private final TextSettings settings;
    private final UnaryOperator<String> stemmer;
    private final UnaryOperator<String> stemmerOfLance7;
    private final Set<String> stopWords;

    /** Whether an index can be asked for a word. */
    public enum Presence {
        INDEXED,
        /** Lance counts its length in bytes, and so finds it too long. */
        LONG,
        /** Lance 7, which analyses what it is asked for, turns no known spelling into its term. */
        UNREACHABLE
    }

    public Analyzer(TextSettings settings) {
        this.settings = settings;
        this.stemmerOfLance7 = settings.stem() ? Stemmers.ofLance7(settings.language()) : UnaryOperator.identity();
        this.stemmer =
                settings.stem() && !settings.cutsNgrams() ? Stemmers.ofLanceDb(settings.language()) : stemmerOfLance7;
        this.stopWords = Set.copyOf(settings.droppedWords());
    }

    public TextSettings settings() {
        return settings;
    }

    /** The term that an index holds for a word. Empty for a word that it leaves out. */
    Optional<String> indexedTerm(String word) {
        return isTooLong(word) ? Optional.empty() : stem(word, stemmer).map(this::folded);
    }

    /** Empty for a word that matches nothing. */
    Optional<String> term(String word) {
        if (word.length() > settings.maxLength() && word.codePointCount(0, word.length()) > settings.maxLength()) {
            return Optional.empty();
        }
        return stem(word, stemmer).map(stem -> (isTooLong(word) ? TOO_LONG : "") + folded(stem));
    }

    static boolean isIndexed(String term) {
        return !term.startsWith(TOO_LONG);
    }

    /** What to ask Lance 7 for, to reach exactly this term of an index; empty if it would change every spelling. */
    public Optional<String> spelling(String term) {
        return Stream.concat(ENDINGS.stream().map(term::concat), Stream.of(withFullWidthEnd(term)))
                .filter(word -> Words.isOne(word, settings) && reaches(word, term))
                .findFirst();
    }

    boolean reaches(String word, String term) {
        return knowsLance7(word) && termOfLance7(word).equals(Optional.of(term));
    }

    /** A word that Lance 7 leaves out of a phrase, where it then stands for any word. */
    public Optional<String> gap() {
        return Stream.concat(
                        Stream.of("the").filter(stopWords::contains),
                        settings.stopWords().orElse(ImmutableList.of()).stream().filter(stopWords::contains))
                .filter(word -> Words.isOne(word, settings)
                        && knowsLance7(word)
                        && termOfLance7(word).isEmpty())
                .findFirst();
    }

    /** A word as it is compared, but whole. */
    String plain(String word) {
        return folded(lowered(word));
    }

    private boolean knowsLance7(String word) {
        return !settings.stem() || Stemmers.knowsLance7(settings.language(), lowered(word));
    }

    private Optional<String> termOfLance7(String word) {
        return isTooLong(word) ? Optional.empty() : stem(word, stemmerOfLance7).map(this::folded);
    }

    private boolean isTooLong(String word) {
        return 3L * word.length() >= settings.maxLength() && Utf8.encodedLength(word) >= settings.maxLength();
    }

    /** Lance drops stop words after it has stemmed. */
    private Optional<String> stem(String word, UnaryOperator<String> rules) {
        return Optional.of(rules.apply(lowered(word))).filter(stem -> !stopWords.contains(stem));
    }

    /** No stemmer knows a full-width letter, and folding, which comes last, turns it back. */
    private static String withFullWidthEnd(String term) {
        char last = term.isEmpty() ? ' ' : term.charAt(term.length() - 1);
        return last > 'z' || last <= ' ' ? term : term.substring(0, term.length() - 1) + (char) (last + TO_FULL_WIDTH);
    }

    /** Letter by letter, as Lance does, so a final sigma is not special. ICU knows more letters than Java 17. */
    private String lowered(String word) {
        if (!settings.lowerCase()) {
            return word;
        }
        return CharMatcher.ascii().matchesAllOf(word)
                ? word.toLowerCase(Locale.ROOT)
                : UCharacter.toLowerCase(Locale.ROOT, word.replace('Σ', 'σ'));
    }

    /** A letter that has no plain part stays as it is. */
    private String folded(String word) {
        if (!settings.asciiFolding() || CharMatcher.ascii().matchesAllOf(word)) {
            return word;
        }
        StringBuilder out = new StringBuilder();
        word.codePoints().forEach(point -> {
            String letter = Character.toString(point);
            String plain = Normalizer2.getNFKDInstance()
                    .normalize(letter)
                    .codePoints()
                    .mapToObj(part -> part < 128 ? Character.toString(part) : PLAIN.getOrDefault(part, ""))
                    .collect(Collectors.joining());
            out.append(plain.isEmpty() ? letter : plain);
        });
        return out.toString();
    }
}

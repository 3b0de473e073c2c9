package io.squire.be.text;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Turns a word into the term that LanceDB gives it under these settings, which is what an index holds, and into the term
 * of its plain spelling. A search matches a word by either, with or without the index. Used by one thread.
 */
public final class Analyzer {

    /** Behind one of these, most stems pass Lance 7's stemmer whole. */
    private static final ImmutableList<String> ENDINGS = ImmutableList.of("", "e", "s", "ed", "ement", "a");

    private static final int TO_FULL_WIDTH = 0xfee0;

    /** Begins the term of a word that no index holds, so that it equals no term that an index does hold. */
    private static final String TOO_LONG = "\uffff";

    private final TextSettings settings;
    private final UnaryOperator<String> stemmer;
    private final UnaryOperator<String> stemmerOfLance7;
    private final Set<String> stopWords;
    private final boolean onlyIndexed;

    /** Whether an index can be asked for a word. */
    public enum Presence {
        INDEXED,
        /** Lance counts its length in bytes, and so finds it too long. */
        LONG,
        /** Lance 7, which analyses what it is asked for, turns no known spelling into its term. */
        UNREACHABLE
    }

    public Analyzer(TextSettings settings) {
        this(settings, false);
    }

    private Analyzer(TextSettings settings, boolean onlyIndexed) {
        this.onlyIndexed = onlyIndexed;
        this.settings = settings;
        this.stemmerOfLance7 = settings.stem() ? Stemmers.ofLance7(settings.language()) : UnaryOperator.identity();
        this.stemmer =
                settings.stem() && !settings.cutsNgrams() ? Stemmers.ofLanceDb(settings.language()) : stemmerOfLance7;
        this.stopWords = Set.copyOf(settings.droppedWords());
    }

    /** One that knows only Lance's words and terms, for checking an index. */
    public static Analyzer ofIndexedTerms(TextSettings settings) {
        return new Analyzer(settings, true);
    }

    /** Spellings of a text under which Lance finds the terms of its n-grams. */
    public List<String> spellingsOfText(String text) {
        return Stream.of(text, Folding.composed(text), plain(text))
                .filter(spelling -> !spelling.isEmpty())
                .distinct()
                .toList();
    }

    void cut(String text, Words.Pieces pieces, Words.Sink each) {
        if (onlyIndexed) {
            Words.ofLance(text, settings, each);
        } else {
            Words.of(text, settings, pieces, each);
        }
    }

    /** Empty for a word that matches nothing. */
    Optional<Documents.Word> word(String written, Words.Cut cut) {
        Optional<String> term = term(cut == Words.Cut.UNICODE ? Folding.composed(written) : written);
        if (term.isEmpty()) {
            return Optional.empty();
        }
        String plain = plain(written);
        if (onlyIndexed || cut == Words.Cut.LANCE || plain.isEmpty() || plain.equals(lowered(written))) {
            return Optional.of(new Documents.Word(plain, term.get(), term.get(), cut));
        }
        // Lance stems before it folds, so "résumé" and "resume" have different terms.
        String alias = term(plain).orElse(plain);
        return Optional.of(new Documents.Word(plain, term.get(), isIndexed(alias) ? alias : term.get(), cut));
    }

    /** Of a word that Lance and Unicode cut alike. */
    boolean hasAlias(String written) {
        return !CharMatcher.ascii().matchesAllOf(written)
                && word(written, Words.Cut.BOTH)
                        .filter(Documents.Word::hasAlias)
                        .isPresent();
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
        return Folding.plain(word, settings);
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

    private String lowered(String word) {
        return settings.lowerCase() ? Folding.lowered(word) : word;
    }

    private String folded(String word) {
        return settings.asciiFolding() ? Folding.toAscii(word) : word;
    }
}

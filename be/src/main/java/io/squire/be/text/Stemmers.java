package io.squire.be.text;

import com.google.common.collect.ImmutableSet;
import java.util.PrimitiveIterator;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.tartarus.snowball.SnowballStemmer;

/**
 * The Snowball stemmers of LanceDB and of Lance 7. LanceDB has those of Snowball 3.1, which no library for Java 17 has,
 * so Lucene's earlier ones serve only where the rules have hardly changed. Each is used by one thread.
 */
final class Stemmers {
    /** In these languages, Lance 7's rules are Lucene's only for words of the usual letters, or with an unknown last one. */
    private static final ImmutableSet<String> OLDER_IN_LANCE_7 =
            ImmutableSet.of("Danish", "Dutch", "Finnish", "French");

    private static final Pattern USUAL = Pattern.compile("[a-zäö]*");
    private static final Pattern USUAL_OUTSIDE_FINNISH =
            Pattern.compile("[a-z]*|[a-z]{2}[a-zà-ü&&[^ëï]]*|é[a-z]{2}[a-zé]*");
    private static final Pattern UNKNOWN_END = Pattern.compile("[a-z0-9]*[０-ｚ]");

    /** Lance 7 panics on some words that begin so. */
    private static final Pattern FATAL_IN_GREEK = Pattern.compile("(?iu)[ιίϊΐ]σ[αά]");

    private Stemmers() {}

    /** Whether {@link #ofLance7} is right for a word. */
    static boolean knowsLance7(String language, String word) {
        if (language.equals("Greek")) {
            return !FATAL_IN_GREEK.matcher(word).lookingAt();
        }
        return !OLDER_IN_LANCE_7.contains(language)
                || (language.equals("Finnish") ? USUAL : USUAL_OUTSIDE_FINNISH)
                        .matcher(word)
                        .matches()
                || UNKNOWN_END.matcher(word).matches();
    }

    /** LanceDB's, for the languages that {@link io.squire.common.index.TextOptions#stemsAsLanceDb} names. */
    static UnaryOperator<String> ofLanceDb(String language) {
        UnaryOperator<String> earlier = lucene(language);
        return byCodePoints(
                switch (language) {
                    case "English" -> EnglishStemmer::stem;
                    case "French" -> FrenchStemmer::stem;
                    case "German" -> GermanStemmer::stem;
                    case "Danish" -> ScandinavianStemmers::danish;
                    case "Norwegian" -> ScandinavianStemmers::norwegian;
                    case "Swedish" -> ScandinavianStemmers::swedish;
                    // The rules now keep "divan" whole, as Lucene's do with a letter that no suffix has.
                    case "Italian" ->
                        word -> word.startsWith("divan")
                                ? "divan"
                                        + earlier.apply("divak" + word.substring(5))
                                                .substring(5)
                                : earlier.apply(word);
                    // The rules now have a comma under these letters, where Lucene's have a cedilla.
                    case "Romanian" ->
                        word -> earlier.apply(word.replace('ș', 'ş').replace('ț', 'ţ'))
                                .replace('ş', 'ș')
                                .replace('ţ', 'ț');
                    // The rules now also know two suffixes without their accent, which no stem keeps.
                    case "Spanish" -> word -> earlier.apply(word.replaceFirst("(?<=[au])cion$", "ción"));
                    default -> earlier;
                });
    }

    static UnaryOperator<String> ofLance7(String language) {
        UnaryOperator<String> rules = byCodePoints(lucene(language));
        // It does not take the Russian yo for a ye.
        return word -> rules.apply(word.replace('ё', Character.MIN_VALUE)).replace(Character.MIN_VALUE, 'ё');
    }

    /** The rules count letters, so they see only the first half of each surrogate pair. They never remove one. */
    private static UnaryOperator<String> byCodePoints(UnaryOperator<String> rules) {
        return word -> {
            if (word.codePointCount(0, word.length()) == word.length()) {
                return rules.apply(word);
            }
            StringBuilder halved = new StringBuilder();
            word.codePoints().forEach(point -> halved.append(Character.toChars(point)[0]));
            PrimitiveIterator.OfInt pairs = word.codePoints()
                    .filter(Character::isSupplementaryCodePoint)
                    .iterator();
            StringBuilder stem = new StringBuilder();
            rules.apply(halved.toString())
                    .chars()
                    .forEach(unit ->
                            stem.appendCodePoint(Character.isHighSurrogate((char) unit) ? pairs.nextInt() : unit));
            return stem.toString();
        };
    }

    private static UnaryOperator<String> lucene(String language) {
        try {
            SnowballStemmer rules = Class.forName("org.tartarus.snowball.ext." + language + "Stemmer")
                    .asSubclass(SnowballStemmer.class)
                    .getConstructor()
                    .newInstance();
            return word -> {
                rules.setCurrent(word);
                try {
                    rules.stem();
                    return rules.getCurrent();
                } catch (IllegalArgumentException e) {
                    // Lucene's Greek rules fail on a few words that are nothing but suffixes.
                    return word;
                }
            };
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("There is no stemmer for " + language, e);
        }
    }
}

package io.squire.be.text;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.text.Normalizer2;
import com.ibm.icu.text.UnicodeSet;
import com.ibm.icu.text.UnicodeSetSpanner;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Removes the differences between spellings that a search ignores, in Lance's way and in Unicode's. */
final class Folding {
    /** The letters that Unicode does not decompose, each before its plain spelling. */
    private static final ImmutableMap<Integer, String> PLAIN = Stream.of(
                    "ßss", "ẞSS", "ÆAE", "æae", "ŒOE", "œoe", "ÞTH", "þth", "ØO", "øo", "ŁL", "łl", "ĐD", "đd", "ÐD",
                    "ðd", "ĦH", "ħh", "ŦT", "ŧt", "ŊN", "ŋn", "ıi", "ĸk", "ſs")
            .collect(ImmutableMap.toImmutableMap(pair -> pair.codePointAt(0), pair -> pair.substring(1)));

    private static final UnicodeSetSpanner INVISIBLE =
            new UnicodeSetSpanner(new UnicodeSet("[:Default_Ignorable_Code_Point:]").freeze());

    /** In decomposed text. The marks of other scripts are vowels, or make other letters. */
    private static final Pattern ACCENTS = Pattern.compile("(?<=[\\p{IsLatin}\\p{IsGreek}])\\p{Mn}+|(?<=[еЕ])\\u0308");

    /** In composed text: the marks of stress and of vowels that writers mostly leave out, and Arabic's filler. */
    private static final Pattern OPTIONAL_MARKS =
            Pattern.compile("(?<=[\\p{IsCyrillic}\\p{IsHebrew}\\p{IsArabic}])[\\p{Mn}\\u0640]+");

    private Folding() {}

    /** Letter by letter, as Lance does, so a final sigma is not special. ICU knows more letters than Java 17. */
    static String lowered(String word) {
        return CharMatcher.ascii().matchesAllOf(word)
                ? word.toLowerCase(Locale.ROOT)
                : UCharacter.toLowerCase(Locale.ROOT, word.replace('Σ', 'σ'));
    }

    /** Lance's ASCII folding. A letter that has no plain part stays as it is. */
    static String toAscii(String word) {
        if (CharMatcher.ascii().matchesAllOf(word)) {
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

    /** In NFC, and without invisible characters such as the soft hyphen. */
    static String composed(String word) {
        return Normalizer2.getNFCInstance().normalize(INVISIBLE.deleteFrom(word));
    }

    /** In NFKC, and as far as the settings ask, with its case folded and without accents. */
    static String plain(String word, TextSettings settings) {
        if (CharMatcher.ascii().matchesAllOf(word)) {
            return settings.lowerCase() ? word.toLowerCase(Locale.ROOT) : word;
        }
        String normal = (settings.lowerCase() ? Normalizer2.getNFKCCasefoldInstance() : Normalizer2.getNFKCInstance())
                .normalize(composed(word));
        if (!settings.asciiFolding()) {
            return normal;
        }
        String unaccented =
                ACCENTS.matcher(Normalizer2.getNFDInstance().normalize(normal)).replaceAll("");
        return toAscii(OPTIONAL_MARKS.matcher(composed(unaccented)).replaceAll(""));
    }
}

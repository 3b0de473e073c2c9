package io.squire.be.text;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Map;

/**
 * A word that a Snowball algorithm is shortening. Such an algorithm removes a suffix only if it lies in a region, which
 * is given here as the position where that starts.
 */
final class Stem {
    private final String vowels;
    private String word;

    Stem(String word, String vowels) {
        this.word = word;
        this.vowels = vowels;
    }

    /** Reads suffixes that are separated by spaces. Each is removed, or with "=" replaced. */
    static ImmutableMap<String, String> suffixes(String rules) {
        return Splitter.on(' ')
                .splitToStream(rules)
                .collect(ImmutableMap.toImmutableMap(
                        rule -> rule.replaceFirst("=.*", ""), rule -> rule.replaceFirst("[^=]*=?", "")));
    }

    int length() {
        return word.length();
    }

    /** After the first consonant that follows a vowel. */
    int regionAfter(int start) {
        for (int at = start + 1; at < word.length(); at++) {
            if (isVowel(at - 1) && !isVowel(at)) {
                return at + 1;
            }
        }
        return word.length();
    }

    /** The longest of them that the word has in a region; empty if it has none. */
    String longest(Map<String, String> suffixes, int region) {
        String found = "";
        for (String suffix : suffixes.keySet()) {
            found = suffix.length() > found.length() && has(suffix, region) ? suffix : found;
        }
        return found;
    }

    boolean has(String suffix, int region) {
        return word.endsWith(suffix) && start(suffix) >= region;
    }

    /** Replaces the longest that the word has, provided that this one lies in the region. */
    @CanIgnoreReturnValue
    boolean replaceLongest(Map<String, String> suffixes, int region) {
        String suffix = longest(suffixes, 0);
        return replace(suffix, suffixes.getOrDefault(suffix, ""), region);
    }

    /** Returns whether the word had the suffix in the region. */
    @CanIgnoreReturnValue
    boolean replace(String suffix, String replacement, int region) {
        boolean found = !suffix.isEmpty() && has(suffix, region);
        if (found) {
            word = before(suffix) + replacement;
        }
        return found;
    }

    @CanIgnoreReturnValue
    boolean remove(String suffix, int region) {
        return replace(suffix, "", region);
    }

    void append(String letters) {
        word += letters;
    }

    void removeLastLetter() {
        word = word.substring(0, word.length() - 1);
    }

    int start(String suffix) {
        return word.length() - suffix.length();
    }

    String before(String suffix) {
        return word.substring(0, start(suffix));
    }

    boolean follows(String suffix, String letters) {
        return isOneOf(start(suffix) - 1, letters);
    }

    boolean followsConsonant(String suffix) {
        return start(suffix) > 0 && !follows(suffix, vowels);
    }

    boolean endsInDouble(String letters) {
        return length() > 1 && follows("", letters) && word.charAt(length() - 1) == word.charAt(length() - 2);
    }

    boolean isVowel(int at) {
        return isOneOf(at, vowels);
    }

    boolean isOneOf(int at, String letters) {
        return at >= 0 && at < word.length() && letters.indexOf(word.charAt(at)) >= 0;
    }

    /** The length if there is none. */
    int firstVowel(int from) {
        int at = from;
        while (at < word.length() && !isVowel(at)) {
            at++;
        }
        return at;
    }

    @Override
    public String toString() {
        return word;
    }
}

package io.squire.be.text;

import static io.squire.be.text.Stem.suffixes;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import java.util.regex.Pattern;

/** The English algorithm of Snowball 3.1. By the earlier rules "university" was "univers"; now it is "universiti". */
final class EnglishStemmer {
    private static final ImmutableMap<String, String> IRREGULAR = suffixes("andes=andes atlas=atlas bias=bias"
            + " cosmos=cosmos howe=howe news=news sky=sky skies=sky skis=ski early=earli gently=gentl idly=idl only=onli"
            + " singly=singl ugly=ugli");
    private static final ImmutableList<String> KEPT_BEGINNINGS =
            ImmutableList.of("arsen", "commun", "emerg", "gener", "inter", "later", "organ", "past", "univers");
    private static final ImmutableSet<String> KEEP_EED = ImmutableSet.of("exc", "proc", "succ");
    private static final ImmutableSet<String> KEEP_ING = ImmutableSet.of("cann", "earr", "even", "herr", "inn", "out");
    private static final Pattern CONSONANT_Y = Pattern.compile("(^|[aeiouy])y");

    private static final ImmutableMap<String, String> POSSESSIVES = suffixes("' 's 's'");
    private static final ImmutableMap<String, String> PLURALS = suffixes("sses=ss ied=i ies=i ss=ss us=us s");
    private static final ImmutableMap<String, String> TENSES = suffixes("eed eedly ed edly ing ingly");
    private static final ImmutableMap<String, String> LOST_E = suffixes("at bl iz");
    private static final ImmutableMap<String, String> STEP_2 = suffixes(
            "tional=tion enci=ence anci=ance abli=able"
                    + " entli=ent izer=ize ization=ize ational=ate ation=ate ator=ate alism=al aliti=al alli=al fulness=ful"
                    + " fulli=ful ousli=ous ousness=ous iveness=ive iviti=ive biliti=ble bli=ble ogist=og ogi=og lessli=less li");
    private static final ImmutableMap<String, String> STEP_3 =
            suffixes("tional=tion ational=ate alize=al icate=ic iciti=ic ical=ic ful ness ative");
    private static final ImmutableMap<String, String> STEP_4 =
            suffixes("al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize ion");

    private final Stem word;
    private final int r1;
    private final int r2;

    /** @param marked has a Y for each y that is a consonant */
    private EnglishStemmer(String marked) {
        word = new Stem(marked, "aeiouy");
        r1 = KEPT_BEGINNINGS.stream()
                .filter(marked::startsWith)
                .mapToInt(String::length)
                .findFirst()
                .orElse(word.regionAfter(0));
        r2 = word.regionAfter(r1);
    }

    static String stem(String word) {
        if (word.length() < 3 || IRREGULAR.containsKey(word)) {
            return IRREGULAR.getOrDefault(word, word);
        }
        String bare = word.startsWith("'") ? word.substring(1) : word;
        String marked = CONSONANT_Y.matcher(bare).replaceAll("$1Y");
        EnglishStemmer steps = new EnglishStemmer(marked);
        steps.removePlural();
        steps.removeTense();
        steps.removeDerivations();
        steps.removeLastLetter();
        return marked.equals(bare)
                ? steps.word.toString()
                : steps.word.toString().replace('Y', 'y');
    }

    private void removePlural() {
        word.replaceLongest(POSSESSIVES, 0);
        String suffix = word.longest(PLURALS, 0);
        if (suffix.startsWith("ie") && word.length() < 5) {
            word.replace(suffix, "ie", 0);
        } else if (!suffix.equals("s") || word.firstVowel(0) < word.length() - 2) {
            word.replaceLongest(PLURALS, 0);
        }
    }

    private void removeTense() {
        String suffix = word.longest(TENSES, 0);
        String rest = word.before(suffix);
        if (suffix.startsWith("eed")) {
            if (!KEEP_EED.contains(rest)) {
                word.replace(suffix, "ee", r1);
            }
        } else if (word.length() == 5 && word.has("ying", 0) && !word.isVowel(0)) {
            word.replace("ying", "ie", 0);
        } else if (!(suffix.equals("ing") && KEEP_ING.contains(rest)) && word.remove(suffix, word.firstVowel(0) + 1)) {
            mendAfterTense();
        }
        if (word.followsConsonant("y") && !word.replace("y", "i", 2)) {
            word.replace("Y", "i", 2);
        }
    }

    private void mendAfterTense() {
        if (word.endsInDouble("bdfgmnprt")) {
            if (word.length() != 3 || !word.isOneOf(0, "aeo")) {
                word.removeLastLetter();
            }
        } else if (!word.longest(LOST_E, 0).isEmpty() || (word.length() == r1 && endsInShortSyllable(r1))) {
            word.append("e");
        }
    }

    private void removeDerivations() {
        String suffix = word.longest(STEP_2, 0);
        if ((!suffix.equals("ogi") || word.follows(suffix, "l"))
                && (!suffix.equals("li") || word.follows(suffix, "cdeghkmnrt"))) {
            word.replaceLongest(STEP_2, r1);
        }
        word.replaceLongest(STEP_3, word.has("ative", 0) ? r2 : r1);
        if (!word.has("ion", 0) || word.follows("ion", "st")) {
            word.replaceLongest(STEP_4, r2);
        }
    }

    private void removeLastLetter() {
        if (word.has("e", endsInShortSyllable(word.length() - 1) ? r2 : r1) || word.has("ll", r2 - 1)) {
            word.removeLastLetter();
        }
    }

    private boolean endsInShortSyllable(int end) {
        return word.toString().startsWith("past", end - 4)
                || (word.isVowel(end - 2)
                        && !word.isVowel(end - 1)
                        && (end == 2 || (!word.isVowel(end - 3) && !word.isOneOf(end - 1, "wxY"))));
    }
}

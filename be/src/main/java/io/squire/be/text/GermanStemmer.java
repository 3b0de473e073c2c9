package io.squire.be.text;

import static io.squire.be.text.Stem.suffixes;

import com.google.common.collect.ImmutableMap;
import java.util.regex.Pattern;

/** The German algorithm of Snowball 3.1. */
final class GermanStemmer {
    private static final String VOWELS = "aeiouyäöü";
    private static final Pattern UMLAUT = Pattern.compile("ae|oe|(?<!q)ue");
    private static final Pattern KEEPS_ET = Pattern.compile("(tick|plan|geordn|intern|tr)et\\z");

    private static final ImmutableMap<String, String> STEP_1 = suffixes("em ern er erin erinnen e en es s ln=l lns=l");
    private static final ImmutableMap<String, String> STEP_2 = suffixes("en er est st et");
    private static final ImmutableMap<String, String> STEP_3 = suffixes("end ung ig ik isch lich heit keit");
    private static final ImmutableMap<String, String> BEFORE_HEIT = suffixes("er en");
    private static final ImmutableMap<String, String> BEFORE_KEIT = suffixes("lich ig");
    private static final ImmutableMap<String, String> POSSESSIVES = suffixes("' 's 'sch");

    private GermanStemmer() {}

    static String stem(String whole) {
        Stem word = new Stem(marked(whole), VOWELS);
        int r1 = Math.max(3, word.regionAfter(0));
        int r2 = word.regionAfter(word.regionAfter(0));
        removeInflections(word, r1);
        removeDerivation(word, r1, r2);
        word.replaceLongest(POSSESSIVES, 2);
        return word.toString()
                .replace('Y', 'y')
                .replace('U', 'u')
                .replace('ä', 'a')
                .replace('ö', 'o')
                .replace('ü', 'u');
    }

    /** With a capital for each u or y that is a consonant, and with umlauts in one letter. */
    private static String marked(String word) {
        char[] letters = word.toCharArray();
        for (int at = 1; at + 1 < letters.length; at++) {
            if ((letters[at] == 'u' || letters[at] == 'y')
                    && VOWELS.indexOf(letters[at - 1]) >= 0
                    && VOWELS.indexOf(letters[at + 1]) >= 0) {
                letters[at] = Character.toUpperCase(letters[at]);
            }
        }
        return UMLAUT.matcher(new String(letters).replace("ß", "ss")).replaceAll(pair -> switch (pair.group()) {
            case "ae" -> "ä";
            case "oe" -> "ö";
            default -> "ü";
        });
    }

    private static void removeInflections(Stem word, int r1) {
        String suffix = word.longest(STEP_1, 0);
        boolean stays = word.has("system", 0) || (suffix.equals("s") && !word.follows(suffix, "bdfghklmnrt"));
        if (!stays && word.replaceLongest(STEP_1, r1) && suffix.matches("e[ns]?")) {
            word.replace("niss", "nis", 0);
        }
        boolean goes = switch (word.longest(STEP_2, 0)) {
            case "st" -> word.length() >= 6 && word.follows("st", "bdfghklmnt");
            case "et" ->
                word.follows("et", "Udfgklmnrstzä")
                        && !KEEPS_ET.matcher(word.toString()).find();
            default -> true;
        };
        if (goes) {
            word.replaceLongest(STEP_2, r1);
        }
    }

    private static void removeDerivation(Stem word, int r1, int r2) {
        String suffix = word.longest(STEP_3, 0);
        if ((suffix.startsWith("i") && word.follows(suffix, "e")) || !word.remove(suffix, r2)) {
            return;
        }
        if (suffix.equals("keit")) {
            word.replaceLongest(BEFORE_KEIT, r2);
        } else if (suffix.equals("lich") || suffix.equals("heit")) {
            word.replaceLongest(BEFORE_HEIT, r1);
        } else if (!suffix.startsWith("i") && !word.follows("ig", "e")) {
            word.remove("ig", r2);
        }
    }
}

package io.squire.be.text;

import static io.squire.be.text.Stem.suffixes;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.regex.Pattern;

/** The French algorithm of Snowball 3.1. Capitals mark vowels that are consonants, and an H a diaeresis. */
final class FrenchStemmer {
    private static final String VOWELS = "aeiouyàâèéêëîïôùû";
    private static final Pattern ELISION = Pattern.compile("(?s)^([cdjlmnst]|qu)'(?=.)");
    private static final Pattern SHORT_BEGINNING =
            Pattern.compile("([" + VOWELS + "]{2}|par|col|tap|ni[" + VOWELS + "])");
    private static final Pattern KEEPS_AIS = Pattern.compile("(?s)(^.al|épl|auv)\\z");
    private static final Pattern LAST_ACCENT = Pattern.compile("[éè](?=[^" + VOWELS + "]+\\z)");

    private static final ImmutableMap<String, String> STANDARD = suffixes("ance ances iqUe iqUes isme ismes able ables"
            + " iste istes eux atrice atrices ateur ateurs ation ations logie=log logies=log usion=u usions=u ution=u"
            + " utions=u ence=ent ences=ent ement ements ité ités if ifs ive ives eaux aux oux euse euses issement"
            + " issements amment=ant emment=ent ment ments");
    private static final ImmutableMap<String, String> BEFORE_EMENT = suffixes("iv eus abl iqU ièr Ièr");
    private static final ImmutableMap<String, String> OF_IR_VERBS = suffixes("îmes ît îtes i ie ies ir ira irai iraIent"
            + " irais irait iras irent irez iriez irions irons iront is issaIent issais issait issant issante issantes"
            + " issants isse issent isses issez issiez issions issons it");
    private static final ImmutableMap<String, String> OF_OTHER_VERBS = suffixes("ions é ée ées és èrent er era erai"
            + " eraIent erais erait eras erez eriez erions erons eront ez iez eais ais aise aises âmes ât âtes a ai aIent"
            + " ait ant ante antes ants as asse assent asses assiez assions");
    private static final ImmutableMap<String, String> RESIDUAL = suffixes("ion ier=i ière=i Ier=i Ière=i e");
    private static final ImmutableMap<String, String> DOUBLES = suffixes("enn=en onn=on ett=et ell=el eill=eil");
    private static final ImmutableMap<String, String> LAST_LETTERS = suffixes("Y=i ç=c");

    private final Stem word;
    private final int rv;
    private final int r1;
    private final int r2;

    private FrenchStemmer(String marked) {
        word = new Stem(marked, VOWELS);
        rv = SHORT_BEGINNING.matcher(marked).lookingAt() ? 3 : word.firstVowel(1) + 1;
        r1 = word.regionAfter(0);
        r2 = word.regionAfter(r1);
    }

    static String stem(String whole) {
        FrenchStemmer steps = new FrenchStemmer(marked(ELISION.matcher(whole).replaceFirst("")));
        if (steps.removeStandardSuffix() || steps.removeOfIrVerb() || steps.removeOfOtherVerb()) {
            steps.word.replaceLongest(LAST_LETTERS, 0);
        } else {
            steps.removeResidue();
        }
        steps.word.replaceLongest(DOUBLES, 0);
        return LAST_ACCENT
                .matcher(steps.word.toString())
                .replaceFirst("e")
                .replace("He", "ë")
                .replace("Hi", "ï")
                .replace("H", "")
                .replace('I', 'i')
                .replace('U', 'u')
                .replace('Y', 'y');
    }

    private static String marked(String whole) {
        StringBuilder word = new StringBuilder(whole).append("  ");
        for (int at = 0; at < word.length() - 2; at++) {
            char letter = word.charAt(at);
            char next = word.charAt(at + 1);
            boolean beforeVowel = VOWELS.indexOf(word.charAt(at + 2)) >= 0;
            if (VOWELS.indexOf(letter) >= 0
                    ? next == 'y' || (beforeVowel && (next == 'u' || next == 'i'))
                    : letter == 'q' && next == 'u') {
                word.setCharAt(at + 1, Character.toUpperCase(next));
            }
            if (letter == 'ë' || letter == 'ï') {
                word.replace(at, at + 1, letter == 'ë' ? "He" : "Hi");
            } else if (letter == 'y' && VOWELS.indexOf(word.charAt(at + 1)) >= 0) {
                word.setCharAt(at, 'Y');
            }
        }
        return word.substring(0, word.length() - 2);
    }

    private boolean removeStandardSuffix() {
        String suffix = word.longest(STANDARD, 0);
        String singular = suffix.endsWith("s") ? suffix.substring(0, suffix.length() - 1) : suffix;
        boolean removed = switch (singular) {
            case "ement" -> word.remove(suffix, rv);
            case "eaux" -> word.replace(suffix, "eau", 0);
            case "aux" -> word.replace(suffix, "al", r1);
            case "oux" -> word.follows(suffix, "bhjlnp") && word.replace(suffix, "ou", 0);
            case "euse" -> word.remove(suffix, r2) || word.replace(suffix, "eux", r1);
            case "issement" -> word.followsConsonant(suffix) && word.remove(suffix, r1);
            case "amment", "emment" -> word.replaceLongest(STANDARD, rv);
            case "ment" -> !word.followsConsonant(suffix) && word.remove(suffix, rv + 1);
            default -> word.replaceLongest(STANDARD, r2);
        };
        if (removed) {
            shortenBefore(singular);
        }
        // What is left of an adverb may still have the ending of a verb.
        return removed && !singular.equals("ment") && !singular.endsWith("mment");
    }

    @CanIgnoreReturnValue
    private boolean shortenBefore(String removed) {
        return switch (removed) {
            case "atrice", "ateur", "ation" -> shortenIc();
            case "if", "ive" -> word.remove("at", r2) && shortenIc();
            case "ité" ->
                word.remove("abil", r2) || word.replace("abil", "abl", 0) || shortenIc() || word.remove("iv", r2);
            case "ement" -> shortenBeforeEment();
            default -> false;
        };
    }

    private boolean shortenIc() {
        return word.remove("ic", r2) || word.replace("ic", "iqU", 0);
    }

    private boolean shortenBeforeEment() {
        String suffix = word.longest(BEFORE_EMENT, 0);
        return switch (suffix) {
            case "iv" -> word.remove(suffix, r2) && word.remove("at", r2);
            case "eus" -> word.remove(suffix, r2) || word.replace(suffix, "eux", r1);
            case "ièr", "Ièr" -> word.replace(suffix, "i", rv);
            default -> word.remove(suffix, r2);
        };
    }

    private boolean removeOfIrVerb() {
        String suffix = word.longest(OF_IR_VERBS, rv);
        return word.followsConsonant(suffix) && !word.follows(suffix, "H") && word.remove(suffix, rv + 1);
    }

    private boolean removeOfOtherVerb() {
        String suffix = word.longest(OF_OTHER_VERBS, rv);
        if (suffix.startsWith("ais")) {
            return !KEEPS_AIS.matcher(word.before(suffix)).find() && word.remove(suffix, rv);
        }
        boolean takesE = suffix.startsWith("a") || suffix.startsWith("â");
        return (takesE && word.remove("e" + suffix, rv)) || word.remove(suffix, suffix.equals("ions") ? r2 : rv);
    }

    private void removeResidue() {
        if (word.has("His", 0) || !word.follows("s", "aiosuè")) {
            word.remove("s", 1);
        }
        String suffix = word.longest(RESIDUAL, rv);
        if (!suffix.equals("ion")) {
            word.replace(suffix, RESIDUAL.getOrDefault(suffix, ""), rv);
        } else if (word.follows(suffix, "st")) {
            word.remove(suffix, Math.max(r2, rv + 1));
        }
    }
}

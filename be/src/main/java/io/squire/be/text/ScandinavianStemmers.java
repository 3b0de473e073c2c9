package io.squire.be.text;

import static io.squire.be.text.Stem.suffixes;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.regex.Pattern;

/** The Danish, Norwegian and Swedish algorithms of Snowball 3.1. */
final class ScandinavianStemmers {
    private static final int SHORTEST_STEM = 3;

    private static final ImmutableMap<String, String> DANISH = suffixes(
            "hed ethed ered e erede ende erende ene erne ere"
                    + " en heden eren er heder erer s heds es endes erendes enes ernes eres ens hedens erens ers ets erets et eret");
    private static final ImmutableMap<String, String> DANISH_PAIRS = suffixes("gd=g dt=d gt=g kt=k");
    private static final ImmutableMap<String, String> DANISH_DERIVATIONS = suffixes("ig lig elig els løst=løs");

    private static final ImmutableMap<String, String> NORWEGIAN =
            suffixes("a e ede ande ende ane ene hetene en heten ar"
                    + " er heter s as es edes endes enes hetenes ens hetens ers ets et het ast erte=er ert=er");
    private static final ImmutableMap<String, String> NORWEGIAN_PAIRS = suffixes("dt=d vt=v");
    private static final ImmutableMap<String, String> NORWEGIAN_DERIVATIONS =
            suffixes("leg eleg ig eig lig elig els lov elov slov hetslov");
    private static final Pattern KEEPS_ERS =
            Pattern.compile("(ind|kk|nk|amm|omm|(?<!s)kap|pp|lt|ast|øst|(?<!ha|gi)v)ers\\z");

    private static final ImmutableMap<String, String> SWEDISH =
            suffixes("a arna erna heterna orna ad e ade ande arne are"
                    + " aste en anden aren heten ern ar er heter or s as arnas ernas ornas es ades andes ens arens hetens erns at"
                    + " et andet het ast");
    private static final ImmutableMap<String, String> SWEDISH_PAIRS = suffixes("dd=d gd=g nn=n dt=d gt=g kt=k tt=t");
    private static final ImmutableMap<String, String> SWEDISH_DERIVATIONS = suffixes("ig lig els fullt=full öst=ös");
    private static final Pattern KEEPS_ET =
            Pattern.compile("(fab|h|pak|rak|stak|kom|iet|([cdmnprstux]|[ai]l|[ik]v)it)ets?\\z");

    private ScandinavianStemmers() {}

    static String danish(String whole) {
        Stem word = new Stem(whole, "aeiouyåæø");
        int r1 = region(word);
        String suffix = word.longest(DANISH, r1);
        if (!suffix.equals("s") || word.follows(suffix, "'abcdfghjklmnoprtvyzå")) {
            word.remove(suffix, r1);
        }
        word.replaceLongest(DANISH_PAIRS, r1);
        word.replace("igst", "ig", 0);
        if (replaceWithin(word, DANISH_DERIVATIONS, r1)) {
            word.replaceLongest(DANISH_PAIRS, r1);
        }
        if (word.length() > r1 && word.endsInDouble("bdfgklmnprst")) {
            word.removeLastLetter();
        }
        return withoutApostrophe(word, whole);
    }

    static String norwegian(String whole) {
        Stem word = new Stem(whole, "aeiouyåæêòóôø");
        int r1 = region(word);
        boolean goes = switch (word.longest(NORWEGIAN, r1)) {
            case "ers" -> !KEEPS_ERS.matcher(whole).find();
            case "s" ->
                word.follows("s", "bcdfghjlmnoptvyz")
                        || (word.has("rs", 0) && !word.has("ers", 0))
                        || (word.has("ks", 0) && word.followsConsonant("ks"));
            default -> true;
        };
        if (goes) {
            replaceWithin(word, NORWEGIAN, r1);
        }
        word.replaceLongest(NORWEGIAN_PAIRS, r1);
        replaceWithin(word, NORWEGIAN_DERIVATIONS, r1);
        return withoutApostrophe(word, whole);
    }

    static String swedish(String whole) {
        Stem word = new Stem(whole, "aeiouyäåö");
        int r1 = Math.max(SHORTEST_STEM, word.regionAfter(0));
        String suffix = word.longest(SWEDISH, r1);
        if (suffix.equals("s") && word.has("ets", 0) && losesEt(word, "ets")) {
            word.remove("ets", 0);
        } else if (suffix.equals("s")
                ? word.follows(suffix, "bcdfghjklmnoprtvy")
                : !suffix.equals("et") || losesEt(word, suffix)) {
            word.remove(suffix, r1);
        }
        word.replaceLongest(SWEDISH_PAIRS, r1);
        if (!word.has("öst", 0) || word.follows("öst", "iklnprtuv")) {
            replaceWithin(word, SWEDISH_DERIVATIONS, r1);
        }
        return word.toString();
    }

    private static boolean losesEt(Stem word, String suffix) {
        return word.start(suffix) >= SHORTEST_STEM
                && word.followsConsonant(suffix)
                && word.isVowel(word.start(suffix) - 2)
                && !KEEPS_ET.matcher(word.toString()).find();
    }

    /** An apostrophe sets the ending of an abbreviation or a name apart. */
    private static int region(Stem word) {
        int apostrophe = word.toString().indexOf('\'');
        return Math.max(SHORTEST_STEM, apostrophe < 0 ? word.regionAfter(0) : apostrophe + 1);
    }

    private static String withoutApostrophe(Stem word, String whole) {
        word.remove("'", 0);
        return whole.length() < SHORTEST_STEM ? whole : word.toString();
    }

    @CanIgnoreReturnValue
    private static boolean replaceWithin(Stem word, ImmutableMap<String, String> suffixes, int region) {
        String suffix = word.longest(suffixes, region);
        return word.replace(suffix, suffixes.getOrDefault(suffix, ""), region);
    }
}

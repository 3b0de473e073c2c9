package io.squire.be.text;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.tartarus.snowball.ext.EnglishStemmer;

/**
 * The English stems of Lance 12 and later, where they differ from Lance 7's: "university" was "univers", and is
 * "universiti". An index does not record which it holds, and one that both have written holds both. Used by one thread.
 */
final class LaterStems {
    /** No ending is taken off these beginnings. The earlier rules have the same exception for the stand-in. */
    private static final String KEPT = "past|univers|later|emerg|organ|inter";

    private static final String STAND_IN = "gener";

    private static final Pattern CHANGED = Pattern.compile("(?<kept>" + KEPT + ")(?<rest>.*)"
            + "|(?<doubled>[aeo]([bdfgmnprt])\\4)(?:ed|ing)(?:ly|s)?"
            + "|(?<initial>[^aeiouy])yings?"
            + "|(?<whole>evening)s?"
            + "|(?<science>.*[aeiouy][^aeiouy].*og)ists?");
    private static final Pattern SHARED =
            Pattern.compile("(?s)(?:univ|" + KEPT + ").*|[aeo]..?|.y|.ie|even.*|.*og(?:ist.*)?");
    private static final int TO_FULL_WIDTH = 0xfee0;

    private final EnglishStemmer earlier = new EnglishStemmer();

    /** Empty if no rule for the word has changed. */
    Optional<String> of(String word) {
        Matcher rule = CHANGED.matcher(word);
        if (!rule.matches()) {
            return Optional.empty();
        }
        if (rule.group("kept") != null) {
            return Optional.of(keeping(rule.group("kept"), rule.group("rest")));
        }
        if (rule.group("initial") != null) {
            return Optional.of(rule.group("initial") + "ie");
        }
        return Stream.of("doubled", "whole", "science")
                .map(rule::group)
                .filter(Objects::nonNull)
                .findFirst();
    }

    /** Whether an index may hold other words under a term's stems than those that have the term. It errs towards yes. */
    static boolean mayBeShared(String term) {
        return SHARED.matcher(term).matches();
    }

    /** A spelling that a tokenizer turns into exactly this stem: no stemmer knows a full-width letter, and folding comes last. */
    static String verbatim(String stem) {
        char last = stem.charAt(stem.length() - 1);
        return last > 'z' || last <= ' ' ? stem : stem.substring(0, stem.length() - 1) + (char) (last + TO_FULL_WIDTH);
    }

    private String keeping(String beginning, String rest) {
        if (rest.isEmpty()) {
            return beginning.replaceFirst("s$", "");
        }
        earlier.setCurrent(STAND_IN + rest);
        earlier.stem();
        String ending = earlier.getCurrent().substring(STAND_IN.length());
        // Unlike the stand-in, these do not end in a short syllable, which alone keeps an e.
        boolean endsLong = beginning.equals("univers") || beginning.equals("emerg");
        return beginning + (endsLong && ending.equals("e") ? "" : ending);
    }
}

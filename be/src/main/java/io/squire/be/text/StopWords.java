package io.squire.be.text;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.WordlistLoader;
import org.apache.lucene.analysis.ar.ArabicAnalyzer;
import org.apache.lucene.analysis.el.GreekAnalyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.ro.RomanianAnalyzer;
import org.apache.lucene.analysis.snowball.SnowballFilter;
import org.apache.lucene.analysis.ta.TamilAnalyzer;
import org.apache.lucene.analysis.tr.TurkishAnalyzer;

/** The words that are too common to index. Releases of Lance disagree on them, so Squire's indexes name their own. */
public final class StopWords {
    private static final String ENGLISH = "English";

    private static final ImmutableMap<String, Supplier<CharArraySet>> NOT_IN_LANCE = ImmutableMap.of(
            "Arabic", ArabicAnalyzer::getDefaultStopSet,
            "Greek", GreekAnalyzer::getDefaultStopSet,
            "Romanian", RomanianAnalyzer::getDefaultStopSet,
            "Tamil", TamilAnalyzer::getDefaultStopSet,
            "Turkish", TurkishAnalyzer::getDefaultStopSet);

    private static final ImmutableSet<String> DROPPED_BY_LATER_LANCE = droppedByLaterLance();

    private StopWords() {}

    /** In order. For the languages that Lance 7 has a list for, it is that one. */
    public static List<String> of(String language) {
        if (language.equals(ENGLISH)) {
            return words(EnglishAnalyzer.ENGLISH_STOP_WORDS_SET);
        }
        return words(
                NOT_IN_LANCE.getOrDefault(language, () -> snowball(language)).get());
    }

    static boolean areInLance(String language) {
        return !NOT_IN_LANCE.containsKey(language);
    }

    /** The further words that an index without a list of its own may lack, wherever a later Lance wrote it. */
    static Set<String> disputed(String language) {
        return language.equals(ENGLISH) ? DROPPED_BY_LATER_LANCE : Set.of();
    }

    /** Snowball's longer list, with its contractions also in pieces, differs from that one in only a few words. */
    private static ImmutableSet<String> droppedByLaterLance() {
        Set<String> words = new HashSet<>(List.of(
                "ain",
                "just",
                "ma",
                "mightn",
                "needn",
                "now",
                "o",
                "will",
                "y",
                "mightn't",
                "needn't",
                "should've",
                "that'll",
                "it'd",
                "it'll"));
        for (String word : words(snowball(ENGLISH))) {
            words.add(word);
            words.addAll(Splitter.on('\'').splitToList(word));
        }
        words.removeAll(Set.of("cannot", "could", "let", "ought", "would"));
        return ImmutableSet.copyOf(words);
    }

    private static CharArraySet snowball(String language) {
        try (InputStream list =
                SnowballFilter.class.getResourceAsStream(language.toLowerCase(Locale.ROOT) + "_stop.txt")) {
            return WordlistLoader.getSnowballWordSet(requireNonNull(list));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> words(CharArraySet set) {
        return set.stream().map(word -> new String((char[]) word)).sorted().toList();
    }
}

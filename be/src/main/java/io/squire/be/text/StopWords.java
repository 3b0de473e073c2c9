package io.squire.be.text;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.squire.common.index.TextOptions;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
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

/** The words that are too common to index. */
final class StopWords {
    private static final String ENGLISH = "English";

    private static final ImmutableMap<String, Supplier<CharArraySet>> NOT_IN_LANCE = ImmutableMap.of(
            "Arabic", ArabicAnalyzer::getDefaultStopSet,
            "Greek", GreekAnalyzer::getDefaultStopSet,
            "Romanian", RomanianAnalyzer::getDefaultStopSet,
            "Tamil", TamilAnalyzer::getDefaultStopSet,
            "Turkish", TurkishAnalyzer::getDefaultStopSet);

    /** The lists of Lucene, which Squire 0.2.0 wrote into its indexes. */
    private static final ImmutableMap<String, Supplier<List<String>>> OF_LUCENE = memoized(language -> words(
            language.equals(ENGLISH)
                    ? EnglishAnalyzer.ENGLISH_STOP_WORDS_SET
                    : NOT_IN_LANCE
                            .getOrDefault(language, () -> snowball(language))
                            .get()));

    private static final ImmutableMap<String, Supplier<List<String>>> CURRENT = memoized(language -> switch (language) {
        case ENGLISH -> english();
        case "Swedish" ->
            ofLucene(language).stream()
                    .map(word -> word.equals("sitta") ? "sitt" : word)
                    .toList();
        default -> ofLucene(language);
    });

    private StopWords() {}

    /** In order. They are LanceDB's if they {@link #areInLance}. */
    static List<String> of(String language) {
        return requireNonNull(CURRENT.get(language)).get();
    }

    static List<String> ofLucene(String language) {
        return requireNonNull(OF_LUCENE.get(language)).get();
    }

    /** Otherwise Lance 7 has no list, and LanceDB's is not known. */
    static boolean areInLance(String language) {
        return !NOT_IN_LANCE.containsKey(language);
    }

    /** Snowball's list, with its contractions also in pieces, differs from LanceDB's in only a few words. */
    private static List<String> english() {
        Set<String> words = new TreeSet<>();
        for (String word : Iterables.concat(
                words(snowball(ENGLISH)),
                Splitter.on(' ').split("ain just ma now o will y mightn't needn't should've that'll it'd it'll"))) {
            words.add(word);
            words.addAll(Splitter.on('\'').splitToList(word));
        }
        words.removeAll(
                Splitter.on(' ')
                        .splitToList(
                                "can't cannot could here's how's let let's ought that's there's what's when's where's who's why's would"));
        return List.copyOf(words);
    }

    private static ImmutableMap<String, Supplier<List<String>>> memoized(Function<String, List<String>> list) {
        return Maps.toMap(TextOptions.LANGUAGES, language -> Suppliers.memoize(() -> list.apply(language)));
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

package io.squire.regression.e2e;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/** Words on which releases of Lance could disagree: stems with endings, stop words, and letters of many kinds. */
final class WordSample {
    static final ImmutableMap<String, String> BY_LANGUAGE = ImmutableMap.<String, String>builder()
            .put("Arabic", "الكتاب والمكتبات كتبهم يكتبون مدرسة المدارس في من")
            .put("Danish", "bøgerne bøger husene huset kærlighed kærlighedens og ikke cd'er")
            .put("Dutch", "boeken boek lichamelijke lichamelijk mogelijkheden mogelijkheid opnemen het een")
            .put("English", "running runs generously generous skies sky university universal organization organ")
            .put("Finnish", "talossa talot kirjoissa kirjan edeltäjien edeltäjä buddhan ja että")
            .put(
                    "French",
                    "chevaux cheval continuellement continuelle aimées aimer genoux française mauvais l'époux le et")
            .put(
                    "German",
                    "Häuser Haus Straße Strassen Freundinnen Lehrerinnen Mueller Müller leitete Artikeln der und")
            .put("Greek", "άνθρωπος άνθρωποι ΒΙΒΛΊΟ βιβλία δρόμος δρόμους ίσα ισαισε και")
            .put("Hungarian", "házak házban könyvek könyvet barátaim barát erdőkből az hogy")
            .put("Italian", "libri libro abbandonata abbandonare città cittadini divano dell'anno il che")
            .put("Norwegian", "bøkene bøker husene huset kjærlighet kjærligheten tryllevers og ikke")
            .put("Portuguese", "livros livro nações nação amávamos amar não uma")
            .put("Romanian", "cărțile cărți copiilor copil națiunea naţiuni ieşit și acesta")
            .put("Russian", "книги книгами ёлка елки её важнейшие важный и что")
            .put("Spanish", "libros libro naciones nación constitucion evaluacion cantábamos cantar el que")
            .put("Swedish", "böckerna böcker husen huset kärleken kärlek ansvaret sitt sitta och")
            .put("Tamil", "புத்தகங்கள் புத்தகம் மரங்கள் மரம் வீட்டில் வீடு ஒரு")
            .put("Turkish", "kitaplar kitap evlerimizde evler İstanbul ışıklar Ankara'nın ama ve")
            .buildOrThrow();

    private static final ImmutableList<String> STEMS = split("univers organ emerg inter intern past later gener commun"
            + " add egg err hopp hop even v d fl exc proc geolog apolog nation happ sk relat");
    private static final ImmutableList<String> ENDINGS = split("e s es ed ing ings ingly y ying ies ity al ally ational"
            + " ization izer ency ist ists eed eedly ness ful ative ement ion 's s'");
    private static final ImmutableList<String> OTHERS = split("the a of your what has been so don't it's being cannot"
            + " organ past intern add café naïve Straße ŒUVRE ΟΔΟΣ ﬁnal ½ x² ａｂｃ e-mail SO_REUSEADDR 3.14 a\u00a0b 𐐀ies"
            + " 😀 東京 iphone手机 достопримечательность pneumonoultramicroscopicsilicovolcanoconiosis");

    private WordSample() {}

    /** With the system property {@code squire.text.words}, also all of that folder's file for the language. */
    static List<String> of(String language, Random random) throws IOException {
        List<String> words = new ArrayList<>(OTHERS);
        words.addAll(split(BY_LANGUAGE.getOrDefault(language, "")));
        Stream.generate(() -> pick(STEMS, random) + pick(ENDINGS, random))
                .limit(300)
                .forEach(word -> words.add(random.nextInt(12) == 0 ? word.toUpperCase(Locale.ROOT) : word));
        String folder = System.getProperty("squire.text.words");
        if (folder != null) {
            words.addAll(Files.readAllLines(Path.of(folder, language + ".txt")));
        }
        return words;
    }

    /** One of those that are not made of a stem and an ending. */
    static String unusual(String language, Random random) {
        return pick(random.nextBoolean() ? OTHERS : split(BY_LANGUAGE.getOrDefault(language, "")), random);
    }

    static <T> T pick(List<T> all, Random random) {
        return all.get(random.nextInt(all.size()));
    }

    private static ImmutableList<String> split(String words) {
        return ImmutableList.copyOf(Splitter.on(' ').split(words));
    }
}

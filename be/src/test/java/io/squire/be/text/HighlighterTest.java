package io.squire.be.text;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.ibm.icu.text.BreakIterator;
import com.ibm.icu.util.ULocale;
import io.squire.thrift.TTextMatch;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HighlighterTest {
    private static final List<String> PIECES = List.of(
            " ",
            " ",
            " ",
            "hose",
            "hoses",
            "garden",
            "the",
            "<mark>",
            "</mark>",
            "<script>",
            "<",
            ">",
            "&",
            "&amp;",
            "&lt;",
            "\"",
            "'",
            "\u0301",
            "\u0308",
            "\u200d",
            "e\u0301",
            "résumé",
            "👩‍👩‍👧",
            "🇫🇷",
            "𐐀",
            "手机",
            "ปลา",
            "น้ำ",
            "\r\n",
            "한");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            any    | hose          | Two hoses & a <b>HOSE</b>    | Two [hoses] &amp; a &lt;b&gt;[HOSE]&lt;/b&gt;
            any    | the kettle    | the "hose"                   | the &quot;hose&quot;
            any    | resume        | résumé or re\u0301sume\u0301 | [résumé] or [re\u0301sume\u0301]
            any    | ปลา           | ฉันชอบกินปลาทอด                 | ฉันชอบกิน[ปลา]ทอด
            any    | 手机壳         | 我的手机壳很好                  | 我的[手机壳]很好
            typo   | printinf      | fine printing, fine printer  | fine [printing], fine printer
            prefix | red gard      | gardens, red guard           | [gardens], [red] guard
            phrase | bank of japan | japan bank, bank in japan    | japan bank, [bank] in [japan]
            phrase | red hose      | red pipe, hose               | red pipe, hose
            """)
    void theWordsThatMatchAreMarked(String form, String words, String text, String marked) {
        assertThat(highlighter(form, words, Highlighter.DEFAULT_CHARS).excerpt(text))
                .isEqualTo(marked.replace("[", "<mark>").replace("]", "</mark>"));
    }

    @Test
    void aLongTextGivesThePassageWithMostOfTheWordsOrItsStart() {
        String text = "first hose " + "filler ".repeat(50) + "a garden hose here " + "filler ".repeat(50);

        assertThat(highlighter("any", "garden hose", 40).excerpt(text))
                .isEqualTo(" filler a <mark>garden</mark> <mark>hose</mark> here filler filler");
        assertThat(highlighter("any", "kettle", 20).excerpt(text)).isEqualTo("first hose filler ");
    }

    @Test
    void anExcerptIsAPieceOfItsTextInWholeGraphemesWithNoOtherTag() {
        Random random = new Random(1);
        int marked = 0;
        for (int round = 0; round < 3000; round++) {
            String text = text(random, 40);
            int most = 1 + random.nextInt(80);
            String form = List.of("any", "typo", "prefix", "phrase").get(round % 4);
            String html = highlighter(form, text(random, 4), most).excerpt(text);

            assertThat(html).matches("([^<>\"'&]|&(amp|lt|gt|quot|#39);|<mark>[^<>\"']+</mark>)*");
            List<String> parts = Splitter.onPattern("</?mark>")
                    .splitToStream(html)
                    .map(HighlighterTest::unescaped)
                    .toList();
            assertThat(String.join("", parts)).hasSizeLessThanOrEqualTo(most);
            assertThat(IntStream.rangeClosed(0, text.length()))
                    .as("%s from %s", html, text)
                    .anyMatch(start -> standInWholeGraphemes(parts, text, start));
            marked += parts.size() > 1 ? 1 : 0;
        }
        assertThat(marked).isGreaterThan(300);
    }

    private static boolean standInWholeGraphemes(List<String> parts, String text, int start) {
        BreakIterator graphemes = BreakIterator.getCharacterInstance(ULocale.ROOT);
        graphemes.setText(text);
        int at = start;
        for (String part : parts) {
            if (!text.startsWith(part, at) || !graphemes.isBoundary(at)) {
                return false;
            }
            at += part.length();
        }
        return graphemes.isBoundary(at);
    }

    private static String unescaped(String html) {
        return html.replace("&lt;", "<")
                .replace("&gt;", ">")
                .replace("&quot;", "\"")
                .replace("&#39;", "'")
                .replace("&amp;", "&");
    }

    private static String text(Random random, int mostPieces) {
        return random.ints(random.nextInt(mostPieces + 1), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
    }

    private static Highlighter highlighter(String form, String words, int maxChars) {
        TTextMatch asked =
                new TTextMatch(words).setPrefix(form.equals("prefix")).setEdits(form.equals("typo") ? 1 : 0);
        if (form.equals("phrase")) {
            asked.setPhrase_slop(0);
        }
        return new Highlighter(List.of(new TextQuery(asked, new Analyzer(TextSettings.ofDefaultIndex()))), maxChars);
    }
}

package io.squire.be.text;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import com.google.common.html.HtmlEscapers;
import com.ibm.icu.text.BreakIterator;
import com.ibm.icu.util.ULocale;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Gives the passage of a text that best shows why it matched, as HTML whose only tag is {@code <mark>}. The passage is one
 * unbroken piece of the text, and neither it nor a mark begins or ends inside a grapheme. Used by one thread.
 */
public final class Highlighter {
    /** About two lines of a list of results. */
    public static final int DEFAULT_CHARS = 200;

    private final List<TextQuery> queries;
    private final int maxChars;
    private final BreakIterator graphemes = BreakIterator.getCharacterInstance(ULocale.ROOT);
    private final BreakIterator words = BreakIterator.getWordInstance(ULocale.ROOT);

    /**
     * Marks the words of several queries, each of which has the settings of its own analyzer.
     *
     * @param maxChars the most UTF-16 units of the text in an excerpt, before it is escaped
     */
    public Highlighter(List<TextQuery> queries, int maxChars) {
        this.queries = List.copyOf(queries);
        this.maxChars = maxChars;
    }

    /** If no word matches, the excerpt is the start of the text. */
    public String excerpt(String text) {
        graphemes.setText(text);
        words.setText(text);
        List<TextQuery.Occurrence> found = new ArrayList<>();
        queries.forEach(query -> found.addAll(query.occurrences(text)));
        found.sort(Comparator.comparingInt(TextQuery.Occurrence::start));
        Range<Integer> shown = around(found.isEmpty() ? Range.closedOpen(0, 0) : densest(found), text);
        RangeSet<Integer> marks = TreeRangeSet.create();
        found.stream()
                .filter(word -> word.end() > shown.lowerEndpoint() && word.start() < shown.upperEndpoint())
                .forEach(word ->
                        marks.add(Range.closedOpen(floor(graphemes, word.start()), ceiling(graphemes, word.end()))));

        StringBuilder html = new StringBuilder();
        int at = shown.lowerEndpoint();
        for (Range<Integer> mark : marks.subRangeSet(shown).asRanges()) {
            html.append(escaped(text, at, mark.lowerEndpoint()))
                    .append("<mark>")
                    .append(escaped(text, mark.lowerEndpoint(), mark.upperEndpoint()))
                    .append("</mark>");
            at = mark.upperEndpoint();
        }
        return html.append(escaped(text, at, shown.upperEndpoint())).toString();
    }

    /** The first stretch that fits and has the most different words of the query. */
    private Range<Integer> densest(List<TextQuery.Occurrence> found) {
        Multiset<String> inside = HashMultiset.create();
        Range<Integer> best = Range.closedOpen(0, 0);
        int most = 0;
        for (int first = 0, next = 0; first < found.size(); first++) {
            int start = floor(graphemes, found.get(first).start());
            while (next < found.size() && (next == first || found.get(next).end() - start <= maxChars)) {
                inside.add(found.get(next++).term());
            }
            if (inside.elementSet().size() > most) {
                most = inside.elementSet().size();
                best = Range.closedOpen(
                        start, ceiling(graphemes, found.get(next - 1).end()));
            }
            inside.remove(found.get(first).term());
        }
        return best;
    }

    /** Adds context on both sides, in whole words unless one is too long for that. */
    private Range<Integer> around(Range<Integer> core, String text) {
        int spare = Math.max(0, maxChars - (core.upperEndpoint() - core.lowerEndpoint()));
        int earliest = Math.max(0, Math.min(core.lowerEndpoint() - spare / 2, text.length() - maxChars));
        int start = Math.min(core.lowerEndpoint(), ceiling(graphemes, ceiling(words, earliest)));
        int latest = start + Math.min(maxChars, text.length() - start);
        int wholeWords = floor(words, latest);
        boolean keepsEnough = wholeWords >= core.upperEndpoint() && wholeWords > start + maxChars / 2;
        return Range.closedOpen(start, floor(graphemes, keepsEnough ? wholeWords : latest));
    }

    private static int floor(BreakIterator borders, int offset) {
        int next = offset == 0 ? 0 : ceiling(borders, offset);
        return next == offset ? offset : borders.preceding(next);
    }

    private static int ceiling(BreakIterator borders, int offset) {
        return offset == 0 ? 0 : borders.following(offset - 1);
    }

    private static String escaped(String text, int start, int end) {
        return HtmlEscapers.htmlEscaper().escape(text.substring(start, end));
    }
}

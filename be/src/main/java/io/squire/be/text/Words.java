package io.squire.be.text;

import com.google.common.base.CharMatcher;
import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UCharacterCategory;
import com.ibm.icu.text.BreakIterator;
import com.ibm.icu.text.Normalizer2;
import com.ibm.icu.text.UnicodeSet;
import com.ibm.icu.util.ULocale;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Cuts text into words. Lance's tokenizers cut inside a word at a combining mark, and not at all in a script without
 * spaces. Where that differs from Unicode's boundaries, a text has the words of both, so that a search finds what a
 * reader expects and also all that LanceDB finds.
 */
final class Words {
    /** What NFC may join to the letter before: accents, and the later parts of a Korean syllable. */
    private static final UnicodeSet COMPOSING = new UnicodeSet("[:NFC_Quick_Check=Maybe:]").freeze();

    /** Those, other marks and joiners. No word ends before one of them. */
    private static final UnicodeSet ATTACHED = new UnicodeSet(
                    "[[:Word_Break=Extend:][:Word_Break=Format:][:Word_Break=ZWJ:]]")
            .addAll(COMPOSING)
            .freeze();

    /** In a text without any of these, Lance's words are Unicode's. */
    private static final UnicodeSet DISPUTED = new UnicodeSet("[[:White_Space:]-[\\ \\t\\n\\f\\r]]")
            .addAll(ATTACHED)
            .addAll(Scripts.CJK)
            .addAll(Scripts.SOUTHEAST_ASIAN)
            .freeze();

    private final String text;
    private final TextSettings settings;
    private final Pieces pieces;
    private final List<Span> ofUnicode = new ArrayList<>();
    private int position;

    /** Whose boundaries give a word. */
    enum Cut {
        BOTH,
        /** It has the position of Unicode's word in which it begins. */
        LANCE,
        UNICODE
    }

    /** Which pieces a run of {@link Scripts#CJK} gives. */
    enum Pieces {
        /** Letters and pairs. */
        OF_A_ROW,
        /** Pairs, or the letter if it stands alone. */
        OF_A_QUERY
    }

    /** Is given words in the order of their positions. */
    interface Sink {
        void accept(String word, int start, int position, Cut cut);
    }

    private interface RangeSink {
        void accept(int start, int end);
    }

    private record Span(int start, int end, int position) {
        boolean precedes(int otherStart, int otherEnd) {
            return start < otherStart || (start == otherStart && end < otherEnd);
        }
    }

    private Words(String text, TextSettings settings, Pieces pieces) {
        this.text = text;
        this.settings = settings;
        this.pieces = pieces;
    }

    /** If true, Lance's words are Unicode's. */
    static boolean areCutAlike(String text, TextSettings settings) {
        return switch (settings.tokenizer()) {
            case "simple", "whitespace" -> CharMatcher.ascii().matchesAllOf(text) || DISPUTED.containsNone(text);
            case "ngram" -> Normalizer2.getNFCInstance().isNormalized(text);
            default -> !settings.usesIcu();
        };
    }

    static void of(String text, TextSettings settings, Pieces pieces, Sink each) {
        if (areCutAlike(text, settings)) {
            ofLance(text, settings, each);
        } else {
            new Words(text, settings, pieces).ofBoth(each);
        }
    }

    /** Just as an index has them. */
    static void ofLance(String text, TextSettings settings, Sink each) {
        // Lance gives all n-grams one position, so a phrase of them is only their presence.
        int step = settings.cutsNgrams() ? 0 : 1;
        int[] position = {-step};
        rangesOfLance(
                text,
                settings,
                (start, end) -> each.accept(text.substring(start, end), start, position[0] += step, Cut.BOTH));
    }

    /** Whether Lance's tokenizer leaves it in one piece. */
    static boolean isOne(String word, TextSettings settings) {
        return !word.isEmpty() && (!settings.cutsAtSpaces() || word.codePoints().allMatch(letters(settings)));
    }

    private static void rangesOfLance(String text, TextSettings settings, RangeSink each) {
        switch (settings.tokenizer()) {
            case "simple", "whitespace" -> runs(text, 0, text.length(), letters(settings), false, each);
            case "raw" -> each.accept(0, text.length());
            case "ngram" -> ngrams(borders(text, 0, text.length(), UnicodeSet.EMPTY), settings, each);
            case "icu" -> segments(text, 0, text.length(), each);
            default ->
                segments(
                        text,
                        0,
                        text.length(),
                        (start, end) -> runs(text, start, end, Words::isAlphanumeric, false, each));
        }
    }

    private void ofBoth(Sink each) {
        cutAsUnicode();
        int[] next = {0};
        rangesOfLance(text, settings, (start, end) -> {
            while (next[0] < ofUnicode.size() && ofUnicode.get(next[0]).precedes(start, end)) {
                emit(ofUnicode.get(next[0]++), Cut.UNICODE, each);
            }
            Span after = next[0] < ofUnicode.size() ? ofUnicode.get(next[0]) : new Span(-1, -1, position);
            if (after.start() == start && after.end() == end) {
                emit(ofUnicode.get(next[0]++), Cut.BOTH, each);
            } else {
                boolean inside = next[0] > 0 && ofUnicode.get(next[0] - 1).end() > start;
                emit(new Span(start, end, (inside ? ofUnicode.get(next[0] - 1) : after).position()), Cut.LANCE, each);
            }
        });
        ofUnicode.subList(next[0], ofUnicode.size()).forEach(word -> emit(word, Cut.UNICODE, each));
    }

    private void emit(Span word, Cut cut, Sink each) {
        each.accept(text.substring(word.start(), word.end()), word.start(), word.position(), cut);
    }

    private void cutAsUnicode() {
        int end = text.length();
        switch (settings.tokenizer()) {
            case "simple" -> runs(text, 0, end, Words::isAlphanumeric, true, this::cutByScript);
            case "whitespace" -> runs(text, 0, end, point -> !UCharacter.isUWhiteSpace(point), true, this::cutByScript);
            case "ngram" ->
                ngrams(borders(text, 0, end, COMPOSING), settings, (from, to) -> ofUnicode.add(new Span(from, to, 0)));
            default -> {
                // LanceDB's ICU and this one disagree on whether a colon ends a word.
                IntPredicate inWord = settings.tokenizer().equals("icu")
                        ? point -> ":\ufe13\ufe55\uff1a".indexOf(point) < 0
                        : Words::isAlphanumeric;
                segments(text, 0, end, (from, to) -> runs(text, from, to, inWord, true, this::cutByScript));
            }
        }
    }

    private void cutByScript(int from, int to) {
        for (int start = from, end = from; start < to; start = end) {
            int first = text.codePointAt(start);
            boolean cjk = Scripts.CJK.contains(first);
            boolean southeastAsian = Scripts.SOUTHEAST_ASIAN.contains(first);
            for (int point; end < to; end += Character.charCount(point)) {
                point = text.codePointAt(end);
                if (!ATTACHED.contains(point)
                        && (Scripts.CJK.contains(point) != cjk
                                || Scripts.SOUTHEAST_ASIAN.contains(point) != southeastAsian)) {
                    break;
                }
            }
            if (cjk) {
                addPairs(borders(text, start, end, ATTACHED));
            } else if (southeastAsian) {
                segments(text, start, end, this::add);
            } else {
                add(start, end);
            }
        }
    }

    private void addPairs(int[] borders) {
        int letters = borders.length - 1;
        for (int at = 0; at < letters; at++, position++) {
            if (pieces == Pieces.OF_A_ROW || letters == 1) {
                ofUnicode.add(new Span(borders[at], borders[at + 1], position));
            }
            if (at + 1 < letters) {
                ofUnicode.add(new Span(borders[at], borders[at + 2], position));
            }
        }
    }

    private void add(int start, int end) {
        ofUnicode.add(new Span(start, end, position++));
    }

    private static IntPredicate letters(TextSettings settings) {
        return settings.tokenizer().equals("simple") ? Words::isAlphanumeric : point -> " \t\n\f\r".indexOf(point) < 0;
    }

    private static void runs(String text, int from, int to, IntPredicate inWord, boolean withAttached, RangeSink each) {
        int start = from;
        for (int at = from; at < to; ) {
            int point = text.codePointAt(at);
            int next = at + Character.charCount(point);
            if (!inWord.test(point) && !(withAttached && at > start && ATTACHED.contains(point))) {
                if (at > start) {
                    each.accept(start, at);
                }
                start = next;
            }
            at = next;
        }
        if (to > start) {
            each.accept(start, to);
        }
    }

    /** Where each letter begins, and where the last one ends. */
    private static int[] borders(String text, int from, int to, UnicodeSet attached) {
        return IntStream.rangeClosed(from, to)
                .filter(at -> at == from
                        || at == to
                        || !(Character.isLowSurrogate(text.charAt(at)) || attached.contains(text.codePointAt(at))))
                .toArray();
    }

    private static void ngrams(int[] borders, TextSettings settings, RangeSink each) {
        int letters = borders.length - 1;
        for (int start = 0; start < (settings.prefixOnly() ? 1 : letters); start++) {
            for (int length = settings.minNgram(); length <= Math.min(settings.maxNgram(), letters - start); length++) {
                each.accept(borders[start], borders[start + length]);
            }
        }
    }

    private static void segments(String text, int from, int to, RangeSink each) {
        String part = text.substring(from, to);
        BreakIterator borders = BreakIterator.getWordInstance(ULocale.ROOT);
        borders.setText(part);
        for (int start = borders.first(), end = borders.next();
                end != BreakIterator.DONE;
                start = end, end = borders.next()) {
            if (part.substring(start, end).codePoints().anyMatch(Words::isAlphanumeric)) {
                each.accept(from + start, from + end);
            }
        }
    }

    /** ICU knows more letters than Java 17. */
    private static boolean isAlphanumeric(int point) {
        if (point < 128) {
            return Character.isLetterOrDigit(point);
        }
        int type = UCharacter.getType(point);
        return UCharacter.isUAlphabetic(point)
                || type == UCharacterCategory.DECIMAL_DIGIT_NUMBER
                || type == UCharacterCategory.OTHER_NUMBER;
    }
}

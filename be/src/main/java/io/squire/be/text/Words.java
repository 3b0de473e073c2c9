package io.squire.be.text;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UCharacterCategory;
import com.ibm.icu.text.BreakIterator;
import com.ibm.icu.util.ULocale;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;

/** Cuts text into words where Lance's tokenizers do, and {@link Cjk} further. */
final class Words {
    private Words() {}

    /** Gives each word with its position. */
    static void of(String text, TextSettings settings, Cjk.Pieces pieces, ObjIntConsumer<String> each) {
        if (!settings.cutsAtSpaces()) {
            ofLance(text, settings, each);
            return;
        }
        int[] position = {0};
        ofLance(text, settings, (word, whole) -> {
            if (Cjk.occursIn(word)) {
                position[0] = Cjk.cut(word, pieces, position[0], each);
            } else {
                each.accept(word, position[0]++);
            }
        });
    }

    /** The same without the further cuts, so just as an index has them. */
    static void ofLance(String text, TextSettings settings, ObjIntConsumer<String> each) {
        switch (settings.tokenizer()) {
            case "simple", "whitespace" -> runs(text, letters(settings), 0, each);
            case "raw" -> each.accept(text, 0);
            case "ngram" -> ngrams(text, settings, each);
            default -> segments(text, settings.tokenizer().equals("icu/split"), each);
        }
    }

    /** Whether the tokenizer leaves it in one piece. */
    static boolean isOne(String word, TextSettings settings) {
        return !word.isEmpty() && (!settings.cutsAtSpaces() || word.codePoints().allMatch(letters(settings)));
    }

    private static IntPredicate letters(TextSettings settings) {
        return settings.tokenizer().equals("simple") ? Words::isAlphanumeric : point -> " \t\n\f\r".indexOf(point) < 0;
    }

    /** Returns the next position. */
    @CanIgnoreReturnValue
    private static int runs(String text, IntPredicate inWord, int first, ObjIntConsumer<String> each) {
        int position = first;
        int start = 0;
        for (int at = 0; at <= text.length(); ) {
            int point = at < text.length() ? text.codePointAt(at) : ' ';
            int next = at + Character.charCount(point);
            if (!inWord.test(point)) {
                if (at > start) {
                    each.accept(text.substring(start, at), position++);
                }
                start = next;
            }
            at = next;
        }
        return position;
    }

    /** Lance gives them all one position, so a phrase of them is only their presence. */
    private static void ngrams(String text, TextSettings settings, ObjIntConsumer<String> each) {
        int[] points = text.codePoints().toArray();
        for (int start = 0; start < (settings.prefixOnly() ? 1 : points.length); start++) {
            for (int length = settings.minNgram();
                    length <= Math.min(settings.maxNgram(), points.length - start);
                    length++) {
                each.accept(new String(points, start, length), 0);
            }
        }
    }

    private static void segments(String text, boolean splitFurther, ObjIntConsumer<String> each) {
        BreakIterator borders = BreakIterator.getWordInstance(ULocale.ROOT);
        borders.setText(text);
        int position = 0;
        for (int start = borders.first(), end = borders.next();
                end != BreakIterator.DONE;
                start = end, end = borders.next()) {
            String segment = text.substring(start, end);
            if (splitFurther) {
                position = runs(segment, Words::isAlphanumeric, position, each);
            } else if (segment.codePoints().anyMatch(Words::isAlphanumeric)) {
                each.accept(segment, position++);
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

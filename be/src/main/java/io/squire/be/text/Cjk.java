package io.squire.be.text;

import com.google.common.primitives.ImmutableIntArray;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.lucene.util.automaton.Automata;
import org.apache.lucene.util.automaton.CompiledAutomaton;
import org.apache.lucene.util.automaton.Operations;

/** Chinese, Japanese and Korean, in which no space marks where a word ends. Their letters are taken singly and in pairs. */
public final class Cjk {
    /** The first and last code point of each range. */
    private static final ImmutableIntArray RANGES = ImmutableIntArray.of(
            0x3005, 0x3007, 0x3041, 0x30ff, 0x3131, 0x318e, 0x31f0, 0x31ff, 0x3400, 0x9fff, 0xac00, 0xd7a3, 0xf900,
            0xfaff, 0xff66, 0xff9f, 0x20000, 0x323af);

    private Cjk() {}

    /** Which pieces a run of such letters gives. */
    enum Pieces {
        /** Letters and pairs. */
        OF_A_ROW,
        /** Pairs, or the letter if it stands alone. */
        OF_A_QUERY
    }

    public static boolean occursIn(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) >= RANGES.get(0) && isLetter(text.codePointAt(at))) {
                return true;
            }
        }
        return false;
    }

    /** Accepts the terms that hold such a letter. */
    public static CompiledAutomaton terms() {
        return Variants.compile(
                Operations.concatenate(List.of(
                        Automata.makeAnyString(),
                        Operations.union(IntStream.range(0, RANGES.length() / 2)
                                .mapToObj(i -> Automata.makeCharRange(RANGES.get(2 * i), RANGES.get(2 * i + 1)))
                                .toList()),
                        Automata.makeAnyString())),
                false);
    }

    /** Gives the pieces of a word, among them whole runs of other letters. Returns the next position. */
    @CanIgnoreReturnValue
    static int cut(String word, Pieces pieces, int first, ObjIntConsumer<String> each) {
        int[] points = word.codePoints().toArray();
        int position = first;
        for (int start = 0, end = 0; start < points.length; start = end) {
            boolean ours = isLetter(points[start]);
            while (end < points.length && isLetter(points[end]) == ours) {
                end++;
            }
            if (!ours || end - start == 1) {
                each.accept(new String(points, start, end - start), position++);
                continue;
            }
            for (int at = start; at < end; at++, position++) {
                if (pieces == Pieces.OF_A_ROW) {
                    each.accept(new String(points, at, 1), position);
                }
                if (at + 1 < end) {
                    each.accept(new String(points, at, 2), position);
                }
            }
        }
        return position;
    }

    private static boolean isLetter(int point) {
        for (int i = 0; i < RANGES.length() && point >= RANGES.get(i); i += 2) {
            if (point <= RANGES.get(i + 1)) {
                return true;
            }
        }
        return false;
    }
}

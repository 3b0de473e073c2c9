package io.squire.fe.expr;

import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableList;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What lower and upper mean: Unicode 17's mappings of each letter by itself. Lowering gives one letter for one, and
 * raising may give several, as for ß. The JDK, Lance and DuckDB each differ from that in a few letters.
 */
public final class LetterCase {
    /** Pairs that are younger than the JDK's or DuckDB's tables: the first capital, its small letter, and how many. */
    private static final ImmutableList<int[]> YOUNG_RUNS = ImmutableList.of(
            new int[] {0x1c89, 0x1c8a, 1},
            new int[] {0x2c2f, 0x2c5f, 1},
            new int[] {0xa7c0, 0xa7c1, 1},
            new int[] {0xa7cb, 0x264, 1},
            new int[] {0xa7cc, 0xa7cd, 1},
            new int[] {0xa7ce, 0xa7cf, 1},
            new int[] {0xa7d0, 0xa7d1, 1},
            new int[] {0xa7d2, 0xa7d3, 1},
            new int[] {0xa7d4, 0xa7d5, 1},
            new int[] {0xa7d6, 0xa7d7, 1},
            new int[] {0xa7d8, 0xa7d9, 1},
            new int[] {0xa7da, 0xa7db, 1},
            new int[] {0xa7dc, 0x19b, 1},
            new int[] {0x10570, 0x10597, 11},
            new int[] {0x1057c, 0x105a3, 15},
            new int[] {0x1058c, 0x105b3, 7},
            new int[] {0x10594, 0x105bb, 2},
            new int[] {0x10d50, 0x10d70, 22},
            new int[] {0x16ea0, 0x16ebb, 25});

    private static final ImmutableBiMap<Integer, Integer> YOUNG = young();

    private LetterCase() {}

    public static String lower(String text) {
        int[] letters = text.codePoints().map(LetterCase::lower).toArray();
        return new String(letters, 0, letters.length);
    }

    public static String upper(String text) {
        return text.toUpperCase(Locale.ROOT)
                .codePoints()
                .mapToObj(letter -> Character.toString(YOUNG.inverse().getOrDefault(letter, letter)))
                .collect(Collectors.joining());
    }

    /** The letters that a table of single, older pairs does not lower as we do. */
    public static IntStream irregularCapitals() {
        return YOUNG.keySet().stream().mapToInt(Integer::intValue);
    }

    /** The letters that such a table does not raise as we do. */
    public static IntStream irregularSmallLetters() {
        return IntStream.concat(
                IntStream.rangeClosed(0, Character.MAX_VALUE)
                        .filter(letter -> Character.toString(letter)
                                        .toUpperCase(Locale.ROOT)
                                        .length()
                                > 1),
                YOUNG.values().stream().mapToInt(Integer::intValue));
    }

    static int lower(int letter) {
        return YOUNG.getOrDefault(letter, Character.toLowerCase(letter));
    }

    /** By code point, which is the order of UTF-8's bytes. */
    static int compareIgnoringCase(String left, String right) {
        return Arrays.compare(
                left.codePoints().map(LetterCase::lower).toArray(),
                right.codePoints().map(LetterCase::lower).toArray());
    }

    private static ImmutableBiMap<Integer, Integer> young() {
        ImmutableBiMap.Builder<Integer, Integer> pairs = ImmutableBiMap.builder();
        YOUNG_RUNS.forEach(run -> IntStream.range(0, run[2]).forEach(i -> pairs.put(run[0] + i, run[1] + i)));
        return pairs.buildOrThrow();
    }
}

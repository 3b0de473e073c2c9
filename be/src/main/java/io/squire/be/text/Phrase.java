package io.squire.be.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;

/**
 * Words that must stand in order. Its methods take a function that gives a word's positions in a row, ascending.
 *
 * @param slop how many other words may stand between two of them
 */
record Phrase(List<TextQuery.Word> words, int slop) {
    boolean occurs(Function<TextQuery.Word, int[]> positions) {
        return !starts(positions).isEmpty();
    }

    /** Gives each word with the positions at which it is part of the phrase. It goes back from the last word. */
    void members(Function<TextQuery.Word, int[]> positions, ObjIntConsumer<TextQuery.Word> each) {
        List<int[]> starts = starts(positions);
        NavigableSet<Integer> later = new TreeSet<>();
        for (int i = starts.size() - 1; i >= 0; i--) {
            NavigableSet<Integer> own = new TreeSet<>();
            for (int start : starts.get(i)) {
                Integer next = later.ceiling(start);
                if (later.isEmpty() || (next != null && (long) next - start <= slop)) {
                    own.add(start);
                    each.accept(words.get(i), start + words.get(i).position());
                }
            }
            later = own;
        }
    }

    /** For each word, the places at which a phrase that reaches it could have begun. Empty if none reaches the last. */
    private List<int[]> starts(Function<TextQuery.Word, int[]> positions) {
        List<int[]> all = new ArrayList<>();
        int[] shifts = {};
        for (TextQuery.Word word : words) {
            int[] own = positions.apply(word);
            int[] next = new int[own.length];
            int kept = 0;
            int earlier = -1;
            for (int position : own) {
                int shift = position - word.position();
                while (earlier + 1 < shifts.length && shifts[earlier + 1] <= shift) {
                    earlier++;
                }
                if (all.isEmpty() || (earlier >= 0 && (long) shift - shifts[earlier] <= slop)) {
                    next[kept++] = shift;
                }
            }
            if (kept == 0) {
                return List.of();
            }
            shifts = Arrays.copyOf(next, kept);
            all.add(shifts);
        }
        return all;
    }
}

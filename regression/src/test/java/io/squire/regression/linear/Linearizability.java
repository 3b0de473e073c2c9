package io.squire.regression.linear;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** Searches for an order of one key's calls that keeps their real-time order and explains every answer. */
final class Linearizability {
    private record Point(BitSet done, long state) {}

    private Linearizability() {}

    /** A call with an unknown outcome counts as a hit, and may also be left out. */
    static boolean holds(List<Call> history) {
        List<Call> calls =
                history.stream().sorted(Comparator.comparingLong(Call::start)).toList();
        // By the state and the known calls: the sets of unknown ones with which that was reached.
        Map<Point, List<BitSet>> seen = new HashMap<>();
        BitSet unknown = new BitSet();
        IntStream.range(0, calls.size()).filter(i -> calls.get(i).isUnknown()).forEach(unknown::set);
        Deque<Point> open = new ArrayDeque<>(List.of(new Point(new BitSet(), Call.ABSENT)));
        while (!open.isEmpty()) {
            Point point = open.remove();
            long firstEnd = Call.NEVER;
            for (int i = point.done().nextClearBit(0);
                    i < calls.size() && calls.get(i).start() <= firstEnd;
                    i = point.done().nextClearBit(i + 1)) {
                firstEnd = Math.min(firstEnd, calls.get(i).end());
                OptionalLong next = calls.get(i).after(point.state());
                if (next.isPresent()) {
                    BitSet done = (BitSet) point.done().clone();
                    done.set(i);
                    if (isNew(new Point(done, next.getAsLong()), unknown, seen)) {
                        open.add(new Point(done, next.getAsLong()));
                    }
                }
            }
            if (firstEnd == Call.NEVER) {
                return true;
            }
        }
        return false;
    }

    /** Having used fewer of the unknown calls leaves every choice open that having used more does. */
    private static boolean isNew(Point point, BitSet unknown, Map<Point, List<BitSet>> seen) {
        BitSet known = (BitSet) point.done().clone();
        known.andNot(unknown);
        BitSet used = (BitSet) point.done().clone();
        used.and(unknown);
        List<BitSet> earlier = seen.computeIfAbsent(new Point(known, point.state()), first -> new ArrayList<>());
        return earlier.stream().noneMatch(fewer -> fewer.stream().allMatch(used::get)) && earlier.add(used);
    }
}

package io.squire.regression.model;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.util.Map;
import java.util.TreeMap;

/** How many of the true neighbours were found, by kind of index. */
final class Recall {
    /** So many, with a floor far under the aim, leave nothing to chance. */
    private static final int ENOUGH = 100;

    private final Multiset<String> found = TreeMultiset.create();
    private final Multiset<String> due = TreeMultiset.create();

    void add(String index, long foundNow, int dueNow) {
        found.add(index, (int) foundNow);
        due.add(index, dueNow);
    }

    void add(Recall other) {
        found.addAll(other.found);
        due.addAll(other.due);
    }

    void require(double floor) throws WrongAnswer {
        WrongAnswer.require(
                due.size() < ENOUGH || found.size() >= floor * due.size(), "low recall", this, "at least " + floor);
    }

    @Override
    public String toString() {
        Map<String, String> shares = new TreeMap<>();
        due.forEachEntry((index, count) -> shares.put(index, "%.3f".formatted((double) found.count(index) / count)));
        return shares.toString();
    }
}

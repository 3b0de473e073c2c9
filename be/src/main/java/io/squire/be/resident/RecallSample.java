package io.squire.be.resident;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.ImmutableIntArray;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The latest sampled searches of one index, each as the probes that it takes to find its true neighbours. Immutable.
 *
 * @param centroids identifies those that the searches used
 * @param probes how many a search takes by the sample; zero until there are enough searches
 * @param recall with those, or with the index's own settings if they are higher
 */
record RecallSample(String centroids, ImmutableList<ImmutableIntArray> searches, int probes, OptionalDouble recall) {
    private static final int LEAST_SEARCHES = 32;
    private static final int MOST_SEARCHES = 256;

    /** The probes leave so many standard errors between the sample's recall and the target. */
    private static final double MARGIN = 1;

    static RecallSample none(String centroids) {
        return new RecallSample(centroids, ImmutableList.of(), 0, OptionalDouble.empty());
    }

    /** @param settingsProbes those of the index's own settings */
    RecallSample with(ImmutableIntArray depths, int settingsProbes, double target) {
        ImmutableList<ImmutableIntArray> latest = Stream.concat(searches.stream(), Stream.of(depths))
                .skip(Math.max(0, searches.size() + 1 - MOST_SEARCHES))
                .collect(ImmutableList.toImmutableList());
        int[] all =
                latest.stream().flatMapToInt(ImmutableIntArray::stream).sorted().toArray();
        if (latest.size() < LEAST_SEARCHES || all.length == 0) {
            return new RecallSample(centroids, latest, 0, OptionalDouble.empty());
        }
        double aim = Math.min(1, target + MARGIN * Math.sqrt(target * (1 - target) / all.length));
        int needed = all[Math.max(0, (int) Math.ceil(aim * all.length) - 1)];
        long found = IntStream.of(all)
                .filter(depth -> depth <= Math.max(needed, settingsProbes))
                .count();
        return new RecallSample(centroids, latest, needed, OptionalDouble.of((double) found / all.length));
    }
}

package io.squire.regression.bench;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** One contender's builds of one workload, in order. */
record Series(List<Shot> shots) {
    static List<Series> of(List<Shot> shots) {
        return shots.stream()
                .collect(Collectors.groupingBy(
                        shot -> List.of(shot.workload(), shot.contender()), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(Series::new)
                .toList();
    }

    Shot first() {
        return shots.get(0);
    }

    /** The slower of the two in the middle, if the count is even. */
    Shot median() {
        return shots.stream()
                .sorted(Comparator.comparingDouble(Shot::seconds))
                .toList()
                .get(shots.size() / 2);
    }

    double seconds() {
        return median().seconds();
    }

    double recall() {
        return Objects.requireNonNullElse(first().recall(), Double.NaN);
    }

    Contender contender() {
        return first().contender();
    }

    Workload workload() {
        return first().workload();
    }

    double phase(String name) {
        return median().phases().getOrDefault(name, 0.0);
    }

    /** Sampling and training, which one backend does however many there are. */
    double training() {
        return phase("sampling") + phase("training");
    }
}

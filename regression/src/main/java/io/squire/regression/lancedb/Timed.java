package io.squire.regression.lancedb;

import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some searches, in the order in which they were given, and how long all took together. */
public record Timed(double seconds, List<Found> answers) {
    public record Found(double millis, List<Integer> ids) {}

    /** Of searches that ran one after the other. */
    public static Timed of(List<Found> answers) {
        return new Timed(answers.stream().mapToDouble(Found::millis).sum() / 1000, answers);
    }

    public Timed plus(Timed later) {
        return new Timed(
                seconds + later.seconds,
                Stream.concat(answers.stream(), later.answers.stream()).toList());
    }

    public double medianMillis() {
        return Quantiles.median().compute(Lists.transform(answers, Found::millis));
    }

    public double perSecond() {
        return answers.size() / seconds;
    }

    /** The share of the expected ids that were found. The expectations repeat as the searches do. */
    public double recall(List<List<Integer>> expected) {
        return IntStream.range(0, answers.size())
                .filter(i -> !expected.get(i % expected.size()).isEmpty())
                .mapToDouble(i -> {
                    List<Integer> wanted = expected.get(i % expected.size());
                    return (double) answers.get(i).ids().stream()
                                    .filter(wanted::contains)
                                    .count()
                            / wanted.size();
                })
                .average()
                .orElseThrow();
    }
}

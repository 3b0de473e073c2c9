package io.squire.regression.model;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The results of a run. Thread-safe. */
final class Summary {
    private final List<Trial.Result> results = new ArrayList<>();

    synchronized void add(Trial.Result result) {
        results.add(result);
    }

    synchronized List<Trial.Result> failures() {
        return results.stream()
                .filter(result -> result.faults().stream().anyMatch(fault -> fault.side() != Fault.Side.LANCEDB))
                .toList();
    }

    synchronized Recall recall() {
        Recall recall = new Recall();
        results.forEach(result -> recall.add(result.recall()));
        return recall;
    }

    /** The steps, and under them the first fault of each kind. */
    static String story(Trial.Result result) {
        Sequence sequence = result.sequence();
        StringBuilder text = new StringBuilder("Seed %d (-Dsquire.model.firstSeed=%d -Dsquire.model.sequences=1)\n"
                .formatted(sequence.seed, sequence.seed));
        Set<String> told = new HashSet<>();
        for (int step = 0; step < sequence.turns.size(); step++) {
            Sequence.Turn turn = sequence.turns.get(step);
            text.append("  %2d. %s\n".formatted(step, turn.step().text()));
            for (Fault fault : result.faults()) {
                if (fault.step() == step && told.add(fault.side() + fault.group())) {
                    text.append("      ! %s, %s: %s\n"
                            .formatted(
                                    fault.side().heading,
                                    fault.group(),
                                    Ascii.truncate(fault.detail().replace('\n', ' '), 400, "...")));
                    if (fault.question() >= 0) {
                        text.append("        " + turn.questions().get(fault.question()) + "\n");
                    }
                }
            }
        }
        return text.toString();
    }

    @Override
    public synchronized String toString() {
        StringBuilder text = new StringBuilder("%d sequences, %d questions to each side, %d sequences failed\n"
                .formatted(
                        results.size(),
                        results.stream().mapToInt(Trial.Result::answers).sum(),
                        failures().size()));
        for (Fault.Side side : Fault.Side.values()) {
            Map<String, List<Sequence>> groups = new TreeMap<>();
            results.forEach(result -> result.faults().stream()
                    .filter(fault -> fault.side() == side)
                    .forEach(fault -> groups.computeIfAbsent(fault.group(), group -> new ArrayList<>())
                            .add(result.sequence())));
            text.append(side.heading + (groups.isEmpty() ? ": never\n" : ":\n"));
            groups.forEach((group, sequences) -> text.append(line(group, sequences)));
        }
        return text + "Squire's recall: " + recall();
    }

    private static String line(String group, List<Sequence> onePerFault) {
        Set<Long> seeds = new TreeSet<>();
        onePerFault.forEach(sequence -> seeds.add(sequence.seed));
        return "  %s: %d times in %d sequences (%d with stable row ids), as in seeds %s\n"
                .formatted(
                        group,
                        onePerFault.size(),
                        seeds.size(),
                        onePerFault.stream()
                                .distinct()
                                .filter(sequence -> sequence.stableRowIds)
                                .count(),
                        seeds.stream().limit(8).toList());
    }
}

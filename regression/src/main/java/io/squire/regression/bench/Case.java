package io.squire.regression.bench;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.errorprone.annotations.Immutable;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What the performance command can be asked for. All ratios are between measurements of one case. */
enum Case {
    KERNEL(),
    GLOVE_L2(Workload.GLOVE_L2, true),
    BACKENDS(new Run(Workload.GLOVE_L2, Contender.ONE_PINNED, 9), new Run(Workload.GLOVE_L2, Contender.TWO_PINNED, 9)),
    GROWTH(new Run(Workload.GLOVE_L2, Contender.SQUIRE, 3), new Run(Workload.GLOVE_TENFOLD, Contender.SQUIRE, 1)),
    GLOVE_COSINE(Workload.GLOVE_COSINE, false),
    GLOVE_DOT(Workload.GLOVE_DOT, false),
    CLUSTERED(Workload.CLUSTERED, false),
    /** Tries the set-up in a minute. Its figures mean nothing. */
    TINY(Workload.TINY, false);

    /** @param patience a peer is stopped once it has taken so many times as long as Squire; 0 for never */
    @Immutable
    record Run(Workload workload, Contender contender, int shots, int patience) {
        Run(Workload workload, Contender contender, int shots) {
            this(workload, contender, shots, 0);
        }
    }

    final ImmutableList<Run> runs;

    Case(Run... runs) {
        this.runs = ImmutableList.copyOf(runs);
    }

    /**
     * Squire against its peers, which take too long to repeat.
     *
     * @param awaitLanceDb if not, LanceDB is stopped beyond the ratio that Squire aims at
     */
    Case(Workload workload, boolean awaitLanceDb) {
        this(
                new Run(workload, Contender.SQUIRE, 3),
                new Run(workload, Contender.LANCE_LIGHT, 1),
                new Run(workload, Contender.LANCEDB_LIGHT, 1, awaitLanceDb ? 0 : 4),
                new Run(workload, Contender.LANCE, 1),
                new Run(workload, Contender.LANCEDB, 1, awaitLanceDb ? 0 : 10));
    }

    static List<Case> named(String names) {
        if (names.equals("all")) {
            return List.copyOf(EnumSet.complementOf(EnumSet.of(TINY)));
        }
        return Splitter.on(',')
                .trimResults()
                .splitToStream(names)
                .map(name -> Stream.of(values())
                        .filter(known -> known.toString().equals(name))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                "There is no case '" + name + "'; give all, or some of " + List.of(values()))))
                .toList();
    }

    ResultFile resultsIn(Path folder) {
        return new ResultFile(folder.resolve(this + ".jsonl"));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

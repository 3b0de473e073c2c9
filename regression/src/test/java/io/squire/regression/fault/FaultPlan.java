package io.squire.regression.fault;

import static io.squire.regression.fault.Fault.Blow.FREEZE;
import static io.squire.regression.fault.Fault.Blow.KILL;
import static io.squire.regression.fault.Fault.Mutation.CREATE;
import static io.squire.regression.fault.Fault.Mutation.DROP;
import static io.squire.regression.fault.Fault.Mutation.REPLACE;
import static io.squire.regression.fault.Fault.Victim.BE;
import static io.squire.regression.fault.Fault.Victim.FE;
import static io.squire.regression.fault.Fault.Victim.WORKER;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** The faults of a run: fourteen sharp ones, then every combination in a seeded order, over and over. The kills that could leave a stale version hint or an unfinished vacuum come first. */
final class FaultPlan {
    static final int SAMPLE = 14;
    static final ImmutableList<String> STEPS = ImmutableList.of(
            "fe.job.created",
            "fe.stage.journalled",
            "be.stage.received",
            "worker.stage.begin",
            "worker.stage.built",
            "be.stage.reply",
            "fe.stage.answered",
            "fe.commit.journalled",
            "be.mutate.received",
            "worker.commit.begin",
            "worker.commit.checked",
            "worker.commit.write",
            "worker.commit.published",
            "worker.vacuum.guarded",
            "worker.commit.written",
            "worker.vacuum.sweep",
            "be.mutate.reply",
            "fe.commit.answered",
            "worker.settle.begin",
            "worker.settle.write",
            "fe.settle.answered",
            "fe.outcome.journalled");

    private FaultPlan() {}

    static List<Fault> of(int count, long seed) {
        Random random = new Random(seed);
        List<Fault> faults = new ArrayList<>(sample(random));
        while (faults.size() < count) {
            List<Fault> round = everyCombination(random);
            Collections.shuffle(round, random);
            round.sort(Comparator.comparing(fault ->
                    fault.blow() != KILL || !fault.step().matches("worker\\.(vacuum\\..*|commit\\.published)")));
            faults.addAll(round);
        }
        return faults.subList(0, count);
    }

    private static List<Fault> sample(Random random) {
        return List.of(
                new Fault(CREATE, "worker.commit.write", BE, FREEZE, true, random.nextLong()),
                new Fault(REPLACE, "worker.commit.written", WORKER, KILL, false, random.nextLong()),
                new Fault(DROP, "fe.commit.journalled", FE, KILL, false, random.nextLong()),
                new Fault(DROP, "worker.commit.write", WORKER, FREEZE, true, random.nextLong()),
                new Fault(Fault.Mutation.BUILD, "be.mutate.received", BE, FREEZE, true, random.nextLong()),
                new Fault(Fault.Mutation.REFRESH, "be.mutate.reply", BE, KILL, false, random.nextLong()),
                new Fault(REPLACE, "worker.stage.built", FE, KILL, true, random.nextLong()),
                new Fault(CREATE, "worker.settle.write", WORKER, KILL, false, random.nextLong()),
                new Fault(DROP, "worker.commit.checked", FE, FREEZE, false, random.nextLong()),
                new Fault(Fault.Mutation.OPTIMIZE, "fe.commit.answered", FE, KILL, false, random.nextLong()),
                new Fault(REPLACE, "worker.settle.write", BE, FREEZE, true, random.nextLong()),
                new Fault(Fault.Mutation.VACUUM, "worker.commit.written", BE, KILL, false, random.nextLong()),
                new Fault(Fault.Mutation.OPTIMIZE, "worker.commit.published", WORKER, KILL, false, random.nextLong()),
                new Fault(Fault.Mutation.VACUUM, "worker.vacuum.guarded", WORKER, KILL, false, random.nextLong()));
    }

    private static List<Fault> everyCombination(Random random) {
        List<Fault> faults = new ArrayList<>();
        for (Fault.Mutation mutation : Fault.Mutation.values()) {
            for (String step : STEPS) {
                if (!reaches(mutation, step)) {
                    continue;
                }
                for (Fault.Victim victim : Fault.Victim.values()) {
                    for (Fault.Blow blow : Fault.Blow.values()) {
                        faults.add(new Fault(mutation, step, victim, blow, random.nextBoolean(), random.nextLong()));
                    }
                }
            }
        }
        return faults;
    }

    static boolean reaches(Fault.Mutation mutation, String step) {
        if (step.contains(".vacuum.")) {
            return mutation == Fault.Mutation.VACUUM;
        }
        // A committed job has aftercare only if it drops caches.
        boolean aftercare = step.equals("fe.outcome.journalled");
        return switch (mutation) {
            case CREATE, REPLACE -> true;
            case DROP -> !step.contains(".stage.");
            case BUILD, REFRESH, OPTIMIZE -> !aftercare;
            case VACUUM -> !aftercare && !step.contains(".stage.") && !step.startsWith("worker.settle.");
        };
    }
}

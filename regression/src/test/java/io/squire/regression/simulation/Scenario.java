package io.squire.regression.simulation;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.config.Config;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexSpec;
import io.squire.fe.config.FeConfig;
import io.squire.fe.job.JobAnswer;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.Change;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.IndexRule;
import io.squire.fe.state.Job;
import io.squire.fe.state.Operation;
import io.squire.fe.state.Plan;
import io.squire.fe.state.Policy;
import io.squire.fe.state.Scope;
import io.squire.fe.state.Sizing;
import io.squire.fe.state.TablePlan;
import io.squire.fe.state.Target;
import io.squire.fe.state.Upkeep;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One seeded run: users, outside writers and faults for a while, then calm, then a look at what is left. */
final class Scenario {
    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final int POOL = 2;
    private static final int QUEUE = 1;
    private static final long BUSY_MS = 30_000;
    // Longer than a lost call, the longest stall and the longest retry pause together.
    private static final long CALM_MS = 120_000;
    private static final Catalog CATALOG = new Catalog(1, "c", Map.of("type", "lance", "warehouse", "/warehouse"), 0);

    private final World world;
    private final PlantedBug bug;
    private final Config config;
    private final Invariants invariants;
    private final SimStorage storage;
    private final SimNetwork network;
    private final List<Change> journal =
            new ArrayList<>(List.of(new Change.LevelRaised(3), new Change.CatalogSaved(CATALOG)));
    private final List<Long> acknowledged = new ArrayList<>();
    private SimFrontend frontend;

    Scenario(long seed, PlantedBug bug, Set<String> seen) {
        this.world = new World(seed, seen);
        this.bug = bug;
        int slots = world.random.nextInt(1, 3);
        config = Config.of(
                FeConfig.KEYS,
                Map.of(
                        FeConfig.MAX_CONCURRENCY.name(),
                        "" + POOL,
                        FeConfig.MAX_QUEUED.name(),
                        "" + QUEUE,
                        FeConfig.MAX_INFLIGHT_PER_BACKEND.name(),
                        "" + slots,
                        FeConfig.MIN_ROWS_PER_BACKEND.name(),
                        world.oneOf(List.of("1000", "100000")),
                        FeConfig.METADATA_TIMEOUT.name(),
                        "10",
                        FeConfig.ASYNC_DEADLINE.name(),
                        "25",
                        FeConfig.INVALIDATION_RETRY.name(),
                        "5"));
        invariants = new Invariants(world, slots);
        storage = new SimStorage(world, invariants::landed, invariants::vacuumed);
        network = new SimNetwork(world, storage, bug);
        invariants.watch(storage, network);
        startFrontend();
    }

    /** Returns the journal, by which two runs can be compared. */
    @CanIgnoreReturnValue
    List<Change> run() {
        for (int i = world.random.nextInt(2, 7); i > 0; i--) {
            world.after(world.random.nextLong(BUSY_MS), this::statementAmidTrouble);
        }
        for (int i = world.random.nextInt(12); i > 0; i--) {
            world.after(world.random.nextLong(BUSY_MS), () -> storage.outsideWrite(NAMES));
        }
        if (world.random.nextInt(3) == 0) {
            for (int i = world.random.nextInt(1, 5); i > 0; i--) {
                world.after(
                        world.random.nextLong(BUSY_MS),
                        () -> frontend.when(frontend.append(policyOrRule()), done -> {}));
            }
            // Enough fragments for a policy to compact.
            world.after(
                    world.random.nextLong(BUSY_MS), () -> IntStream.range(0, 20).forEach(i -> storage.append()));
        }
        world.runFor(2 * BUSY_MS);
        world.endFaults();
        world.runFor(CALM_MS);

        invariants.everyJobSettledThatCanBe();
        List.copyOf(invariants.jobs()).stream().filter(Job::unresolved).forEach(job -> release(job.id()));
        world.runFor(CALM_MS / 2);
        invariants.everyIndexWithAMaxLagIsFresh(frontend);
        invariants.everyRuleIsFollowed(frontend);
        invariants.nothingLeftBehind(frontend);
        acknowledged.forEach(id ->
                Invariants.require(frontend.state.jobs().find(id).isPresent(), "no acknowledged job is lost", id));
        wholePoolIsUsable();
        return journal;
    }

    private void statementAmidTrouble() {
        Operation operation = world.oneOf(
                List.of(Operation.CREATE, Operation.REPLACE, Operation.REPLACE, Operation.DROP, Operation.BUILD));
        submit(
                world.random.nextInt(5) == 0 ? tablePlan() : plan(world.oneOf(NAMES), operation),
                world.fault("short budget", 0.1) ? world.random.nextLong(600) : 25_000,
                id -> {
                    if (world.fault("cancel", 0.08)) {
                        soon(() -> frontend.when(frontend.engine.cancel(id, "user"), stopped -> {
                            if (stopped) {
                                invariants.cancelled(id);
                            }
                        }));
                    }
                    if (world.fault("attempted release", 0.08)) {
                        world.after(world.random.nextLong(3000), () -> release(id));
                    }
                });
        for (int i = world.random.nextInt(4); i > 0; i--) {
            soon(() -> storage.outsideWrite(NAMES));
        }
        if (world.fault("backend killed", 0.08)) {
            soon(network::crashOneBackend);
        }
        if (world.fault("frontend killed", 0.04)) {
            soon(() -> frontend.crash());
        }
        if (world.random.nextInt(3) == 0 && invariants.jobs().size() < 12) {
            soon(this::statementAmidTrouble);
        }
    }

    private Change policyOrRule() {
        Scope scope = world.oneOf(List.of(Scope.of("c"), Scope.of("c", "default")));
        return switch (world.random.nextInt(6)) {
            case 0 -> new Change.RuleDropped(scope, world.oneOf(NAMES));
            case 1, 2 ->
                new Change.RuleSaved(new IndexRule(scope, world.oneOf(NAMES), List.of("x"), "IVF_PQ", Map.of()));
            default ->
                new Change.UpkeepSet(
                        scope,
                        Upkeep.NONE.with(
                                Stream.of(
                                                Map.entry("compact", "true"),
                                                Map.entry("max_lag", "16s"),
                                                Map.entry("retain", "10s"))
                                        .filter(any -> world.random.nextInt(3) > 0)
                                        .toList(),
                                true));
        };
    }

    private void wholePoolIsUsable() {
        List<Long> ids = new ArrayList<>();
        NAMES.subList(0, POOL + QUEUE).forEach(name -> submit(plan(name, Operation.REPLACE), 25_000, ids::add));
        world.runFor(25_000);
        long committed = ids.stream()
                .filter(id -> JobAnswer.of(frontend.state.jobs().find(id).orElseThrow())
                        .isEmpty())
                .count();
        Invariants.require(committed == POOL + QUEUE, "the whole pool works again", invariants.jobs());
    }

    private Plan tablePlan() {
        Target target = new Target(SimStorage.NAME, CATALOG.location(), SimStorage.URI);
        return world.random.nextInt(3) == 0
                ? new TablePlan.Vacuum(target, world.millis(), Long.MAX_VALUE, false)
                : new TablePlan.Optimize(
                        target,
                        new Sizing(world.oneOf(List.of(100, 2000, 10_000)), 1, 1),
                        false,
                        0,
                        world.random.nextBoolean() ? Boolean.TRUE : null);
    }

    private Plan plan(String name, Operation operation) {
        IndexPlan.Definition definition = operation == Operation.DROP
                ? null
                : new IndexPlan.Definition(
                        List.of("x"),
                        new IndexSpec(IndexKind.IVF_PQ, Map.of()),
                        new Policy(
                                world.fault("max_lag", 0.3) ? (Long) 16L : null,
                                world.fault("target_recall", 0.2) ? (Double) 0.9 : null));
        boolean conditional =
                (operation == Operation.CREATE || operation == Operation.DROP) && world.random.nextBoolean();
        return new IndexPlan(
                SimStorage.NAME, CATALOG.location(), SimStorage.URI, operation, name, conditional, definition);
    }

    private void submit(Plan plan, long budgetMs, Consumer<Long> onAccepted) {
        frontend.when(frontend.engine.submit(plan, "user", world.millis() + budgetMs), answer -> {
            if (answer instanceof Answer.Done accepted) {
                acknowledged.add(accepted.job());
                onAccepted.accept(accepted.job());
            } else if (answer instanceof Answer.Refused refused) {
                world.note("refused with " + refused.code().number());
            }
        });
    }

    private void release(long id) {
        frontend.when(frontend.engine.release(id, "operator", "checked by hand"), done -> {});
    }

    private void soon(Runnable task) {
        world.after(world.random.nextLong(700), task);
    }

    private void startFrontend() {
        invariants.frontendRestarted();
        frontend = new SimFrontend(
                world,
                bug,
                config,
                network,
                invariants,
                journal,
                () -> world.after(world.random.nextLong(3000), this::startFrontend));
    }
}

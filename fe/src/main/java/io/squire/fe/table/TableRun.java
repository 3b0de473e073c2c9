package io.squire.fe.table;

import io.squire.common.Messages;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.index.IndexBuilds;
import io.squire.fe.job.JobKind;
import io.squire.fe.job.JobRun;
import io.squire.fe.state.Built;
import io.squire.fe.state.DatasetVersion;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.JobResult;
import io.squire.fe.state.ResultCode;
import io.squire.fe.state.TablePlan;
import io.squire.fe.state.TableWork;
import io.squire.fe.state.Upkeep;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexSwap;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TRewrite;
import io.squire.thrift.TTableChange;
import io.squire.thrift.TTableStep;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Takes one round from its plan, through rewritten fragments and their indexes, to its one commit. */
public final class TableRun {
    /** Most builds keep only one core busy. A policy leaves the other slot to users. */
    private static final int BUILDS_AT_ONCE = 2;

    private final JobRun run;
    private final TableIndexes indexes;
    private final Steps steps;
    private final List<TRewrite> rewrites = new ArrayList<>();
    private final List<TIndexSwap> swaps = new ArrayList<>();
    private final Map<String, Built> built = new HashMap<>();
    private Round round;

    private TableRun(JobRun run, TableIndexes indexes, Round round) {
        this.run = run;
        this.indexes = indexes;
        this.round = round;
        this.steps = new Steps(run, indexes.table().getStamp(), run.job().plan().isAutomatic());
    }

    public static JobKind of(TablePlan.Optimize plan) {
        return deciding(plan, (indexes, upkeep) -> Round.of(plan, indexes, upkeep));
    }

    public static JobKind of(TablePlan.Refresh plan) {
        return deciding(plan, (indexes, upkeep) -> Round.of(plan, indexes));
    }

    private static JobKind deciding(TablePlan plan, BiFunction<TableIndexes, Upkeep, Round> decide) {
        return run -> run.describe(Round::ask, table -> {
            if (table.isSetUnwritable()) {
                run.fail(
                        ResultCode.PRE_INVOCATION_STALE_ADMISSION,
                        "Table " + plan.table() + " cannot be changed. " + table.getUnwritable());
            } else {
                TableIndexes indexes = new TableIndexes(
                        plan.target(), table, run.services().state().kept());
                Upkeep upkeep = run.services().state().upkeepOf(plan.table(), plan.uri());
                new TableRun(run, indexes, decide.apply(indexes, upkeep)).reserve();
            }
        });
    }

    /** An index names its fragments, so they need their ids before the commit. */
    private void reserve() {
        if (round.groups().isEmpty()) {
            buildIndexes();
            return;
        }
        steps.prepare(
                Invocation.Kind.RESERVE,
                () -> TTableStep.reserve(round.groups().size()),
                TLanceIndexMutationResult::isSetFirst_fragment_id,
                reserved -> rewrite(reserved.getFirst_fragment_id()));
    }

    private void rewrite(int firstId) {
        List<List<TFragmentEntry>> groups = round.groups();
        inLanes(
                IntStream.range(0, groups.size()).boxed().toList(),
                run.stagers().size(),
                (i, done) -> rewrite(groups.get(i), firstId + i, done),
                this::buildIndexes);
    }

    private void rewrite(List<TFragmentEntry> group, int newId, Runnable done) {
        TRewrite order =
                new TRewrite("", group.stream().map(TFragmentEntry::getId).toList(), newId);
        steps.prepare(
                Invocation.Kind.REWRITE,
                () -> TTableStep.rewrite(order.setUuid(run.services().newUuid()).deepCopy()),
                answer -> answer.isSetRewrite() || answer.isSetLeft_alone(),
                answer -> {
                    if (answer.isSetRewrite()) {
                        rewrites.add(answer.getRewrite());
                    } else {
                        round = round.without(group, answer.getLeft_alone());
                        run.discard(List.of(order.getUuid()), DatasetVersion.of(steps.admitted()));
                    }
                    done.run();
                });
    }

    private void buildIndexes() {
        try {
            inLanes(
                    indexes.builds(round.indexes(), rewrites),
                    run.job().plan().isAutomatic() ? 1 : BUILDS_AT_ONCE,
                    (decision, done) -> IndexBuilds.swap(run, decision, (swap, made) -> {
                        swaps.add(swap);
                        built.put(swap.getName(), made);
                        done.run();
                    }),
                    this::commit);
        } catch (InvalidIndexException e) {
            run.fail(ResultCode.PRE_INVOCATION_STALE_ADMISSION, Messages.of(e));
        }
    }

    private void commit() {
        TableWork work = new TableWork(built, round.counts(), round.more(), round.leftAlone());
        if (rewrites.isEmpty() && swaps.isEmpty()) {
            run.stop(JobResult.of(ResultCode.IF_CONDITION_NOOP, "Nothing to do"), draft -> draft.does(work));
            return;
        }
        DatasetVersion admitted = DatasetVersion.of(steps.admitted());
        run.commit(
                admitted,
                steps.call(Invocation.Kind.COMMIT, TTableStep.commit(new TTableChange(rewrites, swaps)), draft -> {
                    draft.settleFrom(admitted);
                    draft.does(work);
                }));
    }

    /** Works through the items, so many at a time. Work that fails the job never reports back. */
    private <T> void inLanes(List<T> items, int lanes, BiConsumer<T, Runnable> work, Runnable then) {
        Iterator<T> waiting = items.iterator();
        AtomicInteger open = new AtomicInteger(Math.max(1, lanes));
        Runnable lane = new Runnable() {
            @Override
            public void run() {
                if (waiting.hasNext()) {
                    work.accept(waiting.next(), this);
                } else if (open.decrementAndGet() == 0) {
                    then.run();
                }
            }
        };
        for (int i = 0; i < Math.max(1, lanes); i++) {
            lane.run();
        }
    }
}

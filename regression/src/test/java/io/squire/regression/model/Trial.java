package io.squire.regression.model;

import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbException;
import io.squire.regression.model.Fault.Side;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;

/** Runs one sequence on a real table, and says who is to blame for each wrong answer. */
final class Trial {
    /** The aim is 0.95, and 0.9 on another program's index. */
    private static final double SQUIRE_RECALL = 0.75;

    private static final double LANCEDB_RECALL = 0.5;

    record Result(Sequence sequence, List<Fault> faults, int answers, Recall recall) {}

    interface Check {
        void run() throws WrongAnswer, SQLException;
    }

    private final Sequence sequence;
    private final Subject subject;
    private final boolean withSquire;
    private final List<Fault> faults = new ArrayList<>();
    private final Recall squireRecall = new Recall();
    private final Recall lanceDbRecall = new Recall();
    private final Residency residency;
    private int answers;

    private Trial(
            Sequence sequence,
            LanceDbDriver driver,
            Sql sql,
            Path warehouse,
            Subject.Indexer indexer,
            Residency residency) {
        this.residency = residency;
        this.sequence = sequence;
        this.subject = new Subject(driver, sql, warehouse, sequence.seed, indexer);
        this.withSquire = indexer == Subject.Indexer.SQUIRE;
    }

    static Result run(Sequence sequence, LanceDbDriver driver, Sql sql, Path warehouse, Residency residency) {
        Trial trial = new Trial(sequence, driver, sql, warehouse, Subject.Indexer.SQUIRE, residency);
        List<Fault> faults = trial.play();
        for (Subject.Indexer alone : EnumSet.complementOf(EnumSet.of(Subject.Indexer.SQUIRE))) {
            if (faults.stream().anyMatch(fault -> fault.side() == Side.HARMED)) {
                List<Fault> own = new Trial(sequence, driver, sql, warehouse, alone, residency).play();
                faults.replaceAll(
                        fault -> fault.side() == Side.HARMED && own.stream().anyMatch(fault::recursAs)
                                ? fault.blaming(Side.LANCEDB)
                                : fault);
            }
        }
        return new Result(sequence, faults, trial.answers, trial.squireRecall);
    }

    private List<Fault> play() {
        LanceDbReader lanceDb = new LanceDbReader(subject.table());
        int step = 0;
        for (; step < sequence.turns.size(); step++) {
            Sequence.Turn turn = sequence.turns.get(step);
            State state = turn.step().after();
            // After a write that went wrong, the model no longer describes the table.
            if (!passes(lanceDbSide(), step, -1, Fault.WRITE, () -> subject.take(turn.step()))
                    || !passes(lanceDbSide(), step, -1, Fault.WRITE, () -> lanceDb.requireContents(state))) {
                break;
            }
            for (int place = 0; place < turn.questions().size(); place++) {
                ask(turn.questions().get(place), state, step, place);
            }
        }
        int last = Math.min(step, sequence.turns.size() - 1);
        judge(Side.SQUIRE, last, -1, "vector", () -> squireRecall.require(SQUIRE_RECALL));
        judge(lanceDbSide(), last, -1, "vector", () -> lanceDbRecall.require(LANCEDB_RECALL));
        return faults;
    }

    private void ask(Question question, State state, int step, int place) {
        Reader lanceDb = new LanceDbReader(subject.table());
        String family = question.family();
        judge(lanceDbSide(), step, place, family, () -> question.check(lanceDb, state, lanceDbRecall));
        if (withSquire) {
            answers++;
            judge(
                    Side.SQUIRE,
                    step,
                    place,
                    family,
                    () -> residency.ask(
                            subject.name(), question, () -> question.check(subject.squire(), state, squireRecall)));
        } else if (question instanceof FilterQuestion page && page.limit() > 0) {
            // Whether a wrong row falls on the page depends on the order of the fragments.
            Question whole = new FilterQuestion(page.where(), FilterQuestion.Form.ROWS, 0, 0);
            judge(lanceDbSide(), step, place, family, () -> whole.check(lanceDb, state, lanceDbRecall));
        }
    }

    private Side lanceDbSide() {
        return subject.changedBySquire() ? Side.HARMED : Side.LANCEDB;
    }

    private boolean passes(Side side, int step, int place, String family, Check check) {
        int before = faults.size();
        judge(side, step, place, family, check);
        return faults.size() == before;
    }

    private void judge(Side side, int step, int place, String family, Check check) {
        try {
            check.run();
        } catch (WrongAnswer e) {
            faults.add(new Fault(side, step, place, family, e.kind, e.getMessage()));
        } catch (SQLException e) {
            faults.add(new Fault(Side.SQUIRE, step, place, family, "error " + e.getErrorCode(), e.getMessage()));
        } catch (LanceDbException e) {
            faults.add(new Fault(side, step, place, family, "error", e.getMessage()));
        }
    }
}

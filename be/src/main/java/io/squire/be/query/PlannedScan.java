package io.squire.be.query;

import com.google.common.io.Closer;
import io.squire.be.arrow.Cells;
import io.squire.be.arrow.ForwardingRows;
import io.squire.be.arrow.Rows;
import io.squire.be.exec.Profile;
import io.squire.be.exec.QueryContext;
import io.squire.be.plan.PhysicalPlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Runs the plan of one scan, and measures its steps if the query is being analysed. */
final class PlannedScan {
    private final PhysicalPlan plan;
    private final QueryContext context;
    private final Optional<Profile> profile;
    private boolean fellBack;

    private interface Finding<T> {
        T run() throws IOException;
    }

    PlannedScan(PhysicalPlan plan, QueryContext context, boolean analysed) {
        this.plan = plan;
        this.context = context;
        this.profile = analysed ? Optional.of(new Profile()) : Optional.empty();
    }

    long count() throws IOException {
        return find(plan.path()::count, rows -> rows);
    }

    /** For a client. */
    Cells cells(Closer resources) throws IOException {
        return find(() -> plan.path().cells(resources), unread -> 0);
    }

    /** For the engine. */
    Rows rows(Closer resources) throws IOException {
        Rows rows = find(() -> plan.path().rows(resources), unread -> 0);
        noteRead(0, System.nanoTime());
        return new ForwardingRows(rows, () -> {
            context.check();
            long start = System.nanoTime();
            boolean more = rows.next();
            noteRead(more ? rows.rows() : 0, start);
            return more;
        });
    }

    void noteRead(long rows, long startNanos) {
        profile.ifPresent(steps -> steps.add(Profile.Step.READ, rows, startNanos));
    }

    /** The plan, and after it the steps that were measured. */
    List<String> explain() throws IOException {
        List<String> described = plan.explain();
        List<String> lines = new ArrayList<>(described);
        profile.ifPresent(steps -> lines.addAll(ScanSteps.of(described, steps, fellBack)));
        return lines;
    }

    private <T> T find(Finding<T> finding, ToLongFunction<T> rows) throws IOException {
        Optional<Profile> outer = context.profile();
        int scansBefore = context.searchesByScan();
        profile.ifPresent(Profile::beginFinding);
        context.profileInto(profile.orElse(null));
        try {
            T found = finding.run();
            profile.ifPresent(steps -> steps.noteFound(rows.applyAsLong(found)));
            fellBack = context.searchesByScan() > scansBefore;
            return found;
        } finally {
            context.profileInto(outer.orElse(null));
        }
    }
}

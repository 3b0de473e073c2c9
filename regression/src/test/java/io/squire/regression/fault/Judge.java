package io.squire.regression.fault;

import com.google.common.collect.ImmutableSet;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Compares what Squire said with what the dataset shows. */
final class Judge {
    private static final ImmutableSet<Integer> CLAIMS_COMMIT = ImmutableSet.of(Answer.OK, 5105);
    private static final int CLAIMS_NO_COMMIT = 5108;
    private static final ImmutableSet<Integer> CLAIMS_NOTHING = ImmutableSet.of(5104, Answer.CONNECTION_LOST);

    private Judge() {}

    /** @param wanted the fields that the index has once the mutation is committed */
    static List<String> contradictions(Answer answer, Optional<Row> job, History history, List<Integer> wanted) {
        List<String> found = new ArrayList<>();
        List<Long> changes = history.changes();
        boolean landed = !changes.isEmpty();
        String truth = landed ? "the index changed in versions " + changes : "the index never changed";
        if (changes.size() > 1 || (landed && !history.finalFields().equals(wanted))) {
            found.add(truth + " and ends on fields " + history.finalFields() + ", where " + wanted + " was asked for");
        }
        boolean truthful = CLAIMS_NOTHING.contains(answer.code())
                || (landed ? CLAIMS_COMMIT.contains(answer.code()) : answer.code() == CLAIMS_NO_COMMIT);
        if (!truthful) {
            found.add("the client got " + answer + ", but " + truth);
        }
        if (job.isEmpty()) {
            if (landed) {
                found.add("there is no job, but " + truth);
            }
            return found;
        }
        Row row = job.get();
        if (row.get("State").equals(landed ? "NOT_COMMITTED" : "COMMITTED")) {
            found.add("the job is " + row.get("State") + ", but " + truth);
        }
        if (row.get("State").equals("COMMITTED")
                && landed
                && !row.get("CommittedVersion").equals(changes.get(0).toString())) {
            found.add("the job names version " + row.get("CommittedVersion") + ", but " + truth);
        }
        List<Long> own = history.versionsOf(row.get("InvocationId"));
        if (!own.equals(changes)) {
            found.add("the job's transaction is in versions " + own + ", but " + truth);
        }
        return found;
    }

    /** For jobs that nobody waited for: each change is that of one committed job, and no other job changed anything. */
    static List<String> contradictions(List<Row> jobs, History history) {
        List<String> found = new ArrayList<>();
        List<Long> unclaimed = new ArrayList<>(history.changes());
        for (Row job : jobs) {
            List<Long> own = history.versionsOf(job.get("InvocationId"));
            unclaimed.removeAll(own);
            if (!own.equals(
                    job.get("State").equals("COMMITTED") ? List.of(job.number("CommittedVersion")) : List.of())) {
                found.add("job %s is %s, but its transaction is in versions %s"
                        .formatted(job.get("JobId"), job.get("State"), own));
            }
        }
        unclaimed.forEach(version -> found.add("no job made the change in version " + version));
        return found;
    }

    /** For a vacuum. */
    static List<String> contradictions(Answer answer, Optional<Row> job, boolean removed) {
        boolean truthful =
                CLAIMS_NOTHING.contains(answer.code()) || answer.code() == (removed ? Answer.OK : CLAIMS_NO_COMMIT);
        return truthful
                        && job.filter(row -> row.get("State").equals("COMMITTED"))
                                        .isPresent()
                                == removed
                ? List.of()
                : List.of("the client got " + answer + " and the job is " + job + ", but the first version is "
                        + (removed ? "gone" : "there"));
    }
}

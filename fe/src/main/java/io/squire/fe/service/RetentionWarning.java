package io.squire.fe.service;

import com.google.common.collect.Lists;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import io.squire.fe.state.Target;
import io.squire.fe.time.Budget;
import io.squire.thrift.TVersionEntry;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Tells the user who sets a retention what it will delete. */
record RetentionWarning(Services services, Scope scope, Duration retention) {
    /** Counting reads a table's whole history, so a wide scope is counted in part. */
    private static final int MAX_TABLES_COUNTED = 20;

    /** For before the policy takes effect. */
    String text(Budget budget) {
        Instant cutoff = Instant.ofEpochMilli(services.now()).minus(retention);
        return "With this retention, Squire deletes for good each version of %s that has not been the latest for %s, and the files that only such versions use. Tagged versions stay. %s VACUUM with DRY RUN lists a table's files, and \"retain\"=\"off\" ends the deletions"
                .formatted(scope, spelled(retention), present(cutoff, budget));
    }

    private String present(Instant cutoff, Budget budget) {
        String before = " replaced before " + cutoff.truncatedTo(ChronoUnit.SECONDS);
        try {
            List<TableName> tables = tables(budget);
            List<TableName> counted = tables.subList(0, Math.min(tables.size(), MAX_TABLES_COUNTED));
            long versions = counted.stream()
                    .mapToLong(table -> expired(table, cutoff, budget))
                    .sum();
            return "Now that is %d %s%s, in %s%d %s."
                    .formatted(
                            versions,
                            versions == 1 ? "version" : "versions",
                            before,
                            counted.size() < tables.size() ? "the first " + counted.size() + " of " : "",
                            tables.size(),
                            tables.size() == 1 ? "table" : "tables");
        } catch (SqlException e) {
            // A table that cannot be read must not keep the policy from being set.
            return "Now that is every version" + before + ".";
        }
    }

    /** Those for which no nearer scope states a retention of its own. */
    private List<TableName> tables(Budget budget) {
        List<String> path = scope.path();
        if (path.size() > 2) {
            return List.of(new TableName(path.get(0), path.get(1), path.get(2)));
        }
        Optional<List<Target>> all = budget.await(
                services.metadata().targets(services.state().catalogs().get(path.get(0))));
        return all.orElseThrow(() -> SqlException.generic("The catalog cannot be listed")).stream()
                .map(Target::table)
                .filter(table -> services.state().upkeep().retentionFollows(table, scope))
                .toList();
    }

    private long expired(TableName table, Instant cutoff, Budget budget) {
        List<TVersionEntry> oldestFirst = Lists.reverse(services.metadata()
                .describe(table, request -> request.setManifest_only(true).setWith_versions(true), budget)
                .described()
                .getVersions());
        long expired = 0;
        for (int i = 1; i < oldestFirst.size() && millis(oldestFirst.get(i)) <= cutoff.toEpochMilli(); i++) {
            expired += oldestFirst.get(i - 1).getTags().isEmpty() ? 1 : 0;
        }
        return expired;
    }

    private static long millis(TVersionEntry version) {
        return TimeUnit.NANOSECONDS.toMillis(version.getStamp().getTimestamp_nanos());
    }

    private static String spelled(Duration time) {
        long seconds = time.toSeconds();
        return seconds > 0 && seconds % 86_400 == 0
                ? time.toDays() + "d"
                : seconds > 0 && seconds % 3600 == 0 ? time.toHours() + "h" : seconds + "s";
    }
}
